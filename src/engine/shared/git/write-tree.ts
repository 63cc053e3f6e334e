// Puts a tree's content in the user's files, all or nothing.
import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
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
import { withIndex } from "./private-index.ts";
import { isGarbled, pathFinder, type Snapshot } from "./snapshot.ts";
import { type PathChange, pathChanges } from "./trees.ts";
import type { WorkTree } from "./work-tree.ts";

/**
 * Changes the files from `now` to `tree`, and touches no others. If it rejects, they are as they were.
 * `beforeWriting` is called once all is ready: from then on, a crash leaves each file either old or new.
 */
export async function writeTree(
  { repository, root }: WorkTree,
  now: Snapshot,
  tree: string,
  beforeWriting?: () => void,
): Promise<void> {
  const changes = await pathChanges(repository, { from: now.tree, to: tree });
  const pathsBut = (kind: PathChange["kind"]): string[] =>
    changes.filter((change) => change.kind !== kind).map(({ path }) => path);
  const findUncovered = pathFinder(now.uncovered.map(({ path }) => path));
  refuse(changes.filter(({ path }) => isGarbled(path) || findUncovered(path)));
  // A rename is atomic only within one file system. The same work finds and removes what a crash left here.
  const staging = join(root, `.sidekicks-${tree.slice(0, 12)}`);
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { mode: 0o700 });
    writeFileSync(join(staging, ".gitignore"), "*\n");
    await withIndex(repository, tree, (git) =>
      git(["checkout-index", `--prefix=${join(staging, "new")}/`, "-z", "--stdin"], pathsBut("deleted"), "smudge"),
    );
    // A file may have been saved since the snapshot, or be hidden from `git status` by --assume-unchanged.
    const onDisk = await withIndex(repository, now.tree, async (git) => {
      await git(["update-index", "--remove", "-z", "--stdin"], pathsBut("added"), "clean");
      return git(["write-tree"]);
    });
    refuse(await pathChanges(repository, { from: now.tree, to: onDisk }));
    beforeWriting?.();
    moveIntoPlace(root, staging, changes);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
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
  if (!from.startsWith("100") || !to.startsWith("100")) return;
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
