// What a snapshot of a work tree is, and which files it covers.
import type { Stats } from "node:fs";
import { type Static, Type } from "typebox";
import { someOf } from "../../../base/text/format.ts";

const ObjectId = Type.String({ pattern: "^[0-9a-f]{40,64}$" });

/** A file, or a folder with a slash at its end, of which a snapshot knows nothing. */
const Uncovered = Type.Object({
  path: Type.String(),
  why: Type.String(),
  /** Differs once it has changed, where that can be told. */
  stamp: Type.Optional(Type.String()),
});
export type Uncovered = Static<typeof Uncovered>;

/** The files at one moment. Paths are from the top of the work tree. */
export const Snapshot = Type.Object({
  /** For a path that is not covered, it has what the last commit has. */
  tree: ObjectId,
  /** The last commit, if there is one. */
  head: Type.Optional(ObjectId),
  uncovered: Type.Array(Uncovered),
  /** Files and folders that were there but ignored, so that a change to .gitignore does not make them new or deleted. */
  ignored: Type.Array(Type.String()),
});
export type Snapshot = Static<typeof Snapshot>;

/** A path that differs from the last commit, or is untracked. */
export interface DirtyFile {
  /** From the top of the work tree. */
  path: string;
  /** Missing for a deleted file. */
  stats?: Stats;
}

const LARGEST_FILE_BYTES = 10 * 2 ** 20;
const MOST_BYTES = 100 * 2 ** 20;
const MOST_FILES = 10_000;
const MOST_DROPPED_FOLDERS = 20;
const OVER_CAP = "over 10,000 files or 100 MB are uncommitted and not in .gitignore";
export const NOT_UTF8 = "its name is not UTF-8";

export function stampOf(files: readonly DirtyFile[]): string {
  const sum = (key: "size" | "mtimeMs"): number => files.reduce((all, { stats }) => all + (stats?.[key] ?? 0), 0);
  return `${sum("size")} ${sum("mtimeMs")}`;
}

/** Decoding has put a replacement character in such a name, which then names no file. */
export function isGarbled(path: string): boolean {
  return path.includes("\uFFFD");
}

/** Parts the files that a snapshot stores from those that would bloat the repository. Throws if no few folders are to blame. */
export function withinLimits(files: readonly DirtyFile[]): { dirty: DirtyFile[]; uncovered: Uncovered[] } {
  const whyNot = ({ path, stats }: DirtyFile): string =>
    isGarbled(path) ? NOT_UTF8 : (stats?.size ?? 0) > LARGEST_FILE_BYTES ? "over 10 MB" : "";
  const uncovered = files
    .filter(whyNot)
    .map((file) => ({ path: file.path, why: whyNot(file), stamp: stampOf([file]) }));
  let dirty = files.filter((file) => !whyNot(file));
  for (let dropped = 0; shareOfCap(dirty) > 1; dropped++) {
    const folder = dropped < MOST_DROPPED_FOLDERS && fullestFolder(dirty);
    if (!folder) throw new Error(OVER_CAP);
    const { inside = [], outside = [] } = Object.groupBy(dirty, ({ path }) =>
      path.startsWith(folder) ? "inside" : "outside",
    );
    uncovered.push({ path: folder, why: OVER_CAP, stamp: stampOf(inside) });
    dirty = outside;
  }
  return { dirty, uncovered };
}

function shareOfCap(files: readonly DirtyFile[]): number {
  const sizes = files.flatMap(({ stats }) => stats?.size ?? []);
  return Math.max(sizes.length / MOST_FILES, sizes.reduce((all, size) => all + size, 0) / MOST_BYTES);
}

/** The deepest folder that holds most of `files`, or else the one that holds more than any other. */
function fullestFolder(files: readonly DirtyFile[], parent = ""): string {
  const children = Map.groupBy(files, ({ path }) => path.slice(0, path.indexOf("/", parent.length) + 1));
  children.delete("");
  const [name, inside] = [...children].toSorted(([, a], [, b]) => shareOfCap(b) - shareOfCap(a))[0] ?? [];
  if (!name || !inside) return parent;
  return parent && shareOfCap(inside) < shareOfCap(files) * 0.9 ? parent : fullestFolder(inside, name);
}

/** Finds the one of `paths` that is a given path, or a folder above it. */
export function pathFinder(paths: Iterable<string>): (path: string) => string | undefined {
  const known = new Set(paths);
  return (path) =>
    [path, ...[...`${path}/`.matchAll(/\//g)].map(({ index }) => `${path.slice(0, index)}/`)].find((each) =>
      known.has(each),
    );
}

/** As in "data.bin (over 10 MB), lib/ (a submodule)". */
export function describeUncovered(uncovered: readonly Uncovered[]): string {
  return someOf(uncovered.map(({ path, why }) => `${path} (${why})`));
}
