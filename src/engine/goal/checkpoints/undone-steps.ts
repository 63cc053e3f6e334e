import type { Goal } from "../goal.ts";
import { isUndone, type PlanStep, UNDONE } from "../plan.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import { type Checkpoint, readCheckpoints } from "./checkpoint.ts";
import { labelOf, workEntries } from "./entries.ts";

/** The goal, once it knows of every undo and redo. Any Pi can make one, without opening the goal's session. */
export function withUndos(goal: Goal, checkpoints: readonly Checkpoint[]): Goal {
  const { seen = -1, steps: earlier = [] } = goal.undone ?? {};
  const news = checkpoints.filter(({ by, index }) => index > seen && (by === "undo" || by === "redo"));
  const latest = news.at(-1);
  if (!latest) return goal;
  const entries = workEntries(checkpoints).filter(({ undone }) => undone);
  const undone = new Set(entries.flatMap(({ steps }) => steps));
  // A step that the user has opened again since its undo stays open.
  const fresh = new Set(
    news.flatMap(({ targets = [] }) => targets.flatMap((index) => checkpoints[index]?.steps ?? [])),
  );
  const asItWas = (step: PlanStep): PlanStep => (isUndone(step) && earlier.find(({ id }) => id === step.id)) || step;
  const plan = goal.plan.map((step): PlanStep => {
    if (!undone.has(step.id)) return asItWas(step);
    return fresh.has(step.id) ? { ...step, status: "dropped", note: UNDONE } : step;
  });
  const steps = goal.plan.filter(({ id }) => undone.has(id)).map(asItWas);
  return { ...goal, plan, undone: { seen: latest.index, at: latest.at, work: entries.map(labelOf), steps } };
}

/** For showing a goal. A damaged list is reported by the commands that need it. */
export function checkpointsOrNone(folder: GoalFolder): Checkpoint[] {
  try {
    return readCheckpoints(folder);
  } catch {
    return [];
  }
}
