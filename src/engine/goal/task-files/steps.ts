// Turns tasks into steps, and finds them again in a file that has changed since.
import { clip, oneLine, withoutEscapes } from "../../../base/text/plain.ts";
import { hashText } from "../../shared/git/files.ts";
import { nextId, type Plan, type PlanStep, stepText } from "../plan.ts";
import { type FileTask, isOpen, type Task } from "./task.ts";

const LONGEST_DETAILS = 6000;

type Likeness = (task: Task) => string | undefined;

export function keyOf({ heading, title, twins }: Task): string {
  return hashText(JSON.stringify([heading, title, twins]));
}

/** A task that was only moved or renumbered is still the same. */
const SAME: Likeness[] = [keyOf, ({ title }) => title];
export const SAME_OR_REWORDED: Likeness[] = [...SAME, ({ id }) => id];

export function stepsForTasks(plan: Plan, tasks: readonly FileTask[]): Plan {
  const first = nextId(plan);
  return tasks.map(({ text, done: _done, isParent: _isParent, box: _box, ...task }, index): PlanStep => {
    const whole = withoutEscapes(oneLine(text).trim() !== stepText(text) ? `${text}\n${task.details}` : task.details);
    const details = clip(whole, LONGEST_DETAILS, "\n[Cut here. The file has the rest.]");
    return { id: first + index, text: stepText(text), status: "todo", author: "user", task: { ...task, details } };
  });
}

export function tasksOf(plan: Plan): Task[] {
  return plan.flatMap(({ task }) => task ?? []);
}

/** Where each of the `earlier` tasks is `now`. The surest likeness goes first, and one that fits several decides nothing. */
export function findAgain(earlier: readonly Task[], now: readonly FileTask[], likenesses = SAME): Map<Task, FileTask> {
  const found = new Map<Task, FileTask>();
  for (const likeness of likenesses) {
    const taken = new Set(found.values());
    const free = Map.groupBy(
      now.filter((task) => !taken.has(task)),
      likeness,
    );
    for (const [name, [task, another]] of Map.groupBy(
      earlier.filter((each) => !found.has(each)),
      likeness,
    )) {
      const [match, rival] = free.get(name) ?? [];
      if (name && task && match && !another && !rival) found.set(task, match);
    }
  }
  return found;
}

/** The file's open tasks that have no step. */
export function unplannedTasks(plan: Plan, tasks: readonly FileTask[]): FileTask[] {
  const planned = new Set(findAgain(tasksOf(plan), tasks).values());
  return tasks.filter((task) => isOpen(task) && !planned.has(task));
}
