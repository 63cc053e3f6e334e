// Changes to the user's files that come from checkpoints. Each is first worked out as a draft, which changes nothing.
import { someOf } from "../../../base/text/format.ts";
import type { FileChange } from "../../shared/git/file-change.ts";
import { nullSeparated } from "../../shared/git/repository.ts";
import type { Snapshot, Uncovered } from "../../shared/git/snapshot.ts";
import {
  changedPaths,
  type CoveredChange,
  coveredChange,
  mergeChange,
  reversed,
  treeOf,
} from "../../shared/git/trees.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { labelOf, standingUndos, wholeChange, type WorkEntry, workEntries } from "./entries.ts";
import type { History } from "./history.ts";
import { lostWork } from "./lost-work.ts";

/** Drafting rejects, with one line that says why, if the change conflicts or would do nothing. */
export interface FileDraft {
  files: FileChange[];
  /** What belongs to the work, but stays as it is. */
  skipped: Uncovered[];
  /** The files that git's index holds a change of, other than the new content. */
  staged: string[];
  /** The entries that it takes out or puts back. */
  entries: WorkEntry[];
  /** Resolves with the folder of copies, if a checkpoint could not hold all of a replaced file. */
  write: () => Promise<string | undefined>;
}

export function copiesLine(copies: string | undefined): string[] {
  return copies ? [`Git's filters drop part of some of these files, so the earlier versions are in ${copies}`] : [];
}

export async function draftUndo(history: History, entries: WorkEntry[]): Promise<FileDraft> {
  const checkpoints = entries.flatMap((entry) => entry.checkpoints);
  const targets = checkpoints.map(({ index }) => index);
  return { entries, ...(await draftReversal(history, { by: "undo", targets }, checkpoints)) };
}

export async function draftRedo(history: History): Promise<FileDraft> {
  const undo = standingUndos(history.checkpoints).at(-1);
  if (!undo) throw new Error("there is no undo to take back");
  const entries = workEntries(history.checkpoints).filter(({ checkpoints }) =>
    checkpoints.some(({ index }) => undo.targets?.includes(index)),
  );
  return { entries, ...(await draftReversal(history, { by: "redo", targets: undo.targets }, [undo])) };
}

export async function draftRecovery(history: History): Promise<FileDraft> {
  const now = await history.workTree.capture();
  const { from, to } = await lostWork(history, now);
  if (from === to) throw new Error("none of your uncommitted work is missing");
  return { entries: [], skipped: [], ...(await draft(history, { by: "recover" }, now, to)) };
}

/** Merges the goal's changes into another work tree of the repository. Undo and redo act on that one from then on. */
export async function applyTo(
  history: History,
  cwd: string,
): Promise<Pick<FileDraft, "files" | "skipped"> & { copies?: string }> {
  const change = await wholeChange(history);
  const there = await history.movedTo(cwd);
  const now = await there.workTree.capture();
  const { tree, conflicts } = await mergeChange(there.repository, change, await withoutApplied(history, now.tree));
  if (conflicts.length > 0) throw new Error(`your own edits are in the way, in ${someOf(conflicts)}`);
  const { files, write } = await draft(there, { by: "apply" }, now, tree);
  try {
    return { files, skipped: change.skipped, copies: await write() };
  } catch (error) {
    const back = await there.movedTo(history.folders.cwd);
    await back.record(back.idleCause);
    throw error;
  }
}

/** `tree` without the work that was applied before the goal went on, which its later work may have changed again. */
async function withoutApplied({ checkpoints, repository }: History, tree: string): Promise<string> {
  const applied = checkpoints.findLast(({ by }) => by === "apply");
  const base = applied && checkpoints.findLast((each) => each.base && each.index < applied.index)?.base;
  if (!base || checkpoints.at(-1)?.cwd === applied.cwd) return tree;
  const merged = await mergeChange(repository, reversed(await coveredChange(repository, base, applied.files)), tree);
  return merged.conflicts.length > 0 ? tree : merged.tree;
}

/** Takes the changes that led to `checkpoints` out of the files as they are now, the latest first. */
async function draftReversal(
  history: History,
  cause: Pick<Checkpoint, "by" | "targets">,
  checkpoints: readonly Checkpoint[],
): Promise<Omit<FileDraft, "entries">> {
  const now = await history.workTree.capture();
  const unseen = [
    ...now.uncovered.map(({ path, why }) => ({ path, why })),
    ...now.ignored.map((path) => ({ path, why: "ignored" })),
  ];
  const changes: CoveredChange[] = [];
  let { tree } = now;
  for (const checkpoint of checkpoints.toReversed()) {
    const change = await history.changeOf(checkpoint, unseen);
    const merged = await mergeChange(history.repository, reversed(change), tree);
    if (merged.conflicts.length > 0)
      throw new Error(await obstacle(history, checkpoint, checkpoints, merged.conflicts));
    changes.push(change);
    tree = merged.tree;
  }
  const skipped = [...new Map(changes.flatMap((change) => change.skipped).map((each) => [each.path, each])).values()];
  return { skipped, ...(await draft(history, cause, now, tree)) };
}

async function draft(
  history: History,
  cause: Pick<Checkpoint, "by" | "targets">,
  now: Snapshot,
  tree: string,
): Promise<Pick<FileDraft, "files" | "staged" | "write">> {
  const { workTree, repository } = history;
  // Counting the lines reads both versions of each file, so a damaged one is found before anything is written.
  const files = await workTree.changes(now.tree, tree);
  const indexAgainst = async (other: string): Promise<Set<string>> =>
    new Set(nullSeparated(await repository.output(["diff-index", "--cached", "--name-only", "-z", other, "--"])));
  const [stagedPaths, unlike] = [await indexAgainst(await treeOf(repository, now.head)), await indexAgainst(tree)];
  const written = await changedPaths(repository, { from: now.tree, to: tree });
  const staged = [...written].filter((path) => stagedPaths.has(path) && unlike.has(path));
  return { files, staged, write: () => history.write(cause, now, tree) };
}

/** Names the files that conflict, and the later work in them. */
async function obstacle(
  history: History,
  { index }: Checkpoint,
  going: readonly Checkpoint[],
  conflicts: string[],
): Promise<string> {
  const inTheWay: string[] = [];
  for (const entry of workEntries(history.checkpoints).filter(({ undone }) => !undone)) {
    for (const later of entry.checkpoints.filter((each) => each.index > index && !going.includes(each))) {
      const paths = await changedPaths(history.repository, await history.changeOf(later));
      if (conflicts.some((path) => paths.has(path))) inTheWay.push(labelOf(entry));
    }
  }
  const later = someOf([...new Set(inTheWay)]);
  const files = someOf(conflicts, 20);
  return later
    ? `later work is in the way (${later}), in ${files}`
    : `your own edits since are in the way, in ${files}`;
}
