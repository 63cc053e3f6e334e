import { isDeepStrictEqual } from "node:util";
import { duration } from "../../../base/text/format.ts";
import { clip } from "../../../base/text/plain.ts";
import { isNearlySpent } from "../budget.ts";
import { describeChecks } from "../checks/check-list.ts";
import type { Judgement } from "../checks/proof.ts";
import { failed, giveModelBack, modelPicked, returnToOwnModel } from "./failure-rules.ts";
import {
  accepted,
  asReason,
  type Goal,
  interruption,
  isLive,
  isUnfinished,
  questionOf,
  standingPhase,
  withClaims,
} from "../goal.ts";
import { askForHandoff, dropStaleHandoff, keepRemark, switchSession, watchContext } from "./handoff-rules.ts";
import { type Plan, reopenedSteps, withSteps } from "../plan.ts";
import type { Failure } from "./retry.ts";
import { COMPACTION_MS, halt, scheduleFor, SILENCE_MS, tick, wake } from "./schedule.ts";
import {
  budgetStop,
  enter,
  keepBudget,
  NO_STREAKS,
  type Change,
  pause,
  tally,
  withGoal,
  withRun,
  WORKING,
} from "./state-changes.ts";
import {
  type Ask,
  type ClaimResult,
  type Effect,
  type Event,
  type Facts,
  mustStop,
  type Origin,
  type Run,
  type ObservedTurn,
  type State,
} from "./state.ts";
import {
  advised,
  afterIdleResponse,
  afterIdleRun,
  afterRejectedClaim,
  forgetIdleResponses,
  freshStart,
  pauseIfBlocked,
} from "./stuck.ts";
import { NO_WORDS, quote, withQuotes } from "../user-words.ts";

export const BOUNDS = {
  waits: 10,
  waitSeconds: 3600,
  /** Responses in which the model can sum up after completing. */
  closingResponses: 3,
};

const LONGEST_CLOSING_MESSAGE = 12_000;

export const INITIAL: State = { briefing: "never", notices: [], streaks: NO_STREAKS };
const STOPPED = "you stopped it";
export const STOP: Event = { type: "pause", cause: "user", reason: STOPPED };
const STALLED: Failure = {
  kind: "stalled",
  cause: "stalled response",
  description: `The provider's response brought nothing for ${duration(SILENCE_MS)}.`,
};
const STALLED_COMPACTION: Failure = {
  kind: "stalled",
  local: true,
  cause: "stalled compaction",
  description: `Pi's compaction had not ended after ${duration(COMPACTION_MS)}.`,
};

export function transition(before: State, event: Event, facts: Facts): { state: State; effects: Effect[] } {
  const { effect, ...next } = applyBesideCheck(before, event, facts);
  const noted = event.type === "restored" ? next : notePhaseChange(before, next, facts);
  const state = facts.ownsGoal ? giveModelBack(before, noted) : noted;
  const owed = !state.run && state.owedModel;
  const effects: Effect[] = [
    ...(owed ? [{ type: "select-model" as const, to: owed }] : []),
    ...scheduleFor(before, state, facts),
  ];
  return { state: owed ? { ...state, owedModel: undefined } : state, effects: effect ? [...effects, effect] : effects };
}

/** Events act on the phase that a check interrupts. The check goes on unless they change what it is about. */
function applyBesideCheck(state: State, event: Event, facts: Facts): Change {
  const { goal } = state;
  if (goal?.phase.kind !== "checking") return apply(state, event, facts);
  if (event.type === "claim") return state;
  if (event.type === "check-stage") return enter(state, { ...goal.phase, stage: event.stage });
  const interrupted = enter(state, goal.phase.from);
  if (event.type === "claim-checked")
    return event.judgement ? claimChecked(interrupted, event.judgement, facts) : interrupted;
  const next = apply(interrupted, event, facts);
  const subject = (of: Goal): unknown => [of.id, of.objective, describeChecks(of).map(({ subjects }) => subjects)];
  if (!next.goal || !next.run || !isDeepStrictEqual(subject(goal), subject(next.goal))) return next;
  const stopped = isLive(goal) ? !isLive(next.goal) : event.type === "closing";
  return stopped ? next : enter(next, { ...goal.phase, from: next.goal.phase });
}

