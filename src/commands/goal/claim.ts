// What happens when the model claims that the goal is complete.
import { setTimeout as sleep } from "node:timers/promises";
import { spentBudget } from "../../engine/goal/budget.ts";
import type { CheckRun, Judgement } from "../../engine/goal/proof.ts";
import { asReason, type Goal, isLive } from "../../engine/goal/goal.ts";
import { BOUNDS, retryDelay } from "../../engine/goal/machine.ts";
import { stateSentence } from "../../engine/goal/status.ts";
import { asData } from "../../text/plain.ts";
import type { Driver } from "./driver.ts";

/** Returns what the model is told. Throws if the claim could not be checked to the end. */
export async function checkClaim(driver: Driver, goal: Goal, run?: AbortSignal): Promise<string> {
  if (driver.state.briefing === "lost") {
    const advice = "Not complete: check the work against the objective as it now stands, then call update_goal again.";
    // A run that serves the goal gets the objective after this step.
    if (isLive(goal)) return advice;
    driver.dispatch({ type: "context-read", briefing: "current" });
    return `${advice}\n${asData("objective", goal.objective)}`;
  }
  const { claim, feedback } = await judge(driver, goal, run);
  const reason = claim.outcome === "unjudged" && asReason(`the audit gave no verdict. ${claim.reason}`);
  if (reason) driver.dispatch({ type: "pause", cause: "error", reason });
  driver.dispatch({ type: "claim-checked", claim });
  if (reason) return `Not complete: ${reason}`;
  if (claim.outcome === "passed") return "The goal is complete. Sum up the result for the user.";
  const next = isLive(driver.goal)
    ? "The objective stands. Fix this, then call update_goal again."
    : stateSentence(driver.goal);
  return `${feedback}\n${next}`;
}

/** Runs the checks. They end, and count for nothing, when the run is aborted or the goal is changed under them. */
async function judge(driver: Driver, goal: Goal, run?: AbortSignal): Promise<Judgement> {
  const { closed } = driver.suite.session;
  const outdated = new AbortController();
  const signal = AbortSignal.any([closed, outdated.signal, ...(run ? [run] : [])]);
  const unsubscribe = driver.status.subscribe(() => {
    const now = driver.goal;
    const sameChecks = now?.options.verify === goal.options.verify && now?.options.oracle === goal.options.oracle;
    const halted = isLive(goal) && !isLive(now);
    if (now?.id !== goal.id || now.objective !== goal.objective || !sameChecks || halted) outdated.abort();
  });
  try {
    const judgement = await driver.proof.check(goal, createChecker(driver, signal));
    if (signal.aborted) throw new Error("Not complete: the goal was stopped or changed during the checks.");
    return judgement;
  } finally {
    unsubscribe();
    if (!closed.aborted) driver.showErrand(undefined);
  }
}

function createChecker(driver: Driver, signal: AbortSignal): CheckRun {
  let failures = 0;
  /** An audit takes no turn, and the scheduler watches the time. */
  const keepBudget = (): void => {
    const limits = driver.goal?.options.limits;
    const spent = limits && !signal.aborted && spentBudget({ ...limits, turns: 0, ms: 0 }, driver.totals());
    if (spent) driver.dispatch({ type: "pause", cause: "budget", reason: spent });
  };
  return {
    signal,
    beforeRequest: keepBudget,
    onStage: (stage) => signal.aborted || driver.showErrand(stage),
    async awaitRetry({ transient }) {
      if (!transient || !driver.goal?.options.retry || ++failures > BOUNDS.retries || signal.aborted) return false;
      driver.showErrand("audit-retry");
      const delay = retryDelay(driver.settings.retryDelaySeconds * 1000, failures - 1);
      return sleep(delay, true, { signal }).catch(() => false);
    },
  };
}
