import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Replaces a file whole or not at all. A link to it stays a link, and without `mode` it keeps its own.
 * write-file-atomic would not do: it ignores a short write, and on a full disk puts a cut file in place.
 */
export function saveFile(path: string, text: string, mode?: number): void {
  const exists = existsSync(path);
  const file = exists ? realpathSync(path) : path;
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    chmodSync(draft, mode ?? (exists ? statSync(file).mode : 0o600));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