function notePhaseChange(before: State, state: State, { now, canAsk }: Facts): State {
  const phase = state.goal && standingPhase(state.goal);
  if (!phase || phase.kind === (before.goal && standingPhase(before.goal).kind)) return state;
  const awaitsAnswer = canAsk && questionOf(phase) !== undefined;
  return withGoal({ ...state, awaitsAnswer }, { stoppedAt: isLive(state.goal) ? undefined : now });
}

function apply(state: State, event: Event, facts: Facts): Change {
  const { goal, run } = state;
  switch (event.type) {
    case "start":
      return { ...drop(state), goal: event.goal, lacksExchange: true };
    case "clear":
      return drop(state);
    case "accepted":
      return goal ? { ...state, goal: accepted(goal) } : state;
    case "restored":
      // The user may have changed a step since the model last saw the plan.
      return {
        ...INITIAL,
        goal: event.goal,
        run: retire(run),
        notices: event.goal?.plan.length ? [{ kind: "plan" }] : [],
        nearLimit: event.goal && isNearlySpent(event.goal.options.limits, facts.totals),
      };
    case "create":
      return withRun(
        { ...INITIAL, goal: event.goal, run, briefing: "current", lacksExchange: true },
        { role: "serving" },
      );
    case "resume": {
      if (!goal || !isUnfinished(goal)) return state;
      const told = isDeepStrictEqual(goal.options.limits, event.options.limits) ? state : withNotice(state, "budget");
      return resume(withGoal(told, { options: event.options, baseline: event.baseline ?? goal.baseline }));
    }
    case "arrived":
      return returnToOwnModel({ ...resume(state), streaks: event.streaks }, facts);
    case "model-picked":
      return modelPicked(state);
    case "model-selected":
      // Pi would compact a context that the new model cannot even read.
      return facts.context === "cramped" && ["working", "handoff"].includes(goal?.phase.kind ?? "")
        ? switchSession(state)
        : state;
    case "hand-off": {
      const resumed = freshStart(resume(state));
      const kind = resumed.goal?.phase.kind;
      if (kind !== "working" && kind !== "consulting") return resumed;
      return enter(resumed, { kind: "handoff", cause: "user", asked: 0 });
    }
    case "edit":
      return edit(state, event.objective, event.steps ?? []);
    case "steps-changed":
      return changeStepsAndTell(state, event.steps);
    case "task-file-read":
      return withGoal(state, { taskFile: event.taskFile });
    case "undone":
      return changeStepsAndTell(withGoal(state, { undone: event.undone }), event.steps);
    case "planned":
      return pauseIfBlocked(changeSteps(state, event.steps));
    case "pause":
      return { ...pause(state, event.cause, event.reason), beforeAbort: undefined };
    case "user-spoke":
      return userSpoke(state, event.text, facts);
    case "answer-declined":
      return { ...state, awaitsAnswer: false };
    case "wait":
      return wait(state, event.reason, event.seconds, facts);
    case "handoff-written":
      return isLive(goal) ? switchSession(withGoal(state, { handoff: event.prompt })) : state;
    case "claim":
      return goal && run && isUnfinished(goal)
        ? enter(state, { kind: "checking", from: goal.phase, evidence: event.evidence })
        : state;
    case "claim-refused":
      return recordClaim(state, { outcome: "rejected", reason: event.reason, checks: {} }, facts);
    case "claim-reviewed":
      if (goal?.phase.kind !== "complete") return state;
      return withGoal(state, { claims: withClaims(goal.claims, [event.claim]) });
    case "check-stage":
    case "claim-checked":
    case "hold-changed":
      return state;
    case "advised":
      return keepBudget(advised(state, event.advice), facts);
    case "run-began":
      return run ? state : runBegan(keepBudget(state, facts), event.origin);
    case "request":
      return beforeRequest(run?.role === "serving" ? keepBudget(state, facts) : state, event.userWaiting);
    case "turn":
      return afterTurn(state, event.turn, facts);
    case "settled":
      return keepBudget({ ...settle(state, event, facts), run: undefined }, facts);
    case "manual-compaction":
      return state.beforeAbort ? { ...enter(state, state.beforeAbort), beforeAbort: undefined } : state;
    case "compaction-stalled":
      return halt(failed(state, STALLED_COMPACTION, facts), "stopped");
    case "abort-stands":
      return { ...state, beforeAbort: undefined };
    case "compacted":
      return compacted(state, event.requestFollows);
    case "context-read":
      return { ...state, briefing: event.briefing };
    case "exchange-read": {
      const quotes = event.quotes.filter(({ text }) => !goal?.words.quotes.some((known) => known.text === text));
      return withGoal({ ...state, lacksExchange: false }, { words: withQuotes(goal?.words ?? NO_WORDS, quotes) });
    }
    case "handoff-waits":
      return goal?.phase.kind === "switching" ? enter(state, { kind: "switching", waitsFor: event.what }) : state;
    case "handoff-refused":
      return goal?.phase.kind === "switching" ? enter(state, { kind: "compacting", reason: event.reason }) : state;
    case "compaction-ended":
      return compactionEnded(state, event.error, facts);
    case "closing":
      if (event.successor) return enter(state, { kind: "moved", to: event.successor.file });
      if (!isLive(goal) && !state.beforeAbort) return state;
      return { ...enter(state, interruption(event.reason)), beforeAbort: undefined };
    case "due":
      return run ? state : due(watchContext(watchBudget(state, facts), facts));
    case "tick":
      return tick(state, facts);
    case "wake":
      return keepBudget(wake(state), facts);
  }
}

