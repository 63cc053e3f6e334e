// Compares and merges git trees. Nothing here reads or writes the user's files.
import { withIndex } from "./private-index.ts";
import { nullSeparated, type Repository } from "./repository.ts";
import { isGarbled, NOT_UTF8, pathFinder, type Snapshot, type Uncovered } from "./snapshot.ts";

/** The way from one tree to another. */
export interface TreeChange {
  from: string;
  to: string;
}

export interface CoveredChange extends TreeChange {
  /** What is left out although it is known to differ. */
  skipped: Uncovered[];
}

/** One path's mode and object on each side of a change, as `update-index --index-info` takes them. */
export interface PathChange extends TreeChange {
  path: string;
  /** As git prints it, so that it serves for a name in any encoding. */
  quoted: string;
  kind: "added" | "deleted" | "changed";
}

const SUBMODULE = "160000";
/** The environment for a commit that has no author. */
export const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "pi-sidekicks"],
    [`GIT_${role}_EMAIL`, ""],
  ]),
);

export async function treeOf(repository: Repository, commit: string | undefined): Promise<string> {
  const args = commit ? ["rev-parse", `${commit}^{tree}`] : ["mktree"];
  return (await repository.output(args)).trim();
}

export async function pathChanges(repository: Repository, { from, to }: TreeChange): Promise<PathChange[]> {
  if (from === to) return [];
  const args = ["diff-tree", "-r", "--no-renames", "--ignore-submodules=none", from, to];
  const [plain, quoted] = await Promise.all([
    repository.output([...args, "-z", "--name-only"]),
    repository.output(["-c", "core.quotePath=true", ...args]),
  ]);
  const lines = quoted.split("\n");
  return nullSeparated(plain).map((path, index) => {
    const [, oldMode, newMode, oldId, newId, letter, name = ""] =
      /^:(\d+) (\d+) (\w+) (\w+) (\w)\t(.*)/.exec(lines[index] ?? "") ?? [];
    const kind = letter === "A" ? "added" : letter === "D" ? "deleted" : "changed";
    return { path, quoted: name, kind, from: `${oldMode} ${oldId}`, to: `${newMode} ${newId}` };
  });
}

export async function changesIn(
  repository: Repository,
  change: TreeChange,
  paths: readonly string[],
): Promise<PathChange[]> {
  return (await pathChanges(repository, change)).filter(({ path }) => paths.includes(path));
}

/** `tree`, with these paths as they are on one side of their changes. */
export async function withPaths(
  repository: Repository,
  tree: string,
  changes: readonly PathChange[],
  side: keyof TreeChange,
): Promise<string> {
  if (changes.length === 0) return tree;
  const lines = changes.map((change) => `${change[side]}\t${change.quoted}\n`).join("");
  return withIndex(repository, tree, async (git) => {
    await git(["update-index", "--index-info"], lines);
    return git(["write-tree"]);
  });
}

/** The change between two snapshots in the paths that both cover. */
export async function coveredChange(repository: Repository, before: Snapshot, after: Snapshot): Promise<CoveredChange> {
  const stamps = ({ uncovered }: Snapshot): Map<string, string | undefined> =>
    new Map(uncovered.map(({ path, stamp }) => [path, stamp]));
  const [oldStamps, newStamps] = [stamps(before), stamps(after)];
  const uncovered = new Map([...before.uncovered, ...after.uncovered].map((each) => [each.path, each]));
  const skipped = new Map([...uncovered].filter(([path]) => oldStamps.get(path) !== newStamps.get(path)));
  const findUncovered = pathFinder(uncovered.keys());
  const findIgnored = {
    added: pathFinder(before.ignored),
    deleted: pathFinder(after.ignored),
    changed: pathFinder([]),
  };
  const whyNot = ({ path, kind, from, to }: PathChange): Uncovered | undefined => {
    const ignored = findIgnored[kind](path);
    if (ignored) return { path: ignored, why: "ignored" };
    if (isGarbled(path)) return { path, why: NOT_UTF8 };
    if (from.startsWith(SUBMODULE) || to.startsWith(SUBMODULE)) return { path: `${path}/`, why: "a submodule" };
    return uncovered.get(findUncovered(path) ?? "");
  };
  const leftOut = (await pathChanges(repository, { from: before.tree, to: after.tree })).filter((change) => {
    const reason = whyNot(change);
    return reason && skipped.set(reason.path, reason);
  });
  const to = await withPaths(repository, after.tree, leftOut, "from");
  return { from: before.tree, to, skipped: [...skipped.values()] };
}

export function reversed({ from, to }: TreeChange): TreeChange {
  return { from: to, to: from };
}

/** Makes `change` in the tree `onto`, by git's three-way merge. A path that conflicts stays as `onto` has it. */
export async function mergeChange(
  repository: Repository,
  { from, to }: TreeChange,
  onto: string,
): Promise<{ tree: string; conflicts: string[] }> {
  if (from === onto) return { tree: to, conflicts: [] };
  if (from === to || to === onto) return { tree: onto, conflicts: [] };
  // Before git 2.40, merge-tree takes its base only from the history of two commits.
  const commit = async (...args: string[]): Promise<string> =>
    (await repository.output(["commit-tree", "-m", "merge", ...args], { env: NOBODY })).trim();
  const base = await commit(from);
  const sides = await Promise.all([onto, to].map((tree) => commit("-p", base, tree)));
  const options = ["--write-tree", "-z", "--name-only", "--no-messages"];
  const result = await repository.run(["-c", "merge.directoryRenames=false", "merge-tree", ...options, ...sides]);
  const [tree, ...conflicts] = nullSeparated(result.stdout ?? "");
  if (result.kind === "failed" && (result.status !== 1 || !tree || conflicts.length === 0))
    throw new Error(result.status === 129 ? "merging needs git 2.38 or later" : result.reason);
  if (!tree) throw new Error("git gave no result of the merge");
  if (conflicts.length === 0) return { tree, conflicts };
  const conflicting = await changesIn(repository, { from: onto, to: tree }, conflicts);
  // Where a file and a folder meet, git names the file after the side that it came from.
  const paths = conflicts.map((path) => path.replace(/~[\da-f]{40,}$/, ""));
  return { tree: await withPaths(repository, tree, conflicting, "from"), conflicts: [...new Set(paths)] };
}

/** `tree` with the `edits` that were made to a later state of it. Lines that it does not have yet stay as they are. */
export async function withEdits(repository: Repository, tree: string, edits: TreeChange): Promise<string> {
  const changes = await pathChanges(repository, edits);
  if (changes.length === 0) return tree;
  const differing = await changedPaths(repository, { from: tree, to: edits.from });
  const whole = changes.filter(({ path, kind }) => kind !== "changed" || !differing.has(path));
  // With a git that is too old to merge, a file that both have changed stays as it is.
  const merged =
    whole.length < changes.length && (await mergeChange(repository, edits, tree).catch(() => false as const));
  return withPaths(repository, merged ? merged.tree : tree, whole, "to");
}

export async function changedPaths(repository: Repository, change: TreeChange): Promise<Set<string>> {
  return new Set((await pathChanges(repository, change)).map(({ path }) => path));
}

/** Both names of each file that is renamed. */
export async function renamedPaths(repository: Repository, { from, to }: TreeChange): Promise<Set<string>> {
  const args = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", from, to];
  return new Set(nullSeparated(await repository.output(args)).filter((_field, at) => at % 3 > 0));
}
