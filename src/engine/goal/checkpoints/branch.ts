// Turns the goal's kept work into commits. It touches neither the files nor HEAD.
import { someOf } from "../../../base/text/format.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import type { Repository } from "../../shared/git/repository.ts";
import type { Uncovered } from "../../shared/git/snapshot.ts";
import {
  changesIn,
  mergeChange,
  type PathChange,
  pathChanges,
  renamedPaths,
  reversed,
  type TreeChange,
  treeOf,
  withPaths,
} from "../../shared/git/trees.ts";
import type { Goal } from "../goal.ts";
import { changeOfEntry, titleOf, type WorkEntry, workEntries } from "./entries.ts";
import type { History } from "./history.ts";

export interface StepCommits {
  /** The last of them. */
  commit: string;
  /** The commit at which the goal started, if the repository had one. */
  start?: string;
  subjects: string[];
  /** Whether the user's uncommitted work at the start is left out, wholly or in part. */
  leftOut: boolean;
  /** Files that were untracked at the start, and that the goal changed. */
  untracked: string[];
  skipped: Uncovered[];
}

interface DraftCommit {
  subject: string;
  body: string;
  tree: string;
  /** Whether it holds the user's work, not the goal's. */
  users?: boolean;
}

interface Work extends Pick<DraftCommit, "subject" | "body"> {
  change: TreeChange;
  /** The earlier work that has been undone, latest first. */
  undone: TreeChange[];
}

const LONGEST_SLUG = 40;
const LONGEST_SUBJECT = 200;

/** Makes a commit for each kept entry, from the goal's starting commit on, and moves no ref. */
export async function commitSteps(history: History, goal: Goal): Promise<StepCommits> {
  const { repository, checkpoints } = history;
  const work: Work[] = [];
  const skipped = new Map<string, Uncovered>();
  const changed = new Set<string>();
  let undone: TreeChange[] = [];
  for (const entry of workEntries(checkpoints)) {
    const change = await changeOfEntry(history, entry);
    if (entry.undone) {
      undone = [change, ...undone];
      continue;
    }
    for (const each of change.skipped) skipped.set(each.path, each);
    const renamed = await renamedPaths(repository, change);
    for (const { path, kind } of await pathChanges(repository, change))
      if (kind !== "deleted" || renamed.has(path)) changed.add(path);
    work.push({ ...messageOf(entry, goal), change, undone });
  }
  const { head: start, tree: atStart = "" } = checkpoints[0]?.files ?? {};
  const committed = await treeOf(repository, start);
  const uncommitted = await pathChanges(repository, { from: committed, to: atStart });
  const untracked = uncommitted.filter(({ path, kind }) => kind === "added" && changed.has(path));
  const tracked = uncommitted.filter(({ kind }) => kind !== "added");

  // As little of the user's work as the steps need.
  let best: { drafts: DraftCommit[]; taken: PathChange[]; obstacles: number } | undefined;
  for (const taken of [untracked, [...untracked, ...tracked]]) {
    const tree = await withPaths(repository, committed, taken, "to");
    const steps = await draftCommits(repository, tree, work);
    const first = usersCommit("Uncommitted work from before the goal", taken, tree);
    const obstacles = steps.filter(({ users }) => users).length;
    if (!best || obstacles < best.obstacles)
      best = { drafts: [...(taken.length > 0 ? [first] : []), ...steps], taken, obstacles };
    if (obstacles === 0) break;
  }
  let commit = start;
  for (const draft of best?.drafts ?? []) commit = await makeCommit(repository, draft, commit);
  if (!best || !commit || commit === start) throw new Error("the goal has no kept work to commit");
  return {
    commit,
    start,
    subjects: best.drafts.map(({ subject }) => subject),
    leftOut: best.taken.length < uncommitted.length,
    untracked: untracked.map(({ path }) => path),
    skipped: [...skipped.values()],
  };
}

