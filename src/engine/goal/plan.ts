import { isDeepStrictEqual } from "node:util";
import { type Static, Type } from "typebox";
import { clip, oneLine } from "../../base/text/plain.ts";
import { Task } from "./task-files/task.ts";

/** Beside those from a task file. */
const MOST_STEPS = 100;
/** Of a step or a note, in characters. */
const LONGEST_TEXT = 500;
export const UNDONE = "undone by the user";
const REMOVED = "no longer in the objective";

export const PlanStep = Type.Object({
  /** From 1, in the order in which the steps were added. */
  id: Type.Integer({ minimum: 1 }),
  text: Type.String(),
  status: Type.Enum(["todo", "doing", "done", "blocked", "dropped"]),
  /** The model's word on how the step ended, or on what blocks it. */
  note: Type.Optional(Type.String()),
  /** The model cannot reword or drop a step of the user's. */
  author: Type.Enum(["user", "model"]),
  /** The first wording of a step that the model has reworded. */
  firstText: Type.Optional(Type.String()),
  /** Set for a step from a task file. */
  task: Type.Optional(Task),
});
export type PlanStep = Static<typeof PlanStep>;

export type Plan = readonly PlanStep[];

/** Puts each changed step in the place of the one with its id, or at the end. */
export function withSteps(plan: Plan, changed: Plan): Plan {
  return [...new Map([...plan, ...changed].map((step) => [step.id, step])).values()];
}

/** The steps that are neither done nor dropped. */
export function openSteps(plan: Plan): Plan {
  return plan.filter(({ status }) => status !== "done" && status !== "dropped");
}

export function isUndone({ status, note }: PlanStep): boolean {
  return status === "dropped" && note === UNDONE;
}

/** How far the plan is, as in "2/4 · now: docs". Dropped steps do not count. */
export function planProgress(plan: Plan): { done: number; total: number; now?: PlanStep } {
  const open = openSteps(plan);
  const done = plan.filter(({ status }) => status === "done").length;
  const now = open.find(({ status }) => status === "doing") ?? open.find(({ status }) => status === "todo") ?? open[0];
  return { done, total: done + open.length, now };
}

/** The plan as a model reads it, a step to a line. */
export function describePlan(plan: Plan): string {
  return plan
    .map((step) => `${step.id}. [${step.status}] ${wordings(step)}${step.note ? ` (${step.note})` : ""}`)
    .join("\n");
}

/** A step's text, with what it said before the model reworded it. */
export function wordings({ text, firstText }: PlanStep): string {
  return firstText && !sameWords(text, firstText) ? `${text} (was: ${firstText})` : text;
}

/** Whether nothing is left that the model can work on. */
export function isBlocked(plan: Plan): boolean {
  const open = openSteps(plan);
  return open.length > 0 && open.every(({ status }) => status === "blocked");
}

/** The blocked steps as steps to do, for when the user may have removed what blocked them. */
export function reopenedSteps(plan: Plan): Plan {
  return plan.flatMap((step): Plan => {
    if (step.status !== "blocked") return [];
    return [{ ...step, status: "todo", ...(step.note && { note: stepText(`was blocked: ${step.note}`) }) }];
  });
}

/** One item of a `goal_plan` call. */
export interface StepUpdate {
  id?: number;
  text?: string;
  status?: PlanStep["status"];
  note?: string;
}

/** The steps that the updates change or add. One faulty update refuses them all, so that the call can be sent again. */
export function updateSteps(plan: Plan, updates: readonly StepUpdate[]): { steps: Plan } | { problem: string } {
  let next = plan;
  for (const update of updates) {
    const step = updatedStep(next, update);
    if (typeof step === "string") return { problem: step };
    next = withSteps(next, [step]);
  }
  if (next.filter(({ task }) => !task).length > MOST_STEPS)
    return { problem: `A plan has at most ${MOST_STEPS} steps.` };
  return { steps: next.filter((step, index) => !isDeepStrictEqual(step, plan[index])) };
}

/** Returns the step, or why the update cannot be made. */
function updatedStep(plan: Plan, update: StepUpdate): PlanStep | string {
  // Models copy a step from the plan as it was shown, with its status.
  const text = stepText((update.text ?? "").replace(/^\s*\[(?:todo|doing|done|blocked|dropped)\]/, ""));
  const id = nextId(plan);
  // Models number the steps that they add, and send the whole plan again without numbers.
  const old = plan.find((step) => (update.id ? step.id === update.id : sameWords(step.text, text)));
  if (!old && update.id && (update.id !== id || !text))
    return `There is no step ${update.id}. To add one, leave out id.`;
  if (!old && !text) return "Each item needs an id, or the text of a new step.";
  if (old && isUndone(old))
    return (update.status ?? "dropped") === "dropped" ? old : `The user has undone step ${old.id}. Do not do it again.`;
  const step: PlanStep = { ...(old ?? { id, text, status: "todo", author: "model" }) };
  const status = update.status ?? step.status;
  if (step.author === "user") {
    const reworded = text && !sameWords(text, step.text);
    if (reworded) return `Step ${step.id} is the user's, and cannot be reworded. Leave out text.`;
    const mayDrop = step.task?.optional && status === "dropped";
    if (!mayDrop && (status === "dropped") !== (step.status === "dropped")) {
      return `Only the user can drop or restore step ${step.id}. If it cannot be done, mark it blocked.`;
    }
  } else if (text && text !== step.text) Object.assign(step, { text, firstText: step.firstText ?? step.text });
  const note = clip(oneLine(update.note ?? "").trim(), LONGEST_TEXT);
  if (status !== step.status) {
    if (!note && status !== "doing" && status !== "todo") return `Step ${step.id} needs a note to be ${status}.`;
    delete step.note;
  }
  return { ...step, status, ...(note && { note }) };
}

/** An item of a list that the user wrote. */
export interface ListItem {
  text: string;
  /** Whether its box is ticked already. */
  ticked: boolean;
}

/** The steps that make the user's part of the plan match the items of an objective that is new or edited. */
export function stepsForItems(plan: Plan, items: readonly ListItem[]): Plan {
  const unmatched = new Set(plan.filter(({ author, task }) => author === "user" && !task));
  const steps: PlanStep[] = [];
  let id = nextId(plan);
  for (const item of items) {
    const text = stepText(item.text);
    const kept = [...unmatched].find((step) => step.text === text && step.note !== REMOVED);
    if (kept) unmatched.delete(kept);
    else if (item.ticked)
      steps.push({ id: id++, text, status: "done", note: "ticked in the objective", author: "user" });
    else steps.push({ id: id++, text, status: "todo", author: "user" });
  }
  const removed = openSteps([...unmatched]).map((step): PlanStep => ({ ...step, status: "dropped", note: REMOVED }));
  return [...removed, ...steps];
}

export function nextId(plan: Plan): number {
  return Math.max(0, ...plan.map(({ id }) => id)) + 1;
}

export function stepText(text: string): string {
  return clip(oneLine(text).trim(), LONGEST_TEXT);
}

function sameWords(a: string, b: string): boolean {
  const words = (text: string): string => text.toLowerCase().replace(/[\s.`*]/g, "");
  return words(a) === words(b);
}
