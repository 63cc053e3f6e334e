// The small changes of state that the machine's rules are made of.
import { spentBudget } from "../budget.ts";
import { type Goal, isLive, type PauseCause, type Phase } from "../goal.ts";
import type { Totals } from "../schema.ts";
import type { Effect, Facts, Run, State, Streaks } from "./state.ts";

export type Change = State & { effect?: Effect };

export const WORKING: Phase = { kind: "working" };
export const NO_STREAKS: Streaks = {
  idleResponses: 0,
  idleRuns: 0,
  waits: 0,
  handoffs: 0,
  failedClaims: 0,
  rejectedAudits: 0,
};

export function withGoal(state: State, change: Partial<Goal>): State {
  return state.goal ? { ...state, goal: { ...state.goal, ...change } } : state;
}

export function withRun(state: State, change: Partial<Run>): State {
  return state.run ? { ...state, run: { ...state.run, ...change } } : state;
}

export function withStreaks(state: State, change: Partial<Streaks>): State {
  return { ...state, streaks: { ...state.streaks, ...change } };
}

export function tally(state: State, streak: Exclude<keyof Streaks, "warnedAt">): State {
  return withStreaks(state, { [streak]: state.streaks[streak] + 1 });
}

export function enter(state: State, phase: Phase): State {
  return withGoal(state, { phase });
}

export function pause(state: State, cause: PauseCause, reason: string): State {
  return isLive(state.goal) ? enter(state, { kind: "paused", cause, reason }) : state;
}

/** Why the goal can spend no more. */
export function budgetStop(
  limits: Totals,
  { totals, dailyCap }: Pick<Facts, "totals" | "dailyCap">,
): string | undefined {
  return spentBudget(limits, totals) ?? dailyCap;
}

export function keepBudget(state: State, facts: Facts): State {
  const spent = state.goal && budgetStop(state.goal.options.limits, facts);
  return spent ? pause(state, "budget", spent) : state;
}

/** What `--max-time` leaves. */
export function timeLeft({ options: { limits } }: Goal, { totals }: Pick<Facts, "totals">): number {
  return limits.ms > 0 ? limits.ms - totals.ms : Infinity;
}
