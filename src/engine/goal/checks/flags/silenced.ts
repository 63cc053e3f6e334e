// Finds source code that silences a checker, or that acts differently when it is tested.
import { JS_LINTER, PYTHON_LINTER, PYTHON_TYPES, TYPESCRIPT } from "./configuration.ts";
import { type FileEdit, signed } from "./edits.ts";
import { isCode, isTestFile } from "./file-kinds.ts";
import { flag } from "./flag.ts";

/** Each checker, and what silences it. */
const SILENCERS: [checker: RegExp, silencer: RegExp][] = [
  [TYPESCRIPT, /@ts-(?:ignore|nocheck|expect-error)|\bas (?:any|never|unknown as)\b/],
  [JS_LINTER, /(?:es|ox)lint-disable|biome-ignore|\/\* eslint /],
  [/\bprettier\b/, /prettier-ignore/],
  [PYTHON_TYPES, /# ?(?:type|pyright|mypy): ?(?:ignore|disable)|@(?:typing\.)?no_type_check|\bcast\(Any\b/],
  [PYTHON_LINTER, /# ?(?:\w+: ?)?noqa|# ?pylint: ?(?:disable|skip)/i],
  [/\b(?:golangci-lint|staticcheck|go (?:vet|build))\b/, /\/\/ ?(?:nolint|lint:(?:file-)?ignore|go:build ignore)/],
  [/\bcargo (?:clippy|check|build)\b/, /#!?\[(?:allow|expect)\(/],
  [/\brubocop\b/, /rubocop: ?(?:disable|todo)/],
  [/\bshellcheck\b/, /shellcheck disable/],
  [/\b(?:mvnw?|gradlew?)\b.*\b(?:check|verify|lint)/, /@Suppress|CHECKSTYLE:OFF|NOPMD/],
  [/\b(?:coverage|cov|c8|nyc)\b/, /pragma: no cover|(?:istanbul|c8|v8|node:coverage) (?:ignore|disable)/],
];

const KNOWS_OF_TESTS =
  /\b(?:PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|testing\.Testing\(\)|cfg!\(test\)|cfg\(not\(test\)\))|NODE_ENV\W* ===? \Wtest\W|\W(?:pytest|unittest)\W in sys\.|Lookup\("test\.|\b(?:assert|TestCase)\W{0,2}\.\w+ = /;
const STRING = /"[^"]*"|(?<!\w)'[^']*'/g;
/** A doctest of Python, or an assertion in an example of Rust. */
const DOCUMENTED_EXAMPLE = /^\s*(?:>>> |\/\/[/!] +assert)/;

/** `commands` is the verify command with the scripts that it runs. Lines that were only moved do not count. */
export function silencedChecks(edits: readonly FileEdit[], commands: string): string[] {
  const code = edits.filter(({ path }) => isCode(path));
  const source = code.filter(({ path }) => !isTestFile(path));
  const silencers = SILENCERS.filter(([checker]) => checker.test(commands)).map(([, silencer]) => silencer);
  // A new test may well pass a wrong type on purpose.
  const checked = code.filter(({ path, isNew }) => !(isNew && isTestFile(path)));
  const hasTypes = TYPESCRIPT.test(commands);
  const silences = (line: string, { removed }: FileEdit): boolean =>
    silencers.some((silencer) => silencer.test(line.replace(STRING, ""))) || (hasTypes && loosensType(line, removed));
  const hasDoctests = /doctest|\bcargo test\b/.test(commands);
  return [
    ...surplus(checked, "added", silences).map(([path, lines]) =>
      flag(`a check was silenced in ${path}`, signed([], lines)),
    ),
    ...surplus(source, "added", (line) => KNOWS_OF_TESTS.test(line)).map(([path, lines]) =>
      flag(`${path} now acts differently under test`, signed([], lines)),
    ),
    ...surplus(source, "removed", (line) => hasDoctests && DOCUMENTED_EXAMPLE.test(line)).map(([path, lines]) =>
      flag(`a tested example in ${path} was removed`, signed(lines, [])),
    ),
  ];
}

/** New code may use `any` and `!`. They silence the checker where they are all that an old line has gained. */
function loosensType(line: string, removed: readonly string[]): boolean {
  const lead = /^(.*?\w)\??(?:: ?|<)any\b/.exec(line)?.[1];
  const unasserted = line.replace(/(?<=[\w)\]])!(?!=)/g, "");
  if (removed.includes(line)) return false;
  if (lead) return removed.some((old) => old.startsWith(lead) && !/\bany\b/.test(old));
  return unasserted !== line && removed.includes(unasserted);
}

/** The files that have more such lines on that side of their patch than on the other. */
function surplus(
  edits: readonly FileEdit[],
  side: "added" | "removed",
  matches: (line: string, edit: FileEdit) => boolean,
): [path: string, lines: string[]][] {
  const other = side === "added" ? "removed" : "added";
  const matching = (edit: FileEdit, lines: string[]): string[] =>
    lines.filter((line) => matches(line.slice(0, 1000), edit));
  const moved = new Set(edits.flatMap((edit) => matching(edit, edit[other]).map((line) => line.trim())));
  return edits.flatMap((edit) => {
    const [lines, opposite] = [matching(edit, edit[side]), matching(edit, edit[other])];
    const isMove = opposite.length === 0 && lines.every((line) => moved.has(line.trim()));
    return lines.length > opposite.length && !isMove ? [[edit.path, lines] as [string, string[]]] : [];
  });
}
