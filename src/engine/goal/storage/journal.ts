import { isDeepStrictEqual } from "node:util";
import type { EarlierSession } from "../schema.ts";
import { type ExtraData, GOAL_FIELDS, type StateData } from "./entry.ts";
import { type Goal, isLive, type Phase, standingPhase } from "../goal.ts";
import type { Totals } from "../schema.ts";

const STATUS: Record<Phase["kind"], string> = {
  working: "active",
  waiting: "active",
  handoff: "active",
  switching: "handoff_started",
  compacting: "active",
  checking: "active",
  consulting: "active",
  paused: "paused",
  moved: "handoff_started",
  complete: "complete",
};

/** Appends a state entry when the goal has changed in a way that a restart must know about, and only then. */
export class Journal {
  readonly #append: (data: StateData) => boolean;
  /** As the file has it. */
  #goal: Goal | undefined;
  /** Undefined while the file does not yet say that the goal has stopped. */
  #totals: Totals | undefined;

  /** `append` returns whether it wrote. What it did not is written with the next record. */
  constructor(append: (data: StateData) => boolean) {
    this.#append = append;
  }

  /** Takes a goal as read from the session. Without `totals`, the session still has it as running. */
  adopt(goal: Goal | undefined, totals: Totals | undefined): void {
    this.#goal = goal;
    this.#totals = totals;
  }

  record(goal: Goal | undefined, totals: Totals): void {
    if (this.#goal && this.#goal.id !== goal?.id) {
      if (!this.#append({ ...header(this.#goal, "cleared"), status: "cleared" })) return;
      this.#goal = undefined;
    }
    if (!goal || goal === this.#goal) return;
    const change = describeChange(this.#goal, goal);
    const added = additions(this.#goal, goal);
    const written = change
      ? this.#write({ ...snapshot(goal, totals, added), ...change }, totals)
      : Object.keys(added).length === 0 || this.#append({ ...header(goal, "updated"), sidekicks: added });
    if (written) this.#goal = goal;
  }

  /** Entries after a stop are not counted when the session is read again, so a stopped goal stores its last totals. */
  recordTotals(totals: Totals): void {
    const goal = this.#goal;
    if (goal && !isLive(goal) && !isDeepStrictEqual(totals, this.#totals)) this.#write(snapshot(goal, totals), totals);
  }

  #write(data: StateData, totals: Totals): boolean {
    const written = this.#append(data);
    if (written) this.#totals = totals;
    return written;
  }
}

/** The first entry of the session that takes the goal over. The store has the sessions before `left`. */
export function successorData(goal: Goal, totals: Totals, left: EarlierSession, notes: string): StateData {
  const next: Goal = { ...goal, phase: { kind: "working" }, sessionIndex: goal.sessionIndex + 1, inherited: notes };
  return wholeData({ ...next, earlier: [left] }, totals);
}

/** One entry that holds all of the goal. */
export function wholeData(goal: Goal, totals: Totals): StateData {
  const earlier = goal.earlier.slice(-1);
  const history = { ...additions(undefined, goal), omittedQuotes: goal.words.omitted, earlier };
  const event = goal.inherited === undefined ? "created" : "handoff_completed";
  const opening = { event, objective: goal.objective, handoffPrompt: goal.inherited, parentSession: earlier[0]?.file };
  return { ...snapshot(goal, totals, history), ...opening };
}

/** What `goal` has that `before` had not. A step's update stores that step, and not the plan. */
function additions(before: Goal | undefined, goal: Goal): ExtraData {
  const fresh = <T>(now: readonly T[], then: readonly T[] = []): T[] | undefined => {
    const items = now === then ? [] : now.filter((item) => !then.includes(item));
    return items.length > 0 ? items : undefined;
  };
  const changed = GOAL_FIELDS.filter((key) => goal[key] !== before?.[key]);
  const added: ExtraData = {
    ...Object.fromEntries(changed.map((key) => [key, goal[key]])),
    unset: fresh(changed.filter((key) => goal[key] === undefined)),
    steps: fresh(goal.plan, before?.plan),
    quotes: fresh(goal.words.quotes, before?.words.quotes),
    claims: fresh(goal.claims, before?.claims),
  };
  return Object.fromEntries(Object.entries(added).filter(([, value]) => value !== undefined));
}

function describeChange(before: Goal | undefined, goal: Goal): Partial<StateData> | undefined {
  const { objective, handoff, phase } = goal;
  if (before?.id !== goal.id) return { event: "created", objective };
  if (before.objective !== objective) return { event: "edited", objective };
  if (handoff !== undefined && handoff !== before.handoff)
    return { event: "handoff_requested", handoffPrompt: handoff };
  const lasting = (of: Goal): unknown => [
    STATUS[standingPhase(of).kind],
    isLive(of) || standingPhase(of),
    of.options,
    of.checks,
  ];
  if (isDeepStrictEqual(lasting(before), lasting(goal))) return undefined;
  return phase.kind === "complete" ? { event: "completed" } : {};
}

function header(goal: Goal, event: string): StateData & { thresholdPercent: number } {
  return { version: 1, event, goalId: goal.id, thresholdPercent: 95 };
}

function snapshot(goal: Goal, totals: Totals, added?: ExtraData): StateData {
  const { options, sessionIndex } = goal;
  const phase = standingPhase(goal);
  const pause = phase.kind === "paused" ? { cause: phase.cause, reason: phase.reason } : undefined;
  const movedTo = phase.kind === "moved" ? phase.to : undefined;
  const sidekicks = { terms: options, totals, pause, movedTo, ...added };
  return { ...header(goal, "status_changed"), status: STATUS[phase.kind], sessionIndex, sidekicks };
}
