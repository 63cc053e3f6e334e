// What models are told of a task file.
import { asData, clip } from "../../../base/text/plain.ts";
import type { Goal } from "../goal.ts";
import { describePlan, openSteps, type Plan, type PlanStep } from "../plan.ts";

/** How many of the next steps the model gets with their details, and how many in all. */
const NEXT = { inFull: 5, listed: 20 };

export const TASK_RULES =
  "The steps come from the user's task file, which is ticked for you as they are done. Do not edit it: a tick, a deletion or a rewording there finishes nothing. You get each step's details as you near it. You may drop an optional step, with a note.";

/** The plan as the working model reads it. Of a task file's steps it holds only the next, so its size has a bound. */
export function planForModel(plan: Plan): string {
  if (!plan.some(({ task }) => task)) return describePlan(plan);
  const open = inTurn(plan);
  const unlisted = open.slice(NEXT.listed).filter(({ task }) => task).length;
  return [
    plan.length > open.length && `[${plan.length - open.length} of ${plan.length} steps are done or dropped.]`,
    inFull(open.slice(0, NEXT.inFull)),
    describePlan(open.slice(NEXT.inFull, NEXT.listed)),
    describePlan(open.slice(NEXT.listed).filter(({ task }) => !task)),
    unlisted > 0 && `[${unlisted} more steps follow. You get them as you advance.]`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** What the model is told after a change to the plan: what is next, and in full the steps that have only now come near. */
export function tasksAhead(before: Plan, after: Plan): string {
  const nearIn = (plan: Plan): Plan => inTurn(plan).slice(0, NEXT.inFull);
  const [known, near] = [nearIn(before), nearIn(after)];
  const fresh = near.filter(({ id }) => !known.some((step) => step.id === id));
  const next = `Noted. ${openSteps(after).length} open, and next: ${near.map(({ id }) => id).join(", ")}.`;
  return fresh.length > 0 ? `${next}\n${asData("plan", inFull(fresh))}` : next;
}

/** The user's tasks as they were before the model could edit them. */
export function tasksForAudit({ taskFile, namedFiles = [], plan }: Goal): string {
  const files = namedFiles.map(({ path, text }) => `File: ${path}\n${text}`);
  if (taskFile) files.unshift(`File: ${taskFile.path}\n${inFull(plan.filter(({ task }) => task))}`);
  return files.join("\n\n");
}

/** The open steps: first what is under way, and last what is blocked. */
function inTurn(plan: Plan): Plan {
  const rank = ({ status }: PlanStep): number => ["doing", "todo", "blocked"].indexOf(status);
  return openSteps(plan).toSorted((a, b) => rank(a) - rank(b));
}

function inFull(steps: Plan): string {
  return steps
    .flatMap((step, index) => {
      const { heading = "", details = "", optional } = step.task ?? {};
      const under = heading !== steps[index - 1]?.task?.heading && heading && `Under: ${clip(heading, 500)}`;
      const notes = [under, optional && "Optional.", details].filter(Boolean).join("\n");
      return [describePlan([step]), ...(notes ? [notes.replace(/^/gm, "   ")] : [])];
    })
    .join("\n");
}
