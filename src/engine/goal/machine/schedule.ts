// The timers and the work that follow from the machine's state, and what it does when a timer fires.
import { type Goal, isLive, standingPhase, TICK_MS } from "../goal.ts";
import { enter, keepBudget, type Change, timeLeft, withRun, WORKING } from "./state-changes.ts";
import { type Effect, type Facts, mustStop, type Run, type State, WORK, type Work } from "./state.ts";

/** How long a response may bring nothing. Keep-alives defeat Pi's own time-out. */
export const SILENCE_MS = 15 * 60_000;
/** How long a compaction may take. Pi reports nothing while it runs, so a slow model has to fit in too. */
export const COMPACTION_MS = 30 * 60_000;
/** How long a step may outlast the time budget. A command that hangs would otherwise never let it be checked. */
const OVERTIME_MS = 60_000;
/** How long the model may take to sum up a goal that is complete. */
const CLOSING_MS = 5 * 60_000;

/** What has to be pending after a change of state, and which work ends or begins with it. */
export function scheduleFor(before: State, after: State, facts: Facts): Effect[] {
  const [was, work] = [workOf(before), workOf(after)];
  const effects = [pendingFor(after, facts)];
  if (was && was !== work) effects.push({ type: "cancel" });
  if (work && was !== work) effects.push({ type: "begin", work });
  return effects;
}

export function tick(state: State, facts: Facts): Change {
  const { goal, run } = state;
  if (!goal) return state;
  if (run?.role !== "serving") {
    const over = goal.phase.kind === "waiting" && goal.phase.until <= facts.now;
    return keepBudget(over ? wake(state) : state, facts);
  }
  if (facts.silentMs >= SILENCE_MS) return halt(state, "stalled");
  const stopped = runTimeLeft(goal, facts) <= 0 ? keepBudget(state, facts) : undefined;
  return stopped && mustStop(stopped) ? halt(stopped, "stopped") : state;
}

export function wake(state: State): State {
  const phase = state.goal?.phase;
  return phase?.kind === "waiting" ? enter(state, phase.next ?? WORKING) : state;
}

export function halt(state: State, halted: Run["halted"]): Change {
  return { ...withRun(state, { halted }), effect: { type: "halt" } };
}

/** Until the goal's run is aborted. A goal's clock stops with the goal, but its last run may go on. */
function runTimeLeft(goal: Goal, facts: Facts): number {
  const left = Math.min(timeLeft(goal, facts) + OVERTIME_MS, goal.phase.kind === "complete" ? CLOSING_MS : Infinity);
  return left - (facts.now - (goal.stoppedAt ?? facts.now));
}

function workOf({ goal }: State): Work | undefined {
  return WORK.find((work) => work === goal?.phase.kind);
}

function pendingFor({ goal, run }: State, facts: Facts): Effect {
  if (!goal) return { type: "schedule", due: false };
  const phase = standingPhase(goal);
  const serving = run?.role === "serving";
  // A timer would keep a Pi alive that is closing.
  const ending = run?.halted || (phase.kind === "paused" && phase.cause === "interrupted");
  if (!isLive(goal) && (!serving || ending)) return { type: "schedule", due: false };
  const left = facts.held ? Infinity : serving ? runTimeLeft(goal, facts) : timeLeft(goal, facts);
  const waitLeft = phase.kind === "waiting" ? phase.until - facts.now : Infinity;
  const tickInMs = Math.max(1, Math.min(TICK_MS, left, serving ? Infinity : waitLeft));
  return { type: "schedule", due: !serving && (phase.kind === "working" || phase.kind === "handoff"), tickInMs };
}
