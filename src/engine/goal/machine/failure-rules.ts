// The machine's rules for a failed request: wait, go on with another model, or pause.
import { type Goal, isLive, type Phase } from "../goal.ts";
import { switchSession } from "./handoff-rules.ts";
import { type Failure, nextRetry, type Outage, withFailure } from "./retry.ts";
import { wake } from "./schedule.ts";
import { enter, type Change, pause, timeLeft, withGoal } from "./state-changes.ts";
import type { Facts, State } from "./state.ts";

/** Stalled requests in a row that are asked for again even without `--retry`. */
const STALLS = 2;
/** A stated wait below this costs less than the cache that a change of model loses. It is trusted this often in a row. */
const SHORT_WAIT = { ms: 5 * 60_000, times: 3 };
/** How long a model is left alone after a passing failure whose end is not stated. */
const REST_MS = 15 * 60_000;
const KEPT_MODEL_CHANGES = 20;

export function failed(before: State, failure: Failure, facts: Facts): Change {
  const { goal } = before;
  if (!goal || !isLive(goal)) return before;
  if (failure.kind === "overflow") {
    // Pi has tried to compact by now, and a new session needs no request that fits.
    const movesOn =
      goal.phase.kind === "handoff" || (goal.phase.kind === "working" && (goal.options.retry || goal.fallback));
    return movesOn ? switchSession(before) : pause(before, "error", failure.description);
  }
  const outage = withFailure(before.outage, facts.now);
  const state = { ...before, outage };
  return fallBack(state, goal, failure, outage, facts) ?? waitOrPause(state, goal, failure, outage, facts);
}

/** A new session has no cache to lose, so the user's model comes back if its limit has ended. */
export function returnToOwnModel(state: State, { now }: Facts): Change {
  const { own, failed: failures = [] } = state.goal?.fallback ?? {};
  const until = failures.find(({ model }) => model === own?.model)?.until;
  if (!own || until === undefined || until > now) return state;
  return changeModel(withGoal(state, { fallback: undefined }), own, "its limit has ended", now);
}

/** Gives the user's model back once the goal has stopped or gone, and its run is over. */
export function giveModelBack(before: State, state: State): State {
  const { goal, run, beforeAbort } = state;
  const owed = state.owedModel ?? (goal?.id === before.goal?.id ? undefined : before.goal?.fallback?.own);
  if (!goal?.fallback || isLive(goal) || goal.phase.kind === "moved" || beforeAbort || run)
    return owed ? { ...state, owedModel: owed } : state;
  return withGoal({ ...state, owedModel: goal.fallback.own }, { fallback: undefined });
}

/** The user's pick is their own model from now on, and has no limit to wait out. */
export function modelPicked(before: State): State {
  const state = withGoal({ ...before, owedModel: undefined, outage: undefined }, { fallback: undefined });
  const phase = state.goal?.phase;
  return phase?.kind === "waiting" && phase.cause === "retry" ? wake(state) : state;
}

function waitOrPause(state: State, goal: Goal, failure: Failure, outage: Outage, facts: Facts): State {
  if (failure.kind === "permanent") return pause(state, "error", failure.description);
  if (!goal.options.retry && !(failure.kind === "stalled" && outage.failures <= STALLS)) {
    return pause(state, "error", `${failure.description} With --retry, the goal would wait and go on.`);
  }
  const retry = nextRetry(failure.until, outage, { ...facts, timeLeftMs: timeLeft(goal, facts) });
  if ("refusal" in retry) return pause(state, "error", `${retry.refusal}. ${failure.description}`);
  const next = phaseToRetry(goal.phase);
  return enter(state, { kind: "waiting", cause: "retry", reason: failure.cause, until: retry.at, next });
}

/** Changes to the model that can answer soonest, unless that is the present one. */
function fallBack(before: State, goal: Goal, failure: Failure, outage: Outage, facts: Facts): Change | undefined {
  const { now, model: present } = facts;
  const { fallback: others = [], retry } = goal.options;
  if (!present || failure.local || others.length === 0) return undefined;
  const isShort = failure.until !== undefined && failure.until - now < SHORT_WAIT.ms;
  if (retry && isShort && outage.failures <= SHORT_WAIT.times) return undefined;

  const own = goal.fallback?.own ?? present;
  const until = failure.kind === "permanent" ? undefined : (failure.until ?? now + REST_MS);
  const failures = [
    ...(goal.fallback?.failed ?? []).filter(({ model }) => model !== present.model),
    { model: present.model, until },
  ];
  const readyAt = (name: string): number => {
    const found = failures.find(({ model }) => model === name);
    return found ? Math.max(now, found.until ?? Infinity) : now;
  };
  const next = [...others, own.model].reduce(
    (best, name) => (readyAt(name) < readyAt(best) ? name : best),
    present.model,
  );
  const noted = withGoal(before, { fallback: { own, failed: failures } });
  if (next === present.model) return waitOrPause(goal.fallback ? noted : before, goal, failure, outage, facts);

  // Once every model has had its turn, the changes are bounded as retries are.
  const atOnce = readyAt(next) === now && outage.failures <= others.length + SHORT_WAIT.times;
  const state = atOnce
    ? enter(noted, phaseToRetry(goal.phase) ?? { kind: "working" })
    : waitOrPause(noted, goal, { ...failure, kind: "passing", until: readyAt(next) }, outage, facts);
  return isLive(state.goal)
    ? changeModel(state, { ...own, model: next }, `${present.model} failed (${failure.cause})`, now)
    : state;
}

function changeModel(state: State, to: NonNullable<Facts["model"]>, why: string, at: number): Change {
  const modelChanges = [...(state.goal?.modelChanges ?? []), { at, to: to.model, why }].slice(-KEPT_MODEL_CHANGES);
  return { ...withGoal(state, { modelChanges }), effect: { type: "select-model", to, why } };
}

function phaseToRetry(phase: Phase): Phase | undefined {
  // The request that failed may have been the one that asked for the handoff.
  if (phase.kind === "handoff") return { ...phase, asked: Math.max(0, phase.asked - 1) };
  return phase.kind === "compacting" || phase.kind === "switching" ? phase : undefined;
}
