// What happens when the model claims that the goal is complete.
import { asData, clip, withoutEscapes } from "../../../base/text/plain.ts";
import { asReason, type Goal, isLive } from "../goal.ts";
import { openSteps, type Plan } from "../plan.ts";
import { planForModel } from "../task-files/prompts.ts";
import type { GoalRuntime } from "./runtime.ts";
import { stateSentence } from "../report/status.ts";

const LONGEST_EVIDENCE = 4000;

/** Returns what the model is told. Throws if the claim could not be checked to the end. */
export async function claimCompletion(
  runtime: GoalRuntime,
  goal: Goal,
  evidence = "",
  run?: AbortSignal,
): Promise<string> {
  const refusal = refuseUnchecked(runtime, goal);
  if (refusal) return `Not complete: ${refusal}`;
  const judgement = await runtime.checkClaim(clip(withoutEscapes(evidence).trim(), LONGEST_EVIDENCE) || undefined, run);
  if (!judgement) throw new Error("Not complete: the goal was stopped or changed during the checks.");
  const { claim, feedback } = judgement;
  if (claim.outcome === "passed") return "The goal is complete. Sum up the result for the user.";
  if (claim.outcome === "unjudged") return `${feedback}`;
  if (!isLive(runtime.goal)) return `${feedback}\n${stateSentence(runtime.goal)}`;
  const next =
    claim.checks.verify?.passed === false
      ? "Do not claim again yet. First find the cause, and edit or write the files to fix it."
      : "Fix this, then call update_goal again.";
  return `${feedback}\nThe objective stands. ${next}`;
}

/** Why the claim is not even checked. */
function refuseUnchecked(runtime: GoalRuntime, goal: Goal): string | undefined {
  const { briefing } = runtime.state;
  if (briefing === "lost" || briefing === "edited") {
    const advice = "check the work against the objective as it now stands, then call update_goal again.";
    // A run that serves the goal gets the objective after this step.
    if (isLive(goal)) return advice;
    runtime.dispatch({ type: "context-read", briefing: "current" });
    return `${advice}\n${asData("objective", goal.objective)}`;
  }
  const open = runtime.plans(goal) ? openSteps(goal.plan) : [];
  if (open.length > 0) {
    const reason = asReason(`still open: ${open.map(({ id, text }) => `${id}. ${text}`).join("; ")}`);
    runtime.dispatch({ type: "claim-refused", reason });
    return describeOpenSteps(open, runtime.host.hasTool("goal_pause"));
  }
  const { spoiler } = runtime.turns.progress;
  if (spoiler) runtime.dispatch({ type: "claim-refused", reason: spoiler });
  return spoiler && `${spoiler}. Look at its result, and call update_goal by itself once everything is done.`;
}

function describeOpenSteps(open: Plan, canPause: boolean): string {
  const { blocked, toDo } = Object.groupBy(open, ({ status }) => (status === "blocked" ? "blocked" : "toDo"));
  const ask = canPause ? "call goal_pause to ask the user" : "tell the user";
  const finish =
    'Finish each. Then, in one response, call goal_plan with its id, the status "done" and a note, and update_goal.';
  return [
    blocked &&
      `Some steps are blocked. Unless you can remove the obstacle, ${ask} when nothing else is left.\n${asData("plan", planForModel(blocked))}`,
    toDo && `Some steps are still to do.\n${asData("plan", planForModel(toDo))}\n${finish}`,
  ]
    .filter(Boolean)
    .join("\n");
}
