// The goal's work as the user reviews it: an entry for each step, and a lettered one for work outside the steps.
import { isDeepStrictEqual } from "node:util";
import { type CoveredChange, coveredChange, withEdits } from "../../shared/git/trees.ts";
import type { Goal } from "../goal.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { History } from "./history.ts";

export interface WorkEntry {
  /** Such as "2", "3+4" or "A". */
  name: string;
  steps: number[];
  /** Those that end its stretches of work, oldest first. A pause parts one stretch from the next. */
  checkpoints: Checkpoint[];
  undone: boolean;
  /** Whether it may hold the user's edits, because the checkpoint at a stop or a resume was not taken. */
  uncertain: boolean;
}

/** The undos that have not been taken back, oldest first. */
export function standingUndos(checkpoints: readonly Checkpoint[]): Checkpoint[] {
  const undos: Checkpoint[] = [];
  for (const checkpoint of checkpoints) {
    if (checkpoint.by === "undo") undos.push(checkpoint);
    if (checkpoint.by === "redo") undos.pop();
  }
  return undos;
}

/** Oldest first. A step that changed no file has none. */
export function workEntries(checkpoints: readonly Checkpoint[]): WorkEntry[] {
  const undoneOnes = new Set(standingUndos(checkpoints).flatMap(({ targets = [] }) => targets));
  const entries: WorkEntry[] = [];
  let letters = 0;
  for (const checkpoint of checkpoints) {
    const { index, by, files, steps = [] } = checkpoint;
    const before = checkpoints[index - 1]?.files ?? files;
    const same = before.tree === files.tree && isDeepStrictEqual(before.uncovered, files.uncovered);
    if (same || (by !== "goal" && by !== "unknown")) continue;
    const undone = undoneOnes.has(index);
    const previous = entries.at(-1);
    const joined = previous?.undone === undone && steps.some((id) => previous.steps.includes(id)) && entries.pop();
    const all = [...new Set([...(joined ? joined.steps : []), ...steps])].toSorted((a, b) => a - b);
    entries.push({
      name: all.join("+") || letter(letters++),
      steps: all,
      checkpoints: [...(joined ? joined.checkpoints : []), checkpoint],
      undone,
      uncertain: by === "unknown",
    });
  }
  return entries;
}

/** A to Z, then AA. */
function letter(index: number): string {
  return (index < 26 ? "" : letter(Math.floor(index / 26) - 1)) + String.fromCodePoint(65 + (index % 26));
}

/** The entries that the user's word names: a step's number, or an entry's name. */
export function entriesNamed(entries: readonly WorkEntry[], word: string): WorkEntry[] {
  return entries.filter(({ name, steps }) => name === word.toUpperCase() || steps.includes(Number(word)));
}

/** Such as "step 2", "steps 3+4" or "entry A". */
export function labelOf({ name, steps }: WorkEntry): string {
  return `${["entry", "step"][steps.length] ?? "steps"} ${name}`;
}

export function titleOf({ steps, uncertain }: WorkEntry, { plan }: Goal): string {
  if (uncertain) return "Changes by the goal or by you";
  const texts = plan.filter(({ id }) => steps.includes(id)).map(({ text }) => text);
  return texts.join("; ") || (plan.length > 0 ? "Work outside the steps" : "The goal's work");
}

/** An entry's work as one change, without what the user did in its pauses. */
export async function changeOfEntry(history: History, { checkpoints }: WorkEntry): Promise<CoveredChange> {
  const { repository } = history;
  const [first, ...later] = checkpoints as [Checkpoint, ...Checkpoint[]];
  if (later.length === 0) return history.changeOf(first);
  let [before, after] = [history.filesBefore(first), first.files];
  for (const checkpoint of later) {
    const pause = await coveredChange(repository, after, history.filesBefore(checkpoint));
    before = { ...before, tree: await withEdits(repository, before.tree, pause) };
    after = checkpoint.files;
  }
  return coveredChange(repository, before, after);
}

/** All of the goal's work that the files had at the last checkpoint. */
export function wholeChange({ repository, base, last }: History): Promise<CoveredChange> {
  if (!base || !last) throw new Error("the goal has no checkpoints");
  return coveredChange(repository, base, last.files);
}
