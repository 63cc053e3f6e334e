import type { RunOwner } from "../coordinator.ts";
import { spentBudget } from "./budget.ts";
import type { Claim } from "./evidence.ts";
import { withClaims, isLive, isUnfinished, type PauseCause, type Phase } from "./goal.ts";
import { withSteps } from "./plan.ts";
import type { Step } from "./progress.ts";
import {
  type Ask,
  type Effect,
  type Event,
  type Facts,
  mustStop,
  type Run,
  type State,
  type Streaks,
} from "./state.ts";

export const BOUNDS = {
  idleRuns: 3,
  idleResponses: 8,
  waits: 10,
  handoffs: 3,
  waitSeconds: 3600,
  failedClaims: 3,
  retries: 12,
  /** The delay between retries doubles this many times. */
  doublings: 5,
  /** The request for a handoff, and one reminder. */
  asks: 2,
  /** Responses in which the model can sum up after completing. */
  closingResponses: 3,
};

const NO_STREAKS: Streaks = { idleRuns: 0, waits: 0, handoffs: 0, failedClaims: 0, retries: 0 };
const WORKING: Phase = { kind: "working" };
export const INITIAL: State = { briefing: "never", streaks: NO_STREAKS };
const STOPPED = "you stopped it";
export const STOP: Event = { type: "pause", cause: "user", reason: STOPPED };

type Outcome = State & { effect?: Effect };

export function transition(state: State, event: Event, facts: Facts): { state: State; effect?: Effect } {
  const { effect, ...next } = apply(state, event, facts);
  const { goal } = next;
  const changed = goal && goal.phase.kind !== state.goal?.phase.kind && event.type !== "restored";
  if (changed) next.goal = { ...goal, stoppedAt: isLive(goal) ? undefined : facts.now };
  return { state: next, effect };
}

function apply(state: State, event: Event, facts: Facts): Outcome {
  const { goal, run } = state;
  switch (event.type) {
    case "start":
    case "restored":
      return { ...INITIAL, goal: event.goal, run: retire(run) };
    case "clear":
      return { ...INITIAL, run: retire(run) };
    case "create":
      return withRun({ ...INITIAL, goal: event.goal, run, briefing: "current" }, { role: "serving" });
    case "resume":
      if (!goal || !isUnfinished(goal)) return state;
      return resume({ ...state, goal: { ...goal, options: event.options, baseline: event.baseline ?? goal.baseline } });
    case "steps-changed":
      return goal ? { ...state, goal: { ...goal, plan: withSteps(goal.plan, event.steps) } } : state;
    case "arrived":
      return { ...resume(state), streaks: event.streaks };
    case "hand-off": {
      const resumed = { ...resume(state), streaks: NO_STREAKS };
      const asked = resumed.goal?.phase.kind !== "working";
      return asked ? resumed : enter(resumed, { kind: "handoff", cause: "user", asked: 0 });
    }
    case "edit":
      if (!goal) return state;
      return {
        ...loseObjective(state),
        goal: { ...goal, objective: event.objective, checks: {} },
        streaks: NO_STREAKS,
      };
    case "pause":
      return { ...pause(state, event.cause, event.reason), beforeAbort: undefined };
    case "user-spoke":
      return userSpoke(state);
    case "wait":
      return wait(state, event.reason, event.seconds, facts);
    case "handoff-written":
      if (!goal || !isLive(goal)) return state;
      return switchSession({ ...state, goal: { ...goal, handoff: event.prompt } });
    case "claim-checked":
      return claimChecked(state, event.claim, facts);
    case "run-began":
      return run ? state : runBegan(keepBudget(state, facts), event.owner);
    case "request":
      return beforeRequest(run?.role === "serving" ? keepBudget(state, facts) : state, event.userWaiting);
    case "step":
      return afterStep(state, event.step, facts);
    case "settled":
      return keepBudget({ ...settle(state, event, facts), run: undefined }, facts);
    case "manual-compaction":
      return state.beforeAbort ? { ...enter(state, state.beforeAbort), beforeAbort: undefined } : state;
    case "abort-stands":
      return { ...state, beforeAbort: undefined };
    case "compacted":
      return compacted(state, event.requestFollows);
    case "context-read":
      return { ...state, briefing: event.briefing };
    case "closing":
      if (event.successor) return enter(state, { kind: "moved", to: event.successor.file });
      if (!isLive(goal) && !state.beforeAbort) return state;
      return { ...enter(state, interruption("Pi closed or reloaded the session")), beforeAbort: undefined };
    case "due":
      return run ? state : due(watchContext(keepBudget(state, facts), facts));
    case "wake":
      return goal?.phase.kind === "waiting" ? keepBudget(enter(state, goal.phase.next ?? WORKING), facts) : state;
    case "overdue": {
      const stopped = keepBudget(state, facts);
      return mustStop(stopped) ? halt(stopped) : stopped;
    }
  }
}

