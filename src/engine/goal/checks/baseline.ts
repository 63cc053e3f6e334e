// What the files were like when the goal began, and how they differ from that now.
import { errorText } from "../../../base/text/plain.ts";
import type { FilePatch } from "../../shared/git/diff.ts";
import type { FileChange } from "../../shared/git/file-change.ts";
import { describeUncovered } from "../../shared/git/snapshot.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";
import type { CheckpointKeeper } from "../checkpoints/keeper.ts";
import type { Baseline, Changes } from "../evidence.ts";
import type { Goal } from "../goal.ts";

const MOST_LISTED_FILES = 300;
/** Where nobody expects changes to be tracked. */
const OUTSIDE_GIT = /^(?:not a git repository|git ignores this folder|git is not installed|nothing was recorded)/;

export async function recordFiles(folders: Folders): Promise<Pick<Baseline, "tree" | "commit" | "unknown">> {
  try {
    const { tree, head } = await (await WorkTree.open(folders)).capture();
    return { tree, commit: head };
  } catch (error) {
    return { unknown: errorText(error) };
  }
}

/** Runs `work`, and lists the files that changed meanwhile. Outside git there are none. */
export async function changesDuring<T>(
  folders: Folders,
  work: () => Promise<T>,
): Promise<{ result: T; changed: FileChange[] }> {
  const workTree = await WorkTree.open(folders).catch(() => undefined);
  const before = await workTree?.capture().catch(() => undefined);
  const result = await work();
  const listing = before && workTree?.capture().then((after) => workTree.changes(before.tree, after.tree));
  return { result, changed: (await listing?.catch(() => [])) ?? [] };
}

export interface Inspection {
  changes: Changes;
  /** The files as they are now. Missing where changes are not tracked. */
  tree?: string;
  /** Every change, also past the end of the list in `changes`. */
  files: FileChange[];
  patch(contextLines: number): Promise<FilePatch[]>;
  /** The lines of the files at the start that hold `words`. */
  linesAtStart(words: string): Promise<{ path: string; text: string }[]>;
  /** A flag for uncommitted work of the user's that is gone. */
  lost(): Promise<string[]>;
  /** What may have changed in a repository, where the checks cannot see it. */
  gaps: string[];
}

/** Looks at the goal's own work: until it stopped or, for a `claim`, until now. */
export async function inspectChanges(
  checkpoints: CheckpointKeeper,
  goal: Goal,
  options: { claim?: boolean; cwd?: string; signal?: AbortSignal } = {},
): Promise<Inspection> {
  const { tree: start, unknown = "nothing was recorded when the goal began", firstRun } = goal.baseline ?? {};
  const nothing = { files: [], patch: async () => [], linesAtStart: async () => [], lost: async () => [] };
  if (!start) return { ...nothing, changes: { unknown }, gaps: gapsAtStart({ unknown }) };
  try {
    const { workTree, from, to, skipped, uncovered, lost } = await checkpoints.ownWork(goal, options);
    const isWork = ({ path }: { path: string }): boolean => !firstRun?.wrote?.includes(path);
    const files = (await workTree.changes(from, to, options.signal)).filter(isWork);
    const patch = async (lines: number): Promise<FilePatch[]> =>
      (await workTree.patch(from, to, lines, options.signal)).filter(isWork);
    const changes = { ...summed(files), ...(uncovered.length > 0 && { uncovered: describeUncovered(uncovered) }) };
    const hidden = uncovered.filter((each) => !each.stamp || skipped.some(({ path }) => path === each.path));
    const gaps = hidden.length > 0 ? [`the checks could not look into ${describeUncovered(hidden)}`] : [];
    const linesAtStart: Inspection["linesAtStart"] = async (words) => {
      const args = ["grep", "-I", "-z", "--no-color", "--no-line-number", "--no-column", "-F", "-w", "-e", words, from];
      const { stdout = "" } = await workTree.repository.run(args, { signal: options.signal });
      return [...stdout.matchAll(/^\w+:(.*)\0(.*)/gm)].map(([, path = "", text = ""]) => ({ path, text }));
    };
    return { changes, tree: to, files, patch, linesAtStart, lost, gaps };
  } catch (error) {
    return { ...nothing, changes: { unknown: errorText(error) }, gaps: [unseen(errorText(error))] };
  }
}

/** What the user should hear at once that the checks will not see. */
export function gapsAtStart({ unknown }: Pick<Baseline, "unknown">): string[] {
  return unknown && !OUTSIDE_GIT.test(unknown) ? [unseen(unknown)] : [];
}

export function unseen(why: string): string {
  return `changed or deleted tests could not be looked for: ${why}`;
}

function summed(files: FileChange[]): Changes {
  const sum = (side: "added" | "removed"): number =>
    files.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0);
  return {
    files: files.slice(0, MOST_LISTED_FILES),
    count: files.length,
    lines: { added: sum("added"), removed: sum("removed") },
  };
}
