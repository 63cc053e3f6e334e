// The machine's rules for a model that gets nowhere: it is told so once, or advised, and then the goal pauses.
import { asBlock } from "../goal.ts";
import { isBlocked, openSteps } from "../plan.ts";
import { enter, NO_STREAKS, pause, tally, withGoal, withStreaks, WORKING } from "./state-changes.ts";
import { describeSlip } from "../progress/slips.ts";
import type { State } from "./state.ts";

const IDLE_BOUNDS = {
  responsesBeforeNote: 5,
  responsesAfterNote: 3,
  /** The last of them follows the note. */
  runs: 3,
  failedClaims: 3,
  rejectedAudits: 5,
};

/** Forgets the streaks, and a note about them that has not gone out. */
export function freshStart(state: State, rejectedAudits = 0): State {
  const notices = state.notices.filter((notice) => notice.kind !== "stuck" || notice.advice);
  return { ...state, streaks: { ...NO_STREAKS, rejectedAudits }, notices };
}

/** Waits and handoffs have bounds of their own. */
export function forgetIdleResponses(state: State): State {
  return withStreaks(state, { idleResponses: 0, warnedAt: undefined });
}

export function afterIdleResponse(before: State): State {
  const state = tally(before, "idleResponses");
  const { idleResponses, warnedAt } = state.streaks;
  if (warnedAt === undefined) return idleResponses >= IDLE_BOUNDS.responsesBeforeNote ? warn(state) : state;
  if (idleResponses - warnedAt < IDLE_BOUNDS.responsesAfterNote) return state;
  return giveUp(state, `no progress in ${idleResponses} responses in a row`);
}

export function afterIdleRun(before: State): State {
  if (before.notices.some(({ kind }) => kind === "stuck")) return before;
  const state = tally(before, "idleRuns");
  const { idleRuns, warnedAt } = state.streaks;
  if (idleRuns >= IDLE_BOUNDS.runs) return giveUp(state, `no progress in ${idleRuns} runs in a row`);
  return idleRuns === IDLE_BOUNDS.runs - 1 && warnedAt === undefined ? warn(state) : state;
}

export function afterRejectedClaim(before: State, byAuditor: boolean): State {
  const state = tally(byAuditor ? tally(before, "rejectedAudits") : before, "failedClaims");
  const { failedClaims, rejectedAudits } = state.streaks;
  if (rejectedAudits >= IDLE_BOUNDS.rejectedAudits) {
    return pause(state, "stalled", `the auditor rejected ${rejectedAudits} claims of completion`);
  }
  if (failedClaims < IDLE_BOUNDS.failedClaims) return state;
  return giveUp(state, `the checks failed ${failedClaims} times with no progress in between`);
}

/** An oracle that gave no advice still leaves the model its note. */
export function advised(state: State, advice: string | undefined): State {
  return state.goal?.phase.kind === "consulting" ? tellStuck(enter(state, WORKING), advice) : state;
}

export function pauseIfBlocked(state: State): State {
  const plan = state.goal?.plan ?? [];
  if (!isBlocked(plan)) return state;
  const steps = openSteps(plan).map(({ id, text, note }) => `step ${id}: ${note ?? text}`);
  return pause(state, "blocked", asBlock(steps.join("; ")));
}

function warn(state: State): State {
  return state.goal?.phase.kind === "working" ? (consult(state) ?? tellStuck(state)) : state;
}

function giveUp(before: State, reason: string): State {
  const state = pauseIfBlocked(before);
  return consult(state) ?? pause(state, "stalled", state.slip ? describeSlip(state.slip) : reason);
}

function consult(state: State): State | undefined {
  const { goal } = state;
  if (goal?.phase.kind !== "working" || goal.consulted >= (goal.options.consult?.times ?? 0)) return undefined;
  return withGoal(state, { phase: { kind: "consulting" }, consulted: goal.consulted + 1 });
}

function tellStuck(state: State, advice?: string): State {
  const noted: State = { ...state, notices: [...state.notices, { kind: "stuck", advice }] };
  return withStreaks(noted, { warnedAt: state.streaks.idleResponses });
}