export function interruption(reason: string): Phase {
  return { kind: "paused", cause: "interrupted", reason };
}

function enter(state: State, phase: Phase): State {
  return state.goal ? { ...state, goal: { ...state.goal, phase } } : state;
}

function withRun(state: State, change: Partial<Run>): State {
  return state.run ? { ...state, run: { ...state.run, ...change } } : state;
}

function retire(run: Run | undefined): Run | undefined {
  return run?.role === "serving" ? { ...run, role: "retired" } : run;
}

function pause(state: State, cause: PauseCause, reason: string): State {
  return isLive(state.goal) ? enter(state, { kind: "paused", cause, reason }) : state;
}

function tally(state: State, streak: keyof Streaks): State {
  return { ...state, streaks: { ...state.streaks, [streak]: state.streaks[streak] + 1 } };
}

function keepBudget(state: State, { totals }: Facts): State {
  const spent = state.goal && spentBudget(state.goal.options.limits, totals);
  return spent ? pause(state, "budget", spent) : state;
}

function resume(state: State): State {
  const { goal } = state;
  if (!goal || (goal.phase.kind !== "paused" && goal.phase.kind !== "waiting")) return state;
  const fresh = withRun({ ...state, streaks: NO_STREAKS, beforeAbort: undefined }, { idleResponses: 0 });
  return enter(fresh, goal.handoff === undefined ? WORKING : { kind: "switching" });
}

function runBegan(state: State, owner: RunOwner): State {
  const apart = owner === "side" || owner === "escalate";
  const role = apart ? "apart" : owner === "goal" || isLive(state.goal) ? "serving" : "bystander";
  const run: Run = { owner, role, progress: false, idleResponses: 0, grace: 0, yielded: false, halted: false };
  return role === "serving" ? attend({ ...state, run }) : { ...state, run };
}

/** A message has arrived. It ends a wait, and a handoff that was written before it has to be written again. */
function attend(state: State): State {
  const kind = state.goal?.phase.kind;
  if (kind === "waiting") return enter(state, WORKING);
  return kind === "switching" ? enter(state, { kind: "handoff", cause: "user", asked: 0 }) : state;
}

function userSpoke(state: State): State {
  const role = state.run?.role;
  if (role !== "serving" && role !== "retired") return state;
  if (role === "retired" || !isLive(state.goal)) return withRun(state, { role: "bystander" });
  return attend(withRun({ ...state, streaks: NO_STREAKS }, { idleResponses: 0, yielded: false }));
}

function wait(state: State, reason: string, seconds: number, { now }: Facts): State {
  if (!isLive(state.goal)) return state;
  if (state.streaks.waits >= BOUNDS.waits) {
    return pause(state, "stalled", `no progress in ${BOUNDS.waits} waits for: ${reason}`);
  }
  const until = now + Math.min(seconds, BOUNDS.waitSeconds) * 1000;
  return enter(tally(state, "waits"), { kind: "waiting", cause: "model", reason, until });
}

function claimChecked(state: State, claim: Omit<Claim, "at" | "sessionIndex">, facts: Facts): State {
  const { goal } = state;
  if (!goal || !isUnfinished(goal)) return state;
  const claims = withClaims(goal.claims, [{ ...claim, at: facts.now, sessionIndex: goal.sessionIndex }]);
  const checked = { ...state, goal: { ...goal, checks: claim.checks, claims }, beforeAbort: undefined };
  if (claim.outcome === "passed") {
    const grace = spentBudget(goal.options.limits, facts.totals) ? 0 : BOUNDS.closingResponses;
    return withRun(enter(checked, { kind: "complete" }), { grace });
  }
  const failed = tally(checked, "failedClaims");
  if (failed.streaks.failedClaims < BOUNDS.failedClaims) return failed;
  return pause(failed, "stalled", `the checks failed ${BOUNDS.failedClaims} times with no progress in between`);
}

function beforeRequest(state: State, userWaiting: boolean): Outcome {
  const { run } = state;
  if (!run || !mustStop(state)) return state;
  if (run.grace > 0) return withRun(state, { grace: run.grace - 1 });
  // Only once: a queued follow-up is not delivered until the model stops calling tools.
  if (userWaiting && !run.yielded) return withRun(state, { yielded: true });
  return halt(state);
}

function afterStep(before: State, { progress, calledTools, recap }: Step, facts: Facts): Outcome {
  const { run } = before;
  if (!run || run.role === "apart") return before;
  let state = dropStaleHandoff(before);
  if (run.role !== "serving") return state;

  const idleResponses = progress ? 0 : run.idleResponses + (recap ? 0 : 1);
  state = { ...state, streaks: progress ? NO_STREAKS : { ...state.streaks, retries: 0 } };
  state = keepBudget(withRun(state, { idleResponses, progress: run.progress || progress }), facts);
  if (state.goal?.phase.kind === "working" && idleResponses >= BOUNDS.idleResponses) {
    return pause(state, "stalled", `no progress in ${BOUNDS.idleResponses} responses in a row`);
  }
  const justFilled = state.goal?.phase.kind === "working";
  state = watchContext(state, facts);
  // With no room left to write a handoff, Pi's compaction gets its chance first.
  if (!calledTools || (justFilled && facts.context === "cramped")) return state;
  const { ask, ...next } = askForHandoff(state);
  const { briefing } = next;
  if (mustStop(next) || (!ask && briefing === "current")) return next;
  return { ...next, briefing: "current", effect: { type: "tell", briefing, ask } };
}

