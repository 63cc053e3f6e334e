// Keeps a goal's plan and its task file in step.
import { isDeepStrictEqual } from "node:util";
import { counted } from "../../../base/text/format.ts";
import { checkpointsOrNone, withUndos } from "../checkpoints/undone-steps.ts";
import { type Goal, isLive } from "../goal.ts";
import type { Plan } from "../plan.ts";
import type { GoalRuntime } from "../runtime/runtime.ts";
import { readTaskFile } from "./read.ts";
import { keyOf, stepsForTasks, tasksOf, unplannedTasks } from "./steps.ts";
import { type FileTask, MOST_TASKS, type TaskFile } from "./task.ts";
import { tickEdit, writeTicks } from "./ticks.ts";

/** Ticks or unticks the tasks of the `changed` steps, which `goal` does not show yet. */
export async function tickSteps(runtime: GoalRuntime, goal: Goal, changed: Plan): Promise<void> {
  const wasDone = (id: number): boolean => goal.plan.some((step) => step.id === id && step.status === "done");
  for (const ticked of [true, false]) {
    const steps = changed.filter(({ id, status }) => (status === "done") === ticked && wasDone(id) !== ticked);
    await setTicks(runtime, goal, runtime.host.cwd, steps, ticked);
  }
}

/** A tick is not work, so the checkpoints, `--protect` and the watch on progress all pass over it. */
export async function setTicks(
  runtime: GoalRuntime,
  goal: Goal,
  cwd: string,
  steps: Plan,
  ticked: boolean,
): Promise<void> {
  const { host } = runtime;
  const { taskFile, plan } = goal;
  if (!taskFile || tasksOf(steps).length === 0) return;
  const edit = tickEdit(
    taskFile,
    plan,
    steps.map(({ id }) => id),
    ticked,
  );
  const amendment = { name: taskFile.path, edit, write: () => writeTicks(cwd, taskFile, edit) };
  const problem = await host.checkpoints.aside(goal, () => host.proof.amendProtected(goal, amendment), cwd);
  if (problem) host.warn(`A task could not be ${ticked ? "ticked" : "unticked"}. ${problem}`);
  else runtime.turns.progress.changedBySuite();
}

export function followTaskFile(runtime: GoalRuntime): void {
  const { host } = runtime;
  let last = runtime.state;

  function unplanned({ plan }: Goal, file: TaskFile): FileTask[] | undefined {
    const list = readTaskFile(host.cwd, file);
    return "tasks" in list ? unplannedTasks(plan, list.tasks) : undefined;
  }

  /** A rewording by the model looks like a new task, and must not pass for the user's at the next resume. */
  function noteModelsTasks(goal: Goal, file: TaskFile): void {
    const notTheUsers = unplanned(goal, file)?.map(keyOf) ?? file.notTheUsers;
    if (!isDeepStrictEqual(notTheUsers, file.notTheUsers))
      runtime.dispatch({ type: "task-file-read", taskFile: { ...file, notTheUsers } });
  }

  function addUsersTasks(goal: Goal, file: TaskFile): void {
    const added = unplanned(goal, file)?.filter((task) => !file.notTheUsers.includes(keyOf(task))) ?? [];
    if (added.length === 0) return;
    const news = `${file.path} has ${counted(added.length, "new task")}`;
    if (tasksOf(goal.plan).length + added.length > MOST_TASKS)
      return host.warn(`${news}, left out of the plan: a goal takes at most ${MOST_TASKS}.`);
    runtime.dispatch({ type: "steps-changed", steps: stepsForTasks(goal.plan, added) });
    host.warn(`${news}, now in the plan.`);
  }

  host.checkpoints.onUndo(({ goal, cwd, steps, undone }) => {
    const { plan } = withUndos(goal, checkpointsOrNone(host.store.folder(goal.id)));
    const affected = plan.filter(({ id, status }) => steps.includes(id) && (undone || status === "done"));
    return setTicks(runtime, goal, cwd, affected, !undone);
  });

  runtime.onEvent((event) => {
    const { type } = event;
    const { goal: before, run } = last;
    const { goal } = (last = runtime.state);
    if (!goal?.taskFile || goal.id !== before?.id || type === "restored") return;
    if (type === "steps-changed") host.scope.task(() => tickSteps(runtime, before, event.steps));
    if (isLive(goal) && !isLive(before)) addUsersTasks(goal, goal.taskFile);
    else if (run?.role === "serving" && (type === "turn" || type === "settled")) noteModelsTasks(goal, goal.taskFile);
  });
}
