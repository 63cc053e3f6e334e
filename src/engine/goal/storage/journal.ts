import { isDeepStrictEqual } from "node:util";
import { clip } from "../../../base/text/plain.ts";
import type { ExtraData, StateData } from "./entry.ts";
import { type Goal, isLive, type Phase, standingPhase, type Totals } from "../goal.ts";

const KEPT_NOTES = 4000;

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

/** The first entry of the session that takes over from `parentSession`. */
export function successorData(
  goal: Goal,
  totals: Totals,
  {
    notes: handoff,
    file: parentSession,
    transcript,
    changedFiles,
  }: { notes: string; file?: string; transcript?: string; changedFiles: string[] },
): StateData {
  const left = { index: goal.sessionIndex, file: parentSession, transcript, totals, notes: clip(handoff, KEPT_NOTES) };
  const earlier = [...goal.earlier, left];
  const next: Goal = { ...goal, phase: { kind: "working" }, sessionIndex: goal.sessionIndex + 1 };
  const history = {
    ...additions(undefined, goal),
    startedAt: goal.startedAt,
    omittedQuotes: goal.words.omitted,
    earlier,
    changedFiles,
    // Version 0.1 reads the earlier sessions from here.
    ancestors: earlier.flatMap(({ file }) => file ?? []),
  };
  const opening = { event: "handoff_completed", objective: goal.objective, handoffPrompt: handoff, parentSession };
  return { ...snapshot(next, totals, history), ...opening };
}

/** What `goal` has that `before` had not. A step's update stores that step, and not the plan. */
function additions(before: Goal | undefined, goal: Goal): ExtraData {
  const fresh = <T>(now: readonly T[], then: readonly T[] = []): T[] | undefined => {
    const items = now === then ? [] : now.filter((item) => !then.includes(item));
    return items.length > 0 ? items : undefined;
  };
  const added: ExtraData = {
    steps: fresh(goal.plan, before?.plan),
    quotes: fresh(goal.words.quotes, before?.words.quotes),
    claims: fresh(goal.claims, before?.claims),
    baseline: goal.baseline === before?.baseline ? undefined : goal.baseline,
    fallback: goal.fallback === before?.fallback ? undefined : (goal.fallback ?? null),
    modelChanges: goal.modelChanges.at(-1) === before?.modelChanges.at(-1) ? undefined : [...goal.modelChanges],
    consulted: goal.consulted === (before?.consulted ?? 0) ? undefined : goal.consulted,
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
  const { options, checks, sessionIndex } = goal;
  const phase = standingPhase(goal);
  const pause = phase.kind === "paused" ? { cause: phase.cause, reason: phase.reason } : undefined;
  const movedTo = phase.kind === "moved" ? phase.to : undefined;
  const sidekicks = { terms: options, totals, checks, pause, movedTo, ...added };
  return { ...header(goal, "status_changed"), status: STATUS[phase.kind], sessionIndex, sidekicks };
}