/** A handoff that waits for a resume no longer describes the session once the model has done more in it. */
function dropStaleHandoff(state: State): State {
  const { goal, run } = state;
  if (goal?.handoff === undefined || goal.phase.kind === "switching") return state;
  return isLive(goal) || run?.role === "bystander" ? { ...state, goal: { ...goal, handoff: undefined } } : state;
}

function watchContext(state: State, { context }: Facts): State {
  if (state.goal?.phase.kind !== "working" || context === "roomy") return state;
  return enter(state, { kind: "handoff", cause: "context", asked: 0 });
}

function askForHandoff(state: State): State & { ask?: Ask } {
  const phase = state.goal?.phase;
  if (phase?.kind !== "handoff") return state;
  if (phase.asked >= BOUNDS.asks) return switchSession(state);
  return { ...enter(state, { ...phase, asked: phase.asked + 1 }), ask: phase.asked === 0 ? "request" : "reminder" };
}

/** An objective that fills a new context by itself would otherwise be handed on for ever. */
function switchSession(state: State): State {
  if (state.streaks.handoffs < BOUNDS.handoffs) return enter(tally(state, "handoffs"), { kind: "switching" });
  return pause(state, "stalled", `no progress in ${BOUNDS.handoffs} sessions in a row`);
}

function due(state: State): Outcome {
  const { ask, ...next } = askForHandoff(state);
  if (!ask && next.goal?.phase.kind !== "working") return next;
  return { ...next, briefing: "current", effect: { type: "open", briefing: next.briefing, ask } };
}

function loseObjective(state: State): State {
  return state.briefing === "current" ? { ...state, briefing: "lost" } : state;
}

function compacted(before: State, requestFollows: boolean): Outcome {
  const phase = before.goal?.phase;
  const needless = phase?.kind === "handoff" && phase.cause === "context" && phase.asked === 0;
  const state = loseObjective(needless ? enter(before, WORKING) : before);
  // Pi also compacts on its way into a run.
  const serving = state.run ? state.run.role === "serving" && !mustStop(state) : isLive(state.goal);
  if (!requestFollows || !serving || state.briefing !== "lost") return state;
  return { ...state, briefing: "current", effect: { type: "steer" } };
}

function halt(state: State): Outcome {
  return { ...withRun(state, { halted: true }), effect: { type: "halt" } };
}

function settle(state: State, end: Extract<Event, { type: "settled" }>, facts: Facts): State {
  const { goal, run } = state;
  if (!goal || !isLive(goal) || run?.role === "apart") return state;
  const outcome = run?.halted ? "completed" : end.outcome;
  if (outcome === "aborted") return { ...pause(state, "user", STOPPED), beforeAbort: goal.phase };
  if (outcome !== "completed") {
    if (end.fault === "overflow" && goal.phase.kind === "handoff") return switchSession(state);
    return end.fault === "transient" && goal.options.retry
      ? retry(state, end.error, facts)
      : pause(state, "error", end.error);
  }
  // Waits and requests for a handoff have bounds of their own.
  const bounded = goal.phase.kind === "waiting" || (goal.phase.kind === "handoff" && goal.phase.asked > 0);
  return bounded ? state : countRun(state);
}

function countRun(state: State): State {
  const { run } = state;
  if (run?.owner !== "goal" || run.role !== "serving" || run.progress) return state;
  const idle = tally(state, "idleRuns");
  if (idle.streaks.idleRuns < BOUNDS.idleRuns) return idle;
  return pause(idle, "stalled", `no progress in ${BOUNDS.idleRuns} runs in a row`);
}

function retry(state: State, error: string, { now, retryDelayMs }: Facts): State {
  const { retries } = state.streaks;
  if (retries >= BOUNDS.retries) return pause(state, "error", `still failing after ${retries} retries: ${error}`);
  const until = now + retryDelay(retryDelayMs, retries);
  const phase = state.goal?.phase;
  // The request that failed may have been the one that asked for the handoff.
  const next = phase?.kind === "handoff" ? { ...phase, asked: Math.max(0, phase.asked - 1) } : undefined;
  const reason = `retry ${retries + 1} of ${BOUNDS.retries} after ${error}`;
  return enter(tally(state, "retries"), { kind: "waiting", cause: "retry", reason, until, next });
}

export function retryDelay(firstMs: number, retries: number): number {
  return firstMs * 2 ** Math.min(retries, BOUNDS.doublings);
}
