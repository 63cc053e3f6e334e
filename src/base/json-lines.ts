// Files of JSON lines that several processes append to. A torn or foreign line costs that line alone.
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";

/** The line break goes first, so that a line which a full disk or a crash cut short does not swallow this one. */
export function appendLine(file: string, value: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `\n${JSON.stringify(value)}`, { mode: 0o600 });
}

/** Nothing for a file that is missing or cannot be read. */
export function readLines<T>(file: string, isValid: (value: unknown) => value is T): T[] {
  const text = orUndefined(() => readFileSync(file, "utf8")) ?? "";
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => orUndefined((): unknown => JSON.parse(line)))
    .filter(isValid);
}

function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