function drop({ goal, run, briefing }: State): Change {
  const known = isUnfinished(goal) && briefing !== "never";
  return { ...INITIAL, run: retire(run), effect: known ? { type: "revoke", why: "cleared" } : undefined };
}

function retire(run: Run | undefined): Run | undefined {
  return run?.role === "serving" ? { ...run, role: "retired" } : run;
}

function resume(state: State): State {
  const { goal } = state;
  if (!goal || (goal.phase.kind !== "paused" && goal.phase.kind !== "waiting")) return state;
  const fresh = freshStart({ ...state, outage: undefined, beforeAbort: undefined });
  // Otherwise the next change to the plan would pause the goal again, for what the user has just dealt with.
  const reopened = goal.phase.cause === "blocked" ? reopenedSteps(goal.plan) : [];
  return enter(
    reopened.length > 0 ? changeStepsAndTell(fresh, reopened) : fresh,
    goal.handoff === undefined ? WORKING : { kind: "switching" },
  );
}

function edit(before: State, objective: string, steps: Plan): Change {
  const state = withGoal(changeSteps(freshStart(before), steps), {
    objective,
    objectiveByModel: undefined,
    checks: {},
  });
  if (state.briefing === "never") return state;
  // A live goal briefs the model after this step. A paused one may get an ordinary prompt first.
  return { ...state, briefing: "edited", effect: isLive(state.goal) ? undefined : { type: "revoke", why: "edited" } };
}

function changeSteps(state: State, steps: Plan): State {
  return state.goal ? withGoal(state, { plan: withSteps(state.goal.plan, steps) }) : state;
}

function changeStepsAndTell(state: State, steps: Plan): State {
  return changeSteps(withNotice(state, "plan"), steps);
}

function withNotice(state: State, kind: "plan" | "budget"): State {
  return { ...state, notices: [...state.notices.filter((notice) => notice.kind !== kind), { kind }] };
}

