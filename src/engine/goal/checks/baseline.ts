// What the files were like when the goal began, and how they differ from that now.
import { errorText } from "../../../base/text/plain.ts";
import { LONGEST_AUDITED_DIFF } from "../../shared/auditor.ts";
import { cutDiff, type Diff } from "../../shared/git/diff.ts";
import type { Baseline, Changes } from "../evidence.ts";
import type { FileChange } from "../../shared/git/file-change.ts";
import { changedCheckers, findCheckers } from "./checker-scripts.ts";
import { deletedTests } from "./deleted-tests.ts";
import { differences, type Hashes, hashMatches } from "./protected-files.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";

const MOST_LISTED_FILES = 300;

/** Records what `earlier` lacks: everything for a new goal, and on a resume what its new flags need. */
export async function takeBaseline(
  folders: Folders,
  { objective, verify, protect = [] }: { objective: string; verify?: string; protect?: readonly string[] },
  earlier?: Baseline,
): Promise<Baseline | { reason: string; pattern: string }> {
  const opening = WorkTree.open(folders);
  const workTree = await opening.catch(() => undefined);
  const kept: Baseline["protected"] = [];
  for (const pattern of protect) {
    try {
      const known = earlier?.protected.find((group) => group.pattern === pattern);
      kept.push(known ?? { pattern, files: await hashMatches(folders.cwd, pattern, workTree) });
    } catch (error) {
      return { reason: errorText(error), pattern };
    }
  }
  const start: Pick<Baseline, "tree" | "unknown"> =
    earlier ??
    (await opening
      .then(async (opened) => ({ tree: await opened.snapshot() }))
      .catch((error: unknown) => ({ unknown: errorText(error) })));
  const found = workTree && verify ? await findCheckers(folders.cwd, verify, objective) : [];
  return {
    ...start,
    verify,
    checkers: earlier && earlier.verify === verify ? earlier.checkers : found,
    protected: kept,
  };
}

/** A line for each protected file that differs. A pattern whose record is lost cannot pass either. */
export async function protectedChanges(
  cwd: string,
  baseline: Baseline | undefined,
  patterns: readonly string[],
): Promise<string[]> {
  const groups = baseline?.protected ?? [];
  const lost = patterns.filter((pattern) => !groups.some((group) => group.pattern === pattern));
  // Where patterns overlap, the earliest record counts.
  const hashes: Hashes = Object.fromEntries(groups.toReversed().flatMap(({ files }) => Object.entries(files)));
  return [...lost.map((pattern) => `the files of ${pattern} were not recorded`), ...(await differences(cwd, hashes))];
}

export async function changesSince(folders: Folders, baseline: Baseline | undefined): Promise<Changes> {
  if (!baseline?.tree) return { unknown: baseline?.unknown ?? "nothing was recorded when the goal began" };
  try {
    const workTree = await WorkTree.open(folders);
    return summed(await workTree.changes(baseline.tree, await workTree.snapshot()));
  } catch (error) {
    return { unknown: errorText(error) };
  }
}

interface Inspection {
  changes: Changes;
  /** A line for each deleted test and each changed checker. */
  tampering: string[];
  /** Why deleted tests could not be looked for, in a repository where that was possible at the start. */
  failure?: string;
  diff?: Diff;
}

/** Looks at the changes behind a claim of completion. */
export async function inspectChanges(
  folders: Folders,
  baseline: Baseline | undefined,
  withDiff: boolean,
  signal: AbortSignal,
): Promise<Inspection> {
  const checkers = await changedCheckers(folders.cwd, baseline?.checkers ?? []);
  if (!baseline?.tree) return { changes: await changesSince(folders, baseline), tampering: checkers };
  try {
    const workTree = await WorkTree.open(folders, signal);
    const trees = [baseline.tree, await workTree.snapshot(signal)] as const;
    const files = await workTree.changes(...trees, signal);
    const tests = deletedTests(files, await workTree.patch(...trees, 0, signal));
    const diff = withDiff ? cutDiff(await workTree.patch(...trees, 3, signal), LONGEST_AUDITED_DIFF) : undefined;
    return { changes: summed(files), tampering: [...tests, ...checkers], diff };
  } catch (error) {
    return { changes: { unknown: errorText(error) }, tampering: checkers, failure: errorText(error) };
  }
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
