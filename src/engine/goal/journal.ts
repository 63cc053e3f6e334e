import { isDeepStrictEqual } from "node:util";
import type { StateData } from "./entry.ts";
import { type Goal, isLive, type Phase, type Totals } from "./goal.ts";

const STATUS: Record<Phase["kind"], StateData["status"]> = {
  working: "active",
  waiting: "active",
  handoff: "active",
  switching: "handoff_started",
  paused: "paused",
  moved: "handoff_started",
  complete: "complete",
};

/** Appends a state entry when the goal has changed in a way that a restart must know about, and only then. */
export class Journal {
  readonly #append: (data: StateData) => void;
  #goal: Goal | undefined;
  /** Undefined while the file does not yet say that the goal has stopped. */
  #totals: Totals | undefined;

  constructor(append: (data: StateData) => void) {
    this.#append = append;
  }

  /** Takes a goal as read from the session. Without `totals`, the session still has it as running. */
  adopt(goal: Goal | undefined, totals: Totals | undefined): void {
    this.#goal = goal;
    this.#totals = totals;
  }

  record(goal: Goal | undefined, totals: Totals): void {
    const before = this.#goal;
    this.#goal = goal;
    if (before && before.id !== goal?.id) this.#append({ ...header(before, "cleared"), status: "cleared" });
    const change = goal && goal !== before && describeChange(before, goal);
    if (change) this.#write({ ...snapshot(goal, totals), ...change }, totals);
  }

  /** Entries after a stop are not counted when the session is read again, so a stopped goal stores its last totals. */
  recordTotals(totals: Totals): void {
    const goal = this.#goal;
    if (goal && !isLive(goal) && !isDeepStrictEqual(totals, this.#totals)) this.#write(snapshot(goal, totals), totals);
  }

  #write(data: StateData, totals: Totals): void {
    this.#totals = totals;
    this.#append(data);
  }
}

/** The first entry of the session that takes over from `parentSession`. */
export function successorData(goal: Goal, totals: Totals, handoff: string, parentSession?: string): StateData {
  const data = snapshot({ ...goal, phase: { kind: "working" }, sessionIndex: goal.sessionIndex + 1 }, totals);
  const ancestors = parentSession ? [...goal.ancestors, parentSession] : goal.ancestors;
  return {
    ...data,
    event: "handoff_completed",
    objective: goal.objective,
    handoffPrompt: handoff,
    parentSession,
    sidekicks: { ...data.sidekicks, ancestors },
  };
}

function describeChange(before: Goal | undefined, goal: Goal): Partial<StateData> | undefined {
  const { objective, handoff, phase } = goal;
  if (before?.id !== goal.id) return { event: "created", objective };
  if (before.objective !== objective) return { event: "edited", objective };
  if (handoff !== undefined && handoff !== before.handoff)
    return { event: "handoff_requested", handoffPrompt: handoff };
  const lasting = (of: Goal): unknown => [STATUS[of.phase.kind], isLive(of) || of.phase, of.terms, of.checks];
  if (isDeepStrictEqual(lasting(before), lasting(goal))) return undefined;
  return phase.kind === "complete" ? { event: "completed" } : {};
}

function header(goal: Goal, event: string): StateData & { timestamp: number; thresholdPercent: number } {
  return { version: 1, event, goalId: goal.id, timestamp: Date.now(), thresholdPercent: 95 };
}

function snapshot(goal: Goal, totals: Totals): StateData & Required<Pick<StateData, "sidekicks">> {
  const { phase, terms, checks, sessionIndex } = goal;
  const pause = phase.kind === "paused" ? { cause: phase.cause, reason: phase.reason } : undefined;
  const movedTo = phase.kind === "moved" ? phase.to : undefined;
  const sidekicks = { terms, totals, checks, pause, movedTo };
  return { ...header(goal, "status_changed"), status: STATUS[phase.kind], sessionIndex, sidekicks };
}
