import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/**
 * Replaces a file whole or not at all. It keeps its links and its owner, and without `mode` its own mode.
 * write-file-atomic would not do: it ignores a short write, and on a full disk puts a cut file in place.
 */
export function saveFile(path: string, text: string | Uint8Array, mode?: number): void {
  const file = existsSync(path) ? realpathSync(path) : path;
  const old = lstatSync(file, { throwIfNoEntry: false });
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    if (!old || canReplace(draft, old)) {
      chmodSync(draft, mode ?? old?.mode ?? 0o600);
      return renameSync(draft, file);
    }
  } finally {
    rmSync(draft, { force: true });
  }
  // Only a write in place keeps a hard link, or another user's ownership. The draft has shown that the text fits.
  writeFileSync(file, text, { mode: mode ?? 0o600, flush: true });
}

/** Gives `draft` the old file's owner. A link that is still a link here has no target yet. */
function canReplace(draft: string, old: Stats): boolean {
  if (old.isSymbolicLink() || (old.isFile() && old.nlink > 1)) return false;
  const { uid, gid } = statSync(draft);
  try {
    if (uid !== old.uid || gid !== old.gid) chownSync(draft, old.uid, old.gid);
    return true;
  } catch {
    return false;
  }
}
