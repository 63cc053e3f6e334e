import { basename } from "node:path";
import { simpleCommands } from "./shell-words.ts";

/** The name of a script or a target, such as `test`, `test:unit` or `lint`. */
const TASK = String.raw`(?:tests?|check|lint|type-?check|tsc|spec)(?:[:_-](?:unit|all|ci|types?|js|ts|py|fast|quick))?`;
const CHECK = new RegExp(
  `^(?:${[
    String.raw`(?:npm|pnpm|yarn|bun|deno)(?: -\S+)*(?: run(?:-script)?)? (?:t|${TASK})(?= -| \S*[./]|$)`,
    String.raw`(?:make|just|task|rake|mix|mvnw?|gradlew?)(?: -\S+| \d+| clean)*(?: ${TASK})+(?: -\S+| \w+=\S*)*$`,
    String.raw`(?:node|tsx)(?: \S+)* --test`,
    String.raw`(?:(?:npm|pnpm) exec |pnpm |yarn )?(?:jest|vitest|mocha|ava|tap|tsc|vue-tsc|eslint|oxlint)`,
    String.raw`(?:python[\d.]* (?:-\w )*-m )?(?:pytest|unittest|mypy|pyright|flake8|pylint|ruff check)`,
    "go (?:test|vet)|cargo (?:test|check|clippy|nextest run)|(?:dotnet|swift|dart|flutter|zig build) test",
    "rspec|rubocop|phpunit|ctest|bats|shellcheck|golangci-lint run|biome (?:check|lint)|prettier (?:--check|-c)",
  ].join("|")})(?: |$)`,
);
/** What only leads up to a check, or trims its output. */
const HARMLESS = /^(?:cd|set|export|true|echo|tail|head|tee|cat|grep|sort|uniq|cut|wc)(?: |$)/;
const WRITES_SOURCE = / (?:--fix|--write|-u|--update\S*|--watch\S*)(?= |$)/;

/** Whether a command does nothing but run tests or checkers. Any other might deploy, or cost money. */
export function isPlainCheck(command: string): boolean {
  const parts = simpleCommands(command).map(({ words: [program = "", ...args] }) =>
    [basename(program), ...args].join(" "),
  );
  const checks = parts.filter((part) => CHECK.test(part) && !WRITES_SOURCE.test(part));
  const hidesCommand = /`|\$\(/.test(command);
  return !hidesCommand && checks.length > 0 && parts.every((part) => checks.includes(part) || HARMLESS.test(part));
}
