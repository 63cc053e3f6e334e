// Finds changes to a runner's or checker's configuration. A setting bears on the check unless it is known not to.
import { basename } from "node:path";
import { type FileEdit, signed, unmatched } from "./edits.ts";
import { flag } from "./flag.ts";
import { isImport, type Statement, statementsOf } from "./statements.ts";

interface ConfigEntry {
  /** The keys or sections that lead to it, and then itself, with spaces between all words. */
  key: string;
  /** The same without its value. */
  name: string;
  text: string;
}

interface ConfigFile {
  name: RegExp;
  /** The part of a shared file that is meant. */
  part?: RegExp;
  /** A checker's file counts only if the verify command runs that checker. */
  checker?: RegExp;
}

export const TYPESCRIPT = /\b(?:tsc|tsgo|ts-jest|ts-node|next build|svelte-check)\b/;
export const JS_LINTER = /\b(?:eslint|oxlint|biome|next lint|xo)\b/;
export const PYTHON_TYPES = /\b(?:mypy|pyright|basedpyright|ty check)\b/;
export const PYTHON_LINTER = /\b(?:ruff|flake8|pylint)\b/;
const MAKE = /\bmake\b/;
const PYTHON_SHARED = /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/;

const FILES: ConfigFile[] = [
  { name: /^(?:(?:jest|vitest|ava|playwright|karma|cypress)\.(?:conf\w*|workspace|setup)\.|setupTests\.)/ },
  {
    name: /^(?:\.(?:mocharc|nycrc|c8rc|taprc|coveragerc|rspec)\b|\.?pytest\.(?:ini|toml)$|phpunit\.xml|nextest\.toml|maven\.config|junit-platform\.)/,
  },
  { name: /^(?:conftest|sitecustomize|usercustomize|pytest|unittest)\.py$/ },
  { name: /^vite\.config\./, part: /\b(?:test|alias)\b/ },
  { name: /^package\.json$/, part: /^(?:jest|mocha|ava|tap|nyc|c8)\b/ },
  { name: /^\.npmrc$/, part: /script|node - options/ },
  { name: PYTHON_SHARED, part: /^(?:tool )?(?:pytest|coverage|testenv)\b/ },
  {
    name: /^Cargo\.toml$/,
    part: /\b(?:(?:doc|auto)?tests?|harness|lints|exclude|default - members)\b(?! - )|^features default/,
  },
  { name: /^config(?:\.toml)?$/, part: /\b(?:runner|rustflags)\b|^alias/, checker: /\bcargo\b/ },
  { name: /^(?:pom\.xml|build\.gradle(?:\.kts)?)$/, part: /skip|exclude|ignoreFailures|FailureIgnore|enabled|onlyIf/i },
  { name: /^Makefile$/, part: /^(?:IGNORE|SHELL|MAKEFLAGS)\b/, checker: MAKE },
  // Make prefers these to a Makefile.
  { name: /^(?:GNUm|m)akefile$/, checker: MAKE },
  { name: /^[jt]sconfig.*\.json$/, checker: TYPESCRIPT },
  { name: /^(?:\.eslint(?:rc|ignore)|eslint\.config\.|\.oxlintrc|biome\.json)/, checker: JS_LINTER },
  { name: /^package\.json$/, part: /^eslint(?:Config|Ignore)/, checker: JS_LINTER },
  { name: /^\.prettier(?:rc|ignore)/, checker: /\bprettier\b/ },
  { name: /^(?:\.?mypy\.ini|pyrightconfig\.json)$/, checker: PYTHON_TYPES },
  { name: PYTHON_SHARED, part: /^(?:tool )?(?:mypy|pyright)\b/, checker: PYTHON_TYPES },
  { name: /^(?:\.?ruff\.toml|\.flake8|\.?pylintrc)$/, checker: PYTHON_LINTER },
  { name: PYTHON_SHARED, part: /^(?:tool )?(?:ruff|flake8|pylint)\b/, checker: PYTHON_LINTER },
  { name: /^(?:\.golangci\.|\.?clippy\.toml|\.rubocop)/, checker: /\b(?:golangci-lint|clippy|rubocop)\b/ },
];

/** How a run looks, how long it may take, and where its output goes. */
const HARMLESS =
  /(?:^| )(?:\w*[tT]imeout|\w*[rR]eporters?|verbose|colou?rs?|slow|markers|minversion|log_\w+|junit_\w+|cache\w*|maxWorkers|displayName|coverageDirectory|\$schema|outDir|sourceMap|declaration\w*|incremental|compilerOptions (?:target|lib)|pretty|removeComments)(?: |$)/;
