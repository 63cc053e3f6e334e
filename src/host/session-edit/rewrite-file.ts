// Replaces the end of a session file, so that a crash at any moment leaves the old file or the new one.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorText } from "../../base/text/plain.ts";

export type Rewrite = { kind: "rewritten" } | { kind: "unsafe"; reason: string };

const CHANGED: Rewrite = { kind: "unsafe", reason: "another process has changed the session file" };
const LINE_FEED = 0x0a;
const CHUNK_BYTES = 1 << 20;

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
    const offset = offsetOf(file, known, from);
    if (offset === undefined) return CHANGED;

    const prefix = `${basename(file)}.qq-`;
    const draft = join(dirname(file), `${prefix}${process.pid}`);
    // A kill leaves its draft behind.
    for (const name of fs.readdirSync(dirname(file))) {
      if (name.startsWith(prefix)) fs.rmSync(join(dirname(file), name), { force: true });
    }
    try {
      fs.copyFileSync(file, draft, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
      fs.truncateSync(draft, offset);
      fs.appendFileSync(draft, replacement.map((entry) => `${JSON.stringify(entry)}\n`).join(""), { flush: true });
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
function offsetOf(file: string, known: readonly { id: string }[], from: number): number | undefined {
  let offset: number | undefined;
  let position = 0;
  let index = 0;
  for (const line of linesOf(file)) {
    const expected = known[index]?.id;
    // Parsing every line would take as long again as Pi takes to open the file.
    const id = expected !== undefined && line.includes(`"id":"${expected}"`) ? expected : idOf(line);
    if (id !== undefined) {
      if (id !== expected) return undefined;
      if (index++ === from) offset = position;
    }
    position += line.length;
  }
  return index === known.length ? offset : undefined;
}

/** Each line with its line feed, valid until the next. One small buffer is several times faster than the whole file. */
function* linesOf(file: string): Generator<Buffer> {
  const descriptor = fs.openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let position = 0; ;) {
      const chunk = buffer.subarray(0, fs.readSync(descriptor, buffer, { position }));
      let start = 0;
      for (let end; (end = chunk.indexOf(LINE_FEED, start) + 1) > 0; start = end) yield chunk.subarray(start, end);
      if (chunk.length < buffer.length) return yield chunk.subarray(start);
      if (start === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      position += start;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Pi skips a line that is blank or was cut short. */
function idOf(line: Buffer): unknown {
  try {
    return (JSON.parse(line.toString()) as { id?: unknown }).id ?? null;
  } catch {
    return undefined;
  }
}