function messageOf(entry: WorkEntry, goal: Goal): Pick<DraftCommit, "subject" | "body"> {
  const title =
    goal.plan.length === 0 && !entry.uncertain ? goal.objective.split("\n", 1).join("") : titleOf(entry, goal);
  const notes = goal.plan.flatMap(({ id, note }) => (entry.steps.includes(id) && note ? note : []));
  return { subject: clip(oneLine(title).trim(), LONGEST_SUBJECT), body: notes.join("\n\n") };
}

function usersCommit(subject: string, changes: readonly PathChange[], tree: string): DraftCommit {
  const paths = someOf(
    changes.map(({ path }) => oneLine(path)),
    50,
  );
  return { subject, body: `The goal did not write this, but builds on it: ${paths}`, tree, users: true };
}

async function draftCommits(repository: Repository, first: string, work: readonly Work[]): Promise<DraftCommit[]> {
  const drafts: DraftCommit[] = [];
  for (const { change, undone, ...message } of work) {
    const onto = drafts.at(-1)?.tree ?? first;
    const { tree, conflicts } = await mergeChange(repository, change, onto);
    if (conflicts.length === 0) {
      if (tree !== onto) drafts.push({ ...message, tree });
      continue;
    }
    // The step builds on edits of the user's. Only the files that conflict are taken as it found them.
    let found = change.from;
    for (const each of undone) found = (await mergeChange(repository, reversed(each), found)).tree;
    const edits = await changesIn(repository, { from: onto, to: found }, conflicts);
    const edited = await withPaths(repository, onto, edits, "to");
    if (edits.length > 0) drafts.push(usersCommit("Edits made outside the goal", edits, edited));
    const merged = await mergeChange(repository, change, edited);
    const rest = await changesIn(repository, { from: merged.tree, to: change.to }, merged.conflicts);
    drafts.push({ ...message, tree: await withPaths(repository, merged.tree, rest, "to") });
  }
  return drafts;
}

async function makeCommit(
  repository: Repository,
  { subject, body, tree }: DraftCommit,
  parent?: string,
): Promise<string> {
  const input = `${`${subject}\n\n${body}`.trim()}\n`;
  const made = await repository.run(["commit-tree", ...(parent ? ["-p", parent] : []), tree], { input });
  if (made.kind !== "failed") return made.stdout.trim();
  const advice = /ident|email|name/.test(made.reason) ? ". Set git's user.name and user.email" : "";
  throw new Error(made.reason + advice);
}

export function defaultBranchName(objective: string): string {
  const words = objective
    .toLowerCase()
    .slice(0, 400)
    .match(/[\p{L}\p{N}]+/gu) ?? ["work"];
  const slug = words.join("-");
  return `goal/${slug.length > LONGEST_SLUG ? clip(slug, LONGEST_SLUG + 1, "").replace(/-[^-]*$/, "") : slug}`;
}

/** Makes a branch at `commit`, and returns its name: `wanted`, or that with the first number that is free. */
export async function createBranch(repository: Repository, wanted: string, commit: string): Promise<string> {
  const valid = await repository.run(["check-ref-format", `refs/heads/${wanted}`]);
  if (valid.kind === "failed" || /^-|^HEAD$|^@$/.test(wanted))
    throw new Error(`git takes no branch named "${clip(oneLine(wanted), 60)}"`);
  // A branch without a commit has no ref yet, and a file system may not tell upper case from lower.
  const current = (await repository.run(["symbolic-ref", "--quiet", "HEAD"])).stdout ?? "";
  const refs = current + (await repository.output(["for-each-ref", "--format=%(refname)", "refs/heads/"]));
  const taken = refs.toLowerCase().split("\n");
  const isTaken = (name: string): boolean =>
    taken.some((ref) => `${ref}/`.startsWith(`refs/heads/${name.toLowerCase()}/`));
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`;
  await repository.output(["update-ref", `refs/heads/${name}`, commit, ""]);
  return name;
}
