export const STEP_STATUSES = ["todo", "doing", "done", "blocked", "dropped"] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

export interface PlanStep {
  /** From 1, in the order in which the steps were added. */
  id: number;
  text: string;
  status: StepStatus;
  /** The model's word on how the step ended, or on what blocks it. */
  note?: string;
  /** The model cannot reword or drop a step of the user's. */
  author: "user" | "model";
}

export type Plan = readonly PlanStep[];

/** Puts each changed step in the place of the one with its id, or at the end. */
export function withSteps(plan: Plan, changed: Plan): Plan {
  return [...new Map([...plan, ...changed].map((step) => [step.id, step])).values()];
}

/** The steps that are neither done nor dropped. */
export function openSteps(plan: Plan): Plan {
  return plan.filter(({ status }) => status !== "done" && status !== "dropped");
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
  return plan.map(({ id, status, text, note }) => `${id}. [${status}] ${text}${note ? ` (${note})` : ""}`).join("\n");
}
