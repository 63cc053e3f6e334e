import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** Something that exists inside the boundary. */
export interface Place {
  /** The real path. */
  path: string;
  /** The real path with forward slashes: from the working directory, or absolute if it lies in another root. */
  name: string;
  stats: Stats;
}

/** Decides what a model may see: whatever has its real path inside the working directory, or a root that the user added. */
export interface Boundary {
  /** The real path of the working directory. */
  readonly root: string;
  /** The real paths of the other roots. */
  readonly extraRoots: readonly string[];
  /** What the user typed. A file with secrets can be read only if this names it. */
  readonly userWords: string;
  /** Looks up a path as it is, such as one that a search printed. */
  exact(path: string): Promise<Place | undefined>;
  /** Looks up a path as a model writes it. */
  locate(written: string): Promise<Place | undefined>;
  /** The name of a real path, whether or not it exists. Nothing if it lies outside. */
  nameOf(path: string): string | undefined;
}

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;
/** As in `@~/a` and `@../a`, where the `@` can only be left over from a mention. */
const AT_BEFORE_NO_NAME = /^@(?=~|\.{0,2}\/|file:\/\/)/;

/** `extraRoots` are real paths, as `realPathOf` gives them. Rejects if the working directory is gone. */
export async function createBoundary(
  cwd: string,
  extraRoots: readonly string[] = [],
  userWords = "",
): Promise<Boundary> {
  const root = await realpath(cwd);
  const nameOf = (path: string): string | undefined => {
    if (contains(root, path)) return relative(root, path).replaceAll(sep, "/") || ".";
    return extraRoots.some((extra) => contains(extra, path)) ? path.replaceAll(sep, "/") : undefined;
  };
  const admit = async (path: string | undefined): Promise<Place | undefined> => {
    const name = path && nameOf(path);
    if (!path || !name) return undefined;
    const stats = await stat(path).catch(() => undefined);
    return stats && { path, name, stats };
  };
  return {
    root,
    extraRoots,
    userWords,
    nameOf,
    exact: async (path) => admit(await realpath(resolve(root, path)).catch(() => undefined)),
    locate: async (written) => admit(await firstSpelling(root, written)),
  };
}

/**
 * The real path of what a person wrote, inside a boundary or not. A leading `@` marks a mention, unless it begins a
 * name that exists, such as the folder `@types`.
 */
export async function realPathOf(cwd: string, written: string): Promise<string | undefined> {
  const [firstName] = /^@[^/\\]+/.exec(written) ?? [];
  const isMention = firstName && !(await firstSpelling(cwd, firstName));
  return firstSpelling(cwd, isMention ? written.slice(1) : written);
}

/** The first spelling that exists decides, so that a denied path never falls through to a similar name. */
async function firstSpelling(cwd: string, written: string): Promise<string | undefined> {
  const expanded = expand(written.replace(AT_BEFORE_NO_NAME, ""));
  const spellings = [expanded, expanded.replace(UNICODE_SPACES, " ")].flatMap(withMacSpellings);
  for (const spelling of new Set([written, ...spellings])) {
    const path = await realpath(resolve(cwd, spelling)).catch(() => undefined);
    if (path !== undefined) return path;
  }
  return undefined;
}

/** Those that Pi's `read` tries, in its order: a screenshot's narrow space, decomposed accents, a curly apostrophe. */
function withMacSpellings(path: string): string[] {
  const accents = [path, path.normalize("NFD")];
  const curly = accents.map((spelling) => spelling.replaceAll("'", "\u2019"));
  return [path, path.replace(/ (?=[AP]M\.)/gi, "\u202f"), ...accents, ...curly];
}

export function contains(folder: string, path: string): boolean {
  const name = relative(folder, path);
  return name !== ".." && !name.startsWith(`..${sep}`) && !isAbsolute(name);
}

/** As `locate`, for a tool. A missing path and a denied one fail alike, which tells nothing about the outside. */
export async function enter(boundary: Boundary, written = "."): Promise<Place> {
  const place = await boundary.locate(written);
  if (!place) {
    const problem = [
      `${written} does not exist, or is outside the working directory.`,
      isAbsolute(written) && "Give a path relative to it.",
      written.startsWith("@") && !AT_BEFORE_NO_NAME.test(written) && "The @ counts as part of the name.",
    ];
    throw new Error(problem.filter(Boolean).join(" "));
  }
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
