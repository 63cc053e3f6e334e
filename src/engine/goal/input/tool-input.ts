import { isObject } from "../../../base/json.ts";

/** What models write for a status, after the to-do tools of other agents. A step to do needs no status. */
const STATUS_WORDS = new Map([
  ["todo", undefined],
  ["pending", undefined],
  ["", undefined],
  ["in_progress", "doing"],
  ["in progress", "doing"],
  ["complete", "done"],
  ["completed", "done"],
]);

/** Reads an `update_goal` call before Pi validates it. Pi's own error would only urge a blocked model to complete. */
export function tidyClaimInput(input: unknown, canPause: boolean): unknown {
  if (!isObject(input) || typeof input.status !== "string") return input;
  const given = input.evidence ?? "";
  const evidence = typeof given === "string" ? given : JSON.stringify(given);
  if (/^\s*(?:completed?|done)\s*$/i.test(input.status)) return { ...input, status: "complete", evidence };
  const otherwise = canPause ? "If you are blocked or must wait, call goal_pause." : "If you are blocked, say why.";
  throw new Error(`Nothing was changed. update_goal is only for a goal that is complete. ${otherwise}`);
}

/** Brings a `goal_plan` call whose meaning is plain into the declared form, before Pi validates it. */
export function tidyPlanInput(input: unknown): unknown {
  if (!isObject(input)) return input;
  const given = "steps" in input || Object.keys(input).length === 0 ? input.steps : input;
  const steps = isObject(given) ? [given] : given;
  return Array.isArray(steps) ? { steps: steps.map(tidyStep) } : input;
}

function tidyStep(step: unknown): unknown {
  if (typeof step === "string") return { text: step };
  if (!isObject(step)) return step;
  const word = typeof step.status === "string" ? step.status.trim().toLowerCase() : undefined;
  const status = word === undefined ? step.status : STATUS_WORDS.has(word) ? STATUS_WORDS.get(word) : word;
  return Object.fromEntries(
    Object.entries({ ...step, status }).filter(([, value]) => value !== undefined && value !== null),
  );
}
