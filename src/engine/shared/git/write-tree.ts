// Puts a tree's content in the user's files, all or nothing.
import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { someOf } from "../../../base/text/format.ts";
import { type IndexGit, withIndex } from "./private-index.ts";
import { isGarbled, pathFinder, type Snapshot } from "./snapshot.ts";
import { type PathChange, pathChanges } from "./trees.ts";
import type { WorkTree } from "./work-tree.ts";

const REGULAR_FILE = "100";

export interface WriteOptions {
  /** Names the folder in which the new files are made ready, so that the same writer removes what a crash left there. */
  writer: string;
  /** The folder for a copy of each replaced file that git could not give back, since a filter strips part of it. */
  copies: string;
  /** Called once all is ready: from then on, a crash leaves each file either old or new. */
  beforeWriting?: () => void;
}

/** Changes the files from `now` to `tree`, and touches no others. If it rejects, they are as they were. */
export async function writeTree(
  { repository, root }: WorkTree,
  now: Snapshot,
  tree: string,
  { writer, copies, beforeWriting }: WriteOptions,
): Promise<void> {
  const changes = await pathChanges(repository, { from: now.tree, to: tree });
  const pathsBut = (kind: PathChange["kind"]): string[] =>
    changes.filter((change) => change.kind !== kind).map(({ path }) => path);
  const findUncovered = pathFinder(now.uncovered.map(({ path }) => path));
  refuse(changes.filter(({ path }) => isGarbled(path) || findUncovered(path)));
  // A rename is atomic only within one file system.
  const staging = join(root, `.sidekicks-${writer}`);
  const checkOut = (git: IndexGit, folder: string, paths: string[]): Promise<string> =>
    git(["checkout-index", `--prefix=${join(staging, folder)}/`, "-z", "--stdin"], paths, "smudge");
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { mode: 0o700 });
    writeFileSync(join(staging, ".gitignore"), "*\n");
    await withIndex(repository, tree, (git) => checkOut(git, "new", pathsBut("deleted")));
    const onDisk = await withIndex(repository, now.tree, async (git) => {
      await checkOut(git, "recorded", pathsBut("added"));
      // A file may have been saved since the snapshot, or be hidden from `git status` by --assume-unchanged.
      await git(["update-index", "--remove", "-z", "--stdin"], pathsBut("added"), "clean");
      return git(["write-tree"]);
    });
    refuse(await pathChanges(repository, { from: now.tree, to: onDisk }));
    for (const change of changes) keepUnrecorded(change, root, staging, copies);
    beforeWriting?.();
    moveIntoPlace(root, staging, changes);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Keeps what git drops as it stores a file: its line endings go to the new file, and anything else makes a copy. */
function keepUnrecorded({ path, from, to }: PathChange, root: string, staging: string, copies: string): void {
  if (!from.startsWith(REGULAR_FILE)) return;
  const [file, fresh] = [join(root, path), join(staging, "new", path)];
  const [bytes, recorded] = [readFileSync(file), readFileSync(join(staging, "recorded", path))];
  if (bytes.equals(recorded)) return;
  const ending = bytes.includes("\r\n") ? "\r\n" : "\n";
  const withEnding = (text: Buffer): Buffer =>
    text.includes(0) ? text : Buffer.from(text.toString("latin1").replaceAll(/\r?\n/g, ending), "latin1");
  if (!bytes.equals(withEnding(recorded))) cpSync(file, join(copies, path));
  else if (to.startsWith(REGULAR_FILE)) writeFileSync(fresh, withEnding(readFileSync(fresh)));
}

function refuse(changes: readonly { path: string }[]): void {
  const paths = someOf(changes.map(({ path }) => path));
  if (paths) throw new Error(`what is now in ${paths} is not recorded, and would be lost`);
}

function moveIntoPlace(root: string, staging: string, changes: readonly PathChange[]): void {
  const waysBack: (() => void)[] = [];
  const place = (source: string, file: string): void => {
    mkdirSync(dirname(file), { recursive: true });
    if (realpathSync(dirname(file)) !== dirname(file)) throw new Error(`${dirname(file)} is a symbolic link`);
    renameSync(source, file);
  };
  // Deletions go first, since a file may take a folder's place.
  const ordered = changes.toSorted((a, b) => Number(b.kind === "deleted") - Number(a.kind === "deleted"));
  try {
    for (const [index, change] of ordered.entries()) {
      const [file, fresh] = [join(root, change.path), join(staging, "new", change.path)];
      const old = join(staging, String(index));
      if (change.kind === "added" && lstatSync(file, { throwIfNoEntry: false })) refuse([change]);
      if (change.kind !== "added") copy(file, old);
      if (change.kind === "changed") keepPermissions(file, fresh, change);
      if (change.kind === "deleted") remove(file, root);
      else place(fresh, file);
      waysBack.unshift(() => (change.kind === "added" ? remove(file, root) : place(old, file)));
    }
  } catch (error) {
    for (const goBack of waysBack) goBack();
    throw error;
  }
}

function copy(file: string, to: string): void {
  if (lstatSync(file).isSymbolicLink()) symlinkSync(readlinkSync(file), to);
  else cpSync(file, to, { preserveTimestamps: true });
}

/** Git knows only whether a file is executable, and would open a private one to everybody. */
function keepPermissions(file: string, fresh: string, { from, to }: PathChange): void {
  if (!from.startsWith(REGULAR_FILE) || !to.startsWith(REGULAR_FILE)) return;
  const { mode } = lstatSync(file);
  const flipped = to.startsWith("100755") ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  chmodSync(fresh, from.slice(0, 6) === to.slice(0, 6) ? mode : flipped);
}

/** As git does, it also removes the folders that this leaves empty. */
function remove(file: string, root: string): void {
  rmSync(file);
  try {
    for (let folder = dirname(file); folder !== root && folder !== process.cwd(); folder = dirname(folder))
      rmdirSync(folder);
  } catch {}
}
