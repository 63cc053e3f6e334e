// Replaces the end of a session file, so that a crash at any moment leaves the old file or the new one.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorText } from "../../text/plain.ts";

export type Rewrite = { kind: "rewritten" } | { kind: "unsafe"; reason: string };

const CHANGED: Rewrite = { kind: "unsafe", reason: "another process has changed the session file" };
const LINE_FEED = 0x0a;

/**
 * Keeps the file's bytes up to the entry `known[from]`, and writes `replacement` in place of the rest. `known` is
 * what Pi holds in memory, header first: the file must hold exactly those entries.
 */
export function replaceTail(
  sessionFile: string,
  known: readonly { id: string }[],
  from: number,
  replacement: readonly object[],
): Rewrite {
  try {
    const file = fs.realpathSync(sessionFile);
    const before = fs.statSync(file);
    const bytes = fs.readFileSync(file);
    const offset = offsetOf(bytes, known, from);
    if (offset === undefined) return CHANGED;

    const prefix = `${basename(file)}.qq-`;
    const draft = join(dirname(file), `${prefix}${process.pid}`);
    // A kill leaves its draft behind.
    for (const name of fs.readdirSync(dirname(file))) {
      if (name.startsWith(prefix)) fs.rmSync(join(dirname(file), name), { force: true });
    }
    try {
      // write-file-atomic ignores a short write, and on a full disk would put a cut file in the session's place.
      fs.writeFileSync(draft, bytes.subarray(0, offset), { flag: "wx", mode: 0o600 });
      fs.appendFileSync(draft, replacement.map((entry) => `${JSON.stringify(entry)}\n`).join(""), { flush: true });
      fs.chmodSync(draft, before.mode);
      const now = fs.statSync(file);
      if (now.size !== before.size || now.mtimeMs !== before.mtimeMs) return CHANGED;
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
    return { kind: "rewritten" };
  } catch (error) {
    return { kind: "unsafe", reason: `the session file could not be rewritten (${errorText(error)})` };
  }
}

/** Where the line of `known[from]` starts, or nothing if the file's entries are not the known ones. */
function offsetOf(bytes: Buffer, known: readonly { id: string }[], from: number): number | undefined {
  let offset: number | undefined;
  let index = 0;
  for (let start = 0; start < bytes.length;) {
    const lineFeed = bytes.indexOf(LINE_FEED, start);
    const end = lineFeed < 0 ? bytes.length : lineFeed + 1;
    const line = bytes.subarray(start, end);
    const expected = known[index]?.id;
    // Parsing every line would take as long again as Pi takes to open the file.
    const id = expected !== undefined && line.includes(`"id":"${expected}"`) ? expected : idOf(line);
    if (id !== undefined) {
      if (id !== expected) return undefined;
      if (index++ === from) offset = start;
    }
    start = end;
  }
  return index === known.length ? offset : undefined;
}

/** Pi skips a line that is blank or was cut short. */
function idOf(line: Buffer): unknown {
  try {
    return (JSON.parse(line.toString()) as { id?: unknown }).id ?? null;
  } catch {
    return undefined;
  }
}
