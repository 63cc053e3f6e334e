import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** Something that exists inside the root. */
export interface Place {
  /** The real path. */
  path: string;
  /** The real path from the root, with forward slashes. */
  name: string;
  stats: Stats;
}

/** Decides what the oracle may see: whatever has its real path inside the real path of the working directory. */
export interface Boundary {
  readonly root: string;
  /** Looks up a path as it is, such as one that a search printed. */
  exact(path: string): Promise<Place | undefined>;
  /** Looks up a path as a person or a model writes it. */
  locate(written: string): Promise<Place | undefined>;
}

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

export async function createBoundary(cwd: string): Promise<Boundary> {
  const root = await realpath(cwd);
  const admit = async (path: string): Promise<Place | undefined> => {
    const name = relative(root, path);
    if (name === ".." || name.startsWith(`..${sep}`) || isAbsolute(name)) return undefined;
    const stats = await stat(path).catch(() => undefined);
    return stats && { path, name: name.replaceAll(sep, "/") || ".", stats };
  };
  /** The first spelling that exists decides, so that a denied path never falls through to a similar name. */
  const firstOf = async (spellings: Iterable<string>): Promise<Place | undefined> => {
    for (const spelling of spellings) {
      const path = await realpath(resolve(root, spelling)).catch(() => undefined);
      if (path !== undefined) return admit(path);
    }
    return undefined;
  };
  return {
    root,
    exact: (path) => firstOf([path]),
    locate: (written) => {
      const expanded = expand(written.replace(/^@/, ""));
      return firstOf(new Set([written, expanded, expanded.replace(UNICODE_SPACES, " ")]));
    },
  };
}

/** As `locate`, for a tool. A missing path and a denied one fail alike, which tells nothing about the outside. */
export async function enter(boundary: Boundary, written = "."): Promise<Place> {
  const place = await boundary.locate(written);
  if (!place) throw new Error(`${written} does not exist, or is outside the working directory.`);
  // Opening a FIFO or a device can block for ever.
  if (!place.stats.isFile() && !place.stats.isDirectory()) throw new Error(`${written} is not a regular file.`);
  return place;
}

function expand(path: string): string {
  if (path.startsWith("file://")) {
    try {
      return fileURLToPath(path);
    } catch {
      return path;
    }
  }
  if (/^~(?:$|[/\\])/.test(path)) return homedir() + path.slice(1);
  return process.platform === "win32" ? path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/") : path;
}