/** The model hears once that a limit is near. */
function watchBudget(before: State, facts: Facts): State {
  const state = keepBudget(before, facts);
  if (!state.goal || !isLive(state.goal)) return state;
  const nearLimit = isNearlySpent(state.goal.options.limits, facts.totals);
  return { ...(nearLimit && !state.nearLimit ? withNotice(state, "budget") : state), nearLimit };
}

function runBegan(state: State, origin: Origin): Change {
  const role = origin === "apart" ? "apart" : origin === "goal" || isLive(state.goal) ? "serving" : "bystander";
  const run: Run = { origin, role, progress: false, grace: 0, yielded: false };
  if (role !== "serving") return { ...state, run };
  return origin === "goal" ? attend({ ...state, run }) : brief(attend({ ...state, run }));
}

/** A run that the user began works on the goal too, and may be the first in its context, or since an undo. */
function brief(state: State): Change {
  const missesUndo = state.goal?.undone && state.notices.some(({ kind }) => kind === "plan");
  return (state.briefing === "current" && !missesUndo) || mustStop(state) ? state : send("steer", state);
}

/** A message has arrived. It ends a wait, and a handoff that was written before it has to be written again. */
function attend(state: State): State {
  const kind = state.goal?.phase.kind;
  if (kind === "waiting" || kind === "consulting" || kind === "compacting") return enter(state, WORKING);
  return kind === "switching" ? enter(state, { kind: "handoff", cause: "user", asked: 0 }) : state;
}

function userSpoke(before: State, text: string | undefined, facts: Facts): Change {
  const { goal, run } = before;
  if (!run || run.role === "apart") return before;
  let state = before;
  if (goal && text && isUnfinished(goal)) {
    // A message that was queued before the model asked is no answer.
    const { phase, words } = goal;
    const question = run.role === "bystander" && questionOf(phase);
    const answered = before.awaitsAnswer && question;
    const unquoted = question && question !== words.quotes.findLast(({ kind }) => kind === "question")?.text;
    const quotes = [...(unquoted ? [quote("question", question)] : []), quote("message", text)];
    state = withGoal(
      { ...state, awaitsAnswer: before.awaitsAnswer && !answered },
      { words: withQuotes(words, quotes) },
    );
    if (answered && !budgetStop(goal.options.limits, facts))
      return brief(attend(withRun(resume(state), { role: "serving" })));
  }
  if (state.run?.role === "bystander") return state;
  if (run.role === "retired" || !isLive(state.goal)) return withRun(state, { role: "bystander" });
  return attend(withRun(freshStart(state), { yielded: false }));
}

function wait(state: State, reason: string, seconds: number, { now }: Facts): State {
  if (!isLive(state.goal)) return state;
  if (state.streaks.waits >= BOUNDS.waits) {
    return pause(state, "stalled", `no progress in ${BOUNDS.waits} waits for: ${reason}`);
  }
  const until = now + Math.min(seconds, BOUNDS.waitSeconds) * 1000;
  return enter(forgetIdleResponses(tally(state, "waits")), { kind: "waiting", cause: "model", reason, until });
}

function recordClaim(state: State, claim: ClaimResult, { now }: Facts): State {
  const { goal } = state;
  if (!goal) return state;
  return withGoal(state, { claims: withClaims(goal.claims, [{ ...claim, at: now, sessionIndex: goal.sessionIndex }]) });
}

function claimChecked(before: State, { claim, pause: stop }: Judgement, facts: Facts): State {
  const state = withGoal(recordClaim({ ...before, beforeAbort: undefined }, claim, facts), { checks: claim.checks });
  // Also for a goal that was paused already: the user can accept only what is paused as flagged.
  if (stop?.cause === "flagged") return enter(state, { kind: "paused", ...stop });
  if (stop) return pause(state, stop.cause, stop.reason);
  if (claim.outcome !== "passed") return afterRejectedClaim(state, claim.checks.audit?.passed === false);
  const spent = state.goal && budgetStop(state.goal.options.limits, facts);
  return withRun(enter(state, { kind: "complete" }), { grace: spent ? 0 : BOUNDS.closingResponses });
}

