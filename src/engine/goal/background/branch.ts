// Keeps a worktree's branch up to date with the goal's work, and tells whether the user has taken that work.
import { join, relative } from "node:path";
import { clip, oneLine } from "../../../base/text/plain.ts";
import type { Repository } from "../../shared/git/repository.ts";
import {
  coveredChange,
  mergeChange,
  NOBODY,
  type PathChange,
  pathChanges,
  treeOf,
  withPaths,
} from "../../shared/git/trees.ts";
import { WorkTree } from "../../shared/git/work-tree.ts";
import { commitSteps } from "../checkpoints/branch.ts";
import { wholeChange } from "../checkpoints/entries.ts";
import type { History } from "../checkpoints/history.ts";
import type { Goal } from "../goal.ts";
import type { GoalWorktree } from "../schema.ts";
import { readSetup, writeSetup } from "./setup.ts";

const LONGEST_SUBJECT = 72;

/**
 * Commits the work up to the last checkpoint, with a commit for each step. Once the branch has a commit of the model's
 * or the user's, or has been merged, its commits stay.
 */
export async function commitWork(history: History, goal: Goal, { branch, root }: GoalWorktree): Promise<void> {
  const { repository, folder, last } = history;
  const setup = readSetup(folder);
  if (!setup || repository.root !== root || last?.cwd !== history.folders.cwd) return;
  const ref = `refs/heads/${branch}`;
  const git = async (...args: string[]): Promise<string> => (await repository.output(args)).trim();
  const tip = await git("rev-parse", "--verify", ref);
  const start = history.checkpoints[0]?.files.head ?? tip;
  const work = await pathChanges(repository, await wholeChange(history));
  const isOnlyHolder = async (commit: string): Promise<boolean> =>
    (await git("for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes")) === ref;
  const hasAuthor = (await repository.run(["var", "GIT_COMMITTER_IDENT"])).kind === "done";
  const rewrites = hasAuthor && (tip === start || (tip === setup.committed && (await isOnlyHolder(tip))));

  /** Adds a commit with these paths as they are now, unless `parent` has them so. */
  const addTo = async (parent: string, subject: string, takes: (change: PathChange) => boolean): Promise<string> => {
    const from = await treeOf(repository, parent);
    const changes = (await pathChanges(repository, { from, to: last.files.tree })).filter(takes);
    if (changes.length === 0) return parent;
    const tree = await withPaths(repository, from, changes, "to");
    const options = { input: `${subject}\n`, env: hasAuthor ? {} : NOBODY };
    return (await repository.output(["commit-tree", "-p", parent, tree], options)).trim();
  };
  let commit = start;
  if (!rewrites) {
    const kept = (await withoutUntracked(history, `${start}..${tip}`, work, isOnlyHolder)) ?? tip;
    const own = new Set(
      [...work, ...(await pathChanges(repository, { from: start, to: kept }))].map(({ path }) => path),
    );
    commit = await addTo(kept, clip(oneLine(goal.objective), LONGEST_SUBJECT), ({ path }) => own.has(path));
  } else if (work.length > 0) commit = (await commitSteps(history, goal)).commit;
  const taskFile = goal.taskFile && relative(root, join(history.folders.cwd, goal.taskFile.path));
  if (taskFile && commit !== start)
    commit = await addTo(
      commit,
      "Tick the finished tasks",
      ({ path, kind }) => path === taskFile && kind === "changed",
    );
  const isSame = rewrites ? (await treeOf(repository, commit)) === (await treeOf(repository, tip)) : commit === tip;
  if (!isSame) await git("update-ref", "-m", "goal: commit its work", ref, commit, tip);
  const committed = isSame ? setup.committed : rewrites ? commit : undefined;
  writeSetup(folder, { ...setup, committed, committedCheckpoints: history.checkpoints.length });
  if (!isSame && (await repository.run(["symbolic-ref", "--quiet", "HEAD"])).stdout?.trim() === ref)
    await repository.output(["reset", "--quiet"], { filters: "clean" });
}

/**
 * Makes the commits of `range` again without the user's untracked files that the goal left alone, which `git add -A`
 * takes along. Resolves with the new tip, unless none has such a file or the commits are no longer the goal's alone.
 */
async function withoutUntracked(
  { repository, checkpoints }: History,
  range: string,
  work: readonly PathChange[],
  isOwn: (commit: string) => Promise<boolean>,
): Promise<string | undefined> {
  const { head, tree = "" } = checkpoints[0]?.files ?? {};
  const changed = new Set(work.map(({ path }) => path));
  const untracked = (await pathChanges(repository, { from: await treeOf(repository, head), to: tree })).filter(
    ({ path, kind }) => kind === "added" && !changed.has(path),
  );
  if (untracked.length === 0) return undefined;
  const remade = new Map<string, string>();
  const commits = (await repository.output(["rev-list", "--reverse", "--topo-order", range])).match(/\w+/g) ?? [];
  for (const commit of commits) {
    const text = await repository.output(["cat-file", "commit", commit]);
    const clean = await withPaths(repository, await treeOf(repository, commit), untracked, "from");
    const input = text
      .replace(/^tree \w+/, `tree ${clean}`)
      .replace(/^parent (\w+)$/gm, (_line, parent: string) => `parent ${remade.get(parent) ?? parent}`);
    if (input === text) continue;
    if (!(await isOwn(commit))) return undefined;
    // A signature would no longer fit.
    const unsigned = input.replace(/^gpgsig.*\n(?: .*\n)*/m, "");
    const made = await repository.output(["hash-object", "-t", "commit", "-w", "--stdin"], { input: unsigned });
    remade.set(commit, made.trim());
  }
  return remade.get(commits.at(-1) ?? "");
}

/** Whether all that has changed in the worktree has been applied to the checkout, or merged there. */
export async function isTaken(history: History, { checkout, branch }: GoalWorktree): Promise<boolean> {
  const { repository, checkpoints, folders } = history;
  const lastHere = checkpoints.findLast(({ cwd }) => cwd === folders.cwd);
  if (!lastHere) return false;
  const since = await coveredChange(repository, lastHere.files, await history.workTree.capture());
  const base = checkpoints.findLast((each) => each.base && each.index <= lastHere.index)?.base ?? lastHere.files;
  const work = await coveredChange(repository, base, lastHere.files);
  // What the user has edited in the worktree is in no commit, and is not applied.
  const edited = checkpoints.some(
    ({ by, cwd, base: users, index }) =>
      index > 0 && by === "user" && cwd === folders.cwd && users && users.tree !== checkpoints[0]?.base?.tree,
  );
  if (edited || since.from !== since.to || [...since.skipped, ...work.skipped].length > 0) return false;

  const there = await WorkTree.open({ ...folders, cwd: checkout });
  const now = await there.capture();
  const { tree, conflicts } = await mergeChange(repository, work, now.tree);
  if (tree !== now.tree) return false;
  // A conflict can be the user's later edit of lines that they have taken.
  const applied = checkpoints.some(({ by, index }) => by === "apply" && index > lastHere.index);
  return (
    applied ||
    (work.from !== work.to &&
      (conflicts.length === 0 || (await isMerged(there.repository, branch, checkpoints[0]?.files.head))))
  );
}

async function isMerged(checkout: Repository, branch: string, start: string | undefined): Promise<boolean> {
  const tip = (await checkout.run(["rev-parse", "--verify", `refs/heads/${branch}`])).stdout?.trim();
  return !!tip && tip !== start && (await checkout.run(["merge-base", "--is-ancestor", tip, "HEAD"])).kind === "done";
}