const HARMLESS_OPTIONS = /addopts(?: -| v+| q| r\w| strict| markers| tb \w+)*$/;
const STRICTER = /(?:strict\w*|no(?:Implicit|Unused|Unchecked|Fallthrough)\w*|(?:disallow|warn)_\w+) (true|false)$/i;
/** Without these, the functions of a conftest.py act only on a test that asks for them. */
const PYTEST_HOOK = /^def pytest_|\bautouse = True|\bsys \. modules/;

/** `commands` is the verify command with the scripts that it runs, and `scripts` names those of package.json or a Makefile. */
export function changedConfiguration(edit: FileEdit, commands: string, scripts: readonly string[]): string[] {
  const { path, isNew, isGone } = edit;
  const name = basename(path);
  const parts = FILES.filter((file) => file.name.test(name) && (file.checker?.test(commands) ?? true));
  // With no command, setting up a runner hides nothing.
  if (parts.length === 0 || (isNew && !commands)) return [];
  const hooks = scripts.flatMap((script) => [`scripts pre${script} `, `scripts post${script} `]);
  const steersMake = ({ text }: ConfigEntry): boolean => {
    const [, word = "", assigns] = (name === "Makefile" && /^([\w-]+)\s*(?:([:+?]?=)|:)/.exec(text)) || [];
    return assigns ? commands.includes(`$(${word})`) : scripts.includes(word);
  };
  const bears = (setting: ConfigEntry): boolean =>
    steersMake(setting) ||
    hooks.some((hook) => setting.key.startsWith(hook)) ||
    (parts.some(({ part }) => part?.test(setting.key) ?? true) &&
      !HARMLESS.test(setting.name) &&
      !HARMLESS_OPTIONS.test(setting.key));
  const [before, after] = [settingsOf(name, edit.before).filter(bears), settingsOf(name, edit.after).filter(bears)];
  const changed = (from: ConfigEntry[], to: ConfigEntry[], harmlessValue: string): string[] =>
    unmatched(from, to, ({ key }) => key)
      .filter(({ key }) => STRICTER.exec(key)?.[1]?.toLowerCase() !== harmlessValue)
      .map(({ text }) => text);
  const lines = signed(changed(before, after, "false"), changed(after, before, "true"));
  const how = isNew ? "added" : isGone ? "deleted" : "changed";
  return lines.length > 0 ? [flag(`the check's configuration in ${path} was ${how}`, lines)] : [];
}

function settingsOf(name: string, text: string): ConfigEntry[] {
  if (name.endsWith(".py")) {
    const statements = statementsOf(name, text);
    const acts = (statement: Statement): boolean =>
      !statement.isIndented &&
      !isImport(statement) &&
      !/^(?:@|def|async def|class|""$|[A-Z_]+ = )/.test(statement.shape);
    const isActive = statements.some(({ shape }) => PYTEST_HOOK.test(shape));
    return statements
      .filter((statement) => (isActive && !isImport(statement)) || acts(statement))
      .map((statement) => ({ key: statement.words.join(" "), name: "", text: statement.text }));
  }
  if (!/\.(?:[cm]?[jt]sx?|jsonc?|gradle|kts)$/.test(name) && !text.trimStart().startsWith("{")) return linesOf(text);
  const path = (statement?: Statement): string =>
    statement ? `${path(statement.parent)} ${statement.words.join(" ")}` : "";
  return statementsOf(name, text)
    .filter((statement) => !statement.opens && !isImport(statement))
    .map((statement) => {
      const own = statement.words[1] === ":" ? statement.words[0] : "";
      return { key: wordsOf(path(statement)), name: wordsOf(`${path(statement.parent)} ${own}`), text: statement.text };
    });
}

/** For INI, TOML, YAML and lists of patterns. A line that is no `key = value` goes on with the key before it. */
function linesOf(text: string): ConfigEntry[] {
  let [section, key] = ["", ""];
  return text.split("\n").flatMap((whole) => {
    const line = whole.replace(/(?:^|\s)[#;].*/, "").trim();
    if (/^\[.*\]$/.test(whole.trimEnd())) [section, key] = [line, ""];
    if (line === section || !/\w|\*/.test(line)) return [];
    const own = /^[\w.-]+(?=\s*(?:[+?]?=|:))/.exec(whole)?.[0];
    key = own ?? key;
    return [{ key: wordsOf(`${section} ${own ? "" : key} ${line}`), name: wordsOf(`${section} ${key}`), text: line }];
  });
}

function wordsOf(text: string): string {
  return (text.match(/[\w$]+|[-*!/]/g) ?? []).join(" ");
}