function beforeRequest(state: State, userWaiting: boolean): Change {
  const { run } = state;
  if (!run || !mustStop(state)) return state;
  if (run.grace > 0) return withRun(state, { grace: run.grace - 1 });
  // Only once: a queued follow-up is not delivered until the model stops calling tools.
  if (userWaiting && !run.yielded) return withRun(state, { yielded: true });
  return halt(state, "stopped");
}

function afterTurn(before: State, turn: ObservedTurn, facts: Facts): Change {
  const { run } = before;
  if (!run || run.role === "apart") return before;
  let state = dropStaleHandoff(before);
  if (run.role !== "serving") return state;

  if (state.goal?.phase.kind === "complete" && turn.text)
    state = withGoal(state, { closingMessage: clip(turn.text, LONGEST_CLOSING_MESSAGE) });
  const slip = turn.progress ? undefined : (turn.slip ?? (turn.calledTools ? undefined : state.slip));
  state = watchBudget(keepRemark({ ...state, outage: undefined, slip }, turn), facts);
  const working = state.goal?.phase.kind === "working";
  if (turn.progress) state = withRun(freshStart(state, state.streaks.rejectedAudits), { progress: true });
  else if (working && !turn.recap) state = afterIdleResponse(state);
  state = watchContext(state, facts);
  // With no room left to write a handoff, Pi's compaction gets its chance first.
  if (!turn.calledTools || (working && facts.context === "cramped")) return state;
  const { ask, ...next } = askForHandoff(state);
  if (mustStop(next) || (!ask && next.briefing === "current" && next.notices.length === 0)) return next;
  return send("tell", next, ask);
}

function send(type: "open" | "tell" | "steer", state: State, ask?: Ask): Change {
  const { briefing, notices, slip } = state;
  return { ...state, briefing: "current", notices: [], effect: { type, briefing, notices, slip, ask } };
}

function due(state: State): Change {
  const { ask, ...next } = askForHandoff(state);
  return ask || next.goal?.phase.kind === "working" ? send("open", next, ask) : next;
}

function compacted(before: State, requestFollows: boolean): Change {
  const phase = before.goal?.phase;
  const needless = phase?.kind === "handoff" && phase.cause === "context" && phase.asked === 0;
  const briefing = before.briefing === "current" ? "lost" : before.briefing;
  const state: State = { ...(needless ? enter(before, WORKING) : before), briefing };
  // Pi also compacts on its way into a run.
  const serving = state.run ? state.run.role === "serving" && !mustStop(state) : isLive(state.goal);
  return requestFollows && serving && briefing !== "never" ? send("steer", state) : state;
}

function compactionEnded(state: State, error: string | undefined, facts: Facts): State {
  const phase = state.goal?.phase;
  if (phase?.kind !== "compacting") return state;
  if (!error || facts.context === "roomy") return enter(state, WORKING);
  return pause(state, "error", `it can neither hand off (${phase.reason}) nor compact. ${asReason(error)}`);
}

function settle(state: State, end: Extract<Event, { type: "settled" }>, facts: Facts): Change {
  const { goal, run } = state;
  if (!goal || !isLive(goal) || run?.role === "apart") return state;
  if (run?.halted === "stalled") return failed(state, STALLED, facts);
  const outcome = run?.halted ? "completed" : end.outcome;
  if (outcome === "aborted") return { ...pause(state, "user", STOPPED), beforeAbort: goal.phase };
  if (outcome !== "completed" && end.failure) return failed(state, end.failure, facts);
  // Waits, advice and handoffs have bounds of their own.
  const { phase } = goal;
  const bounded = phase.kind === "handoff" ? phase.asked > 0 : phase.kind !== "working";
  return bounded || run?.origin !== "goal" || run.role !== "serving" || run.progress ? state : afterIdleRun(state);
}
