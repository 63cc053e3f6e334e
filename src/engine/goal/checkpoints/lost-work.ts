// Finds uncommitted work of the user's that the goal has discarded, as `git reset --hard` or `git clean` does.
import { someOf } from "../../../base/text/format.ts";
import type { Snapshot } from "../../shared/git/snapshot.ts";
import {
  changedPaths,
  coveredChange,
  mergeChange,
  pathChanges,
  renamedPaths,
  type TreeChange,
  treeOf,
  withPaths,
} from "../../shared/git/trees.ts";
import type { History } from "./history.ts";

/** The change that would bring that work back into `files`. */
export async function lostWork(history: History, files: Snapshot): Promise<TreeChange> {
  const { repository, base, checkpoints } = history;
  const nothing = { from: files.tree, to: files.tree };
  if (!base) return nothing;
  const own = await coveredChange(repository, base, files);
  const committed = await treeOf(repository, checkpoints[0]?.files.head);
  const uncommitted = await uncommittedPaths(history);
  const renamed = await renamedPaths(repository, own);
  const touched = await changedPaths(repository, own);
  const atRisk = (await pathChanges(repository, { from: committed, to: base.tree })).filter(
    ({ path }) => uncommitted.has(path) && touched.has(path) && !renamed.has(path),
  );
  if (atRisk.length === 0) return nothing;
  // Merging the user's work in again changes nothing where it is still there, and conflicts where it was built on.
  const work = { from: committed, to: await withPaths(repository, committed, atRisk, "to") };
  const merged = await mergeChange(repository, work, files.tree);
  return { from: files.tree, to: merged.tree };
}

/** A line for the user and the model, if any work is lost. */
export async function lostWorkFlags(history: History, files: Snapshot): Promise<string[]> {
  const lost = await pathChanges(history.repository, await lostWork(history, files));
  const paths = someOf(lost.map(({ path }) => path));
  const command = `/goals recover ${history.folder.shortId}`;
  return paths ? [`uncommitted work from before was discarded (${command} brings it back): ${paths}`] : [];
}

/** The paths that the user had left uncommitted at the start, or after an edit in a pause. */
async function uncommittedPaths(history: History): Promise<Set<string>> {
  const { repository } = history;
  const paths = new Set<string>();
  for (const checkpoint of history.checkpoints.filter(({ by, base }) => by === "user" && base)) {
    const { index, files } = checkpoint;
    // Only the first commit is kept from `git gc`.
    const dirty = await changedPaths(repository, {
      from: files.head ?? (await treeOf(repository, undefined)),
      to: files.tree,
    }).catch(() => undefined);
    const edited = index === 0 ? dirty : await changedPaths(repository, await history.changeOf(checkpoint));
    for (const path of edited ?? []) if (dirty?.has(path) !== false) paths.add(path);
  }
  return paths;
}
