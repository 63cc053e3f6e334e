// Without quotes, --verify takes one word. `--verify make test` would run only `make`, and that may well pass.
import { leadingFlag, type TypedFlag } from "../../../base/text/flags.ts";

/** Alone, these check nothing, and several of them exit with 0. */
const NEEDS_ARGUMENTS =
  /(?:^|\/)(?:(?:ba|z|da)?sh|node|deno|bunx?|tsx|python[\d.]*|ruby|perl|php|np[mx]|pnpm|yarn|uvx?|poetry|bundle|go|cargo|dotnet|docker|git|env|cd|time|timeout|sudo|\w+=\S*)$/;
/** These may stand alone, but any word can be one of their targets. */
const TAKES_TARGETS = /(?:^|\/)(?:make|just|task|rake|ninja|mvnw?|gradlew?|mix|composer)$/;
const CHECKS_ALONE =
  /^(?:pytest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|tsc|mypy|ruff|eslint|\.?\/\S+|\S+\.(?:sh|py|[cm]?[jt]s))$/;
const CHECK_TARGET =
  /^(?:unit|e2e|integration|smoke|coverage|(?:\S*[:_-]|type|unit)?(?:test|check|lint)s?(?:[:_-]\S*)?)$/;
const USUAL_ARGUMENT = /^(?:tests?|check|run|build|lint|ci|vet|clippy|exec|verify|\S+\.(?:sh|py|[cm]?[jt]s))$/;
const SHELL_OPERATOR = /^[ \t]*(?:[&|;]|< |\d?>)/;

/** Whether the command goes on past the flag's value. `literal` says that "--" ended the line's flags. */
export function isCutShort(flag: TypedFlag<string>, literal: boolean): boolean {
  const { value, quoted, attached, rest } = flag;
  if (SHELL_OPERATOR.test(rest)) return true;
  if (quoted) return false;
  if (/[&|;]$/.test(value) || (NEEDS_ARGUMENTS.test(value) && !literal)) return true;
  const next = nextWord(flag);
  if (TAKES_TARGETS.test(value) && CHECK_TARGET.test(next)) return true;
  // A script of the project's own is mostly a whole command, and so is a word after "=".
  return !attached && /^[\w-]+$/.test(value) && USUAL_ARGUMENT.test(next);
}

/** Whether the user may have meant more than the flag's value. */
export function mayBeCutShort(flag: TypedFlag<string>): boolean {
  if (flag.quoted) return false;
  if (NEEDS_ARGUMENTS.test(flag.value)) return true;
  const next = nextWord(flag);
  if (!next) return false;
  return TAKES_TARGETS.test(flag.value) || [CHECK_TARGET, USUAL_ARGUMENT, /^\.$|\//].some((sign) => sign.test(next));
}

/** Whether these words are plainly a command, and nothing else. */
export function isCommand(words: string): boolean {
  const [program = "", ...others] = words.split(/\s+/).filter((word) => word !== "run");
  if (NEEDS_ARGUMENTS.test(program) || TAKES_TARGETS.test(program)) return others.length <= 1;
  return CHECKS_ALONE.test(program) && others.length === 0;
}

/** The objective's first word, if it directly follows the value. */
function nextWord({ rest }: TypedFlag<string>): string {
  const word = /^\s*(\S{0,200})/.exec(rest)?.[1] ?? "";
  return word === "--" || leadingFlag(word) ? "" : word;
}
