// Answers what the model does to the task file. A false tick that stayed would pass for done in a later goal.
import { clip } from "../../../base/text/plain.ts";
import type { Goal } from "../goal.ts";
import type { Plan } from "../plan.ts";
import type { GoalRuntime } from "../runtime/runtime.ts";
import { readTaskFile } from "./read.ts";
import { findAgain, SAME_OR_REWORDED, tasksOf } from "./steps.ts";
import type { TaskFile } from "./task.ts";
import { tickEdit, writeTicks } from "./ticks.ts";

/** The steps that are not done, and whose task the file has ticked, or no longer has. */
type Mismatches = Record<"ticked" | "lost", Plan>;

/** Returns what to call after each tool call. A tick that goes at once is in no checkpoint, so no undo meets it. */
export function watchModelsEdits(runtime: GoalRuntime): () => void {
  const { host } = runtime;
  /** What a run found at its start is the user's doing, and stays. A lost task joins once it has been told. */
  let known: (Mismatches & { goalId: string }) | undefined;
  const unticked = new Set<number>();

  function fresh(goal: Goal, file: TaskFile, kind: keyof Mismatches): Plan {
    return mismatches(host.cwd, goal, file)[kind].filter(({ id }) => !known?.[kind].some((step) => step.id === id));
  }

  /** A model often ticks a task just before it finishes the step, which is not worth a warning. */
  function tell(goal: Goal, file: TaskFile): void {
    const early = goal.plan.filter(({ id, status }) => unticked.has(id) && status !== "done");
    const lost = fresh(goal, file, "lost");
    unticked.clear();
    known &&= { ...known, lost: [...known.lost, ...lost] };
    if (early.length > 0) host.warn(`Unticked ${named(early)} in ${file.path}: only a finished step keeps its tick.`);
    if (lost.length > 0) host.warn(`${file.path} has lost the task of ${named(lost)}. The plan keeps it.`);
  }

  runtime.onEvent(({ type }) => {
    const { goal, run } = runtime.state;
    if (goal?.id !== known?.goalId) known = undefined;
    if (!goal?.taskFile) return;
    if (known && (type === "turn" || type === "settled")) tell(goal, goal.taskFile);
    if (!run) known = undefined;
    else if (run.role === "serving") known ??= { goalId: goal.id, ...mismatches(host.cwd, goal, goal.taskFile) };
  });

  return () => {
    const { goal } = runtime;
    if (!known || !goal?.taskFile) return;
    const ids = fresh(goal, goal.taskFile, "ticked").map(({ id }) => id);
    if (ids.length === 0) return;
    const problem = writeTicks(host.cwd, goal.taskFile, tickEdit(goal.taskFile, goal.plan, ids, false));
    if (problem) host.warn(`The model's tick could not be taken back. ${problem}`);
    else for (const id of ids) unticked.add(id);
  };
}

function mismatches(cwd: string, { plan }: Goal, file: TaskFile): Mismatches {
  const list = readTaskFile(cwd, file);
  const found = findAgain(tasksOf(plan), "tasks" in list ? list.tasks : [], SAME_OR_REWORDED);
  const unfinished = plan.filter(({ status }) => status !== "done");
  return {
    ticked: unfinished.filter(({ task }) => task && found.get(task)?.done),
    lost: unfinished.filter(({ task }) => task && !found.has(task)),
  };
}

function named([first, ...others]: Plan): string {
  return `step ${first?.id} ("${clip(first?.text ?? "", 60)}")${others.length > 0 ? ` and ${others.length} more` : ""}`;
}
