import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type StateData, stateData } from "./entry.ts";
import { type Goal, isLive, NOTHING, type Phase, type Terms, type Totals } from "./goal.ts";
import { addEntry, isResponse } from "./meter.ts";

export interface Stored {
  /** As it was last written: a goal that was running is still in a live phase. */
  goal: Goal;
  totals: Totals;
  /** The branch from the goal's first entry on. */
  entries: SessionEntry[];
}

/** Folds a branch into its goal. `terms` are for a goal that pi-goal stored, which has none. */
export function readGoal(branch: readonly SessionEntry[], terms: Terms): Stored | undefined {
  let stored: Stored | undefined;
  let clock = 0;
  for (const entry of branch) {
    const data = stateData(entry);
    const time = Date.parse(entry.timestamp) || clock;
    if (data) {
      stored = applyEntry(stored, data, terms);
      clock = time;
    } else if (stored) {
      if (isResponse(entry)) stored.goal.handoff = undefined;
      if (isLive(stored.goal)) stored.totals = addEntry(stored.totals, entry);
      // Only a run's message shows that Pi was still at work. Other entries may come long after a crash.
      if (isLive(stored.goal) && entry.type === "message" && entry.message.role !== "bashExecution") {
        stored.totals = { ...stored.totals, ms: stored.totals.ms + Math.max(0, time - clock) };
        clock = time;
      }
    }
    stored?.entries.push(entry);
  }
  return stored;
}

function applyEntry(before: Stored | undefined, data: StateData, terms: Terms): Stored | undefined {
  const stored = data.event === "created" || before?.goal.id !== data.goalId ? begin(data, terms) : before;
  if (!stored) return before;
  if (data.status === "cleared") return undefined;
  const { goal } = stored;
  const extra = data.sidekicks;
  const parents = data.parentSession === undefined ? [] : [data.parentSession];
  return {
    entries: stored.entries,
    totals: extra?.totals ?? stored.totals,
    goal: {
      id: goal.id,
      objective: data.objective ?? goal.objective,
      phase: phaseOf(data) ?? goal.phase,
      terms: extra?.terms ?? goal.terms,
      checks: extra?.checks ?? goal.checks,
      sessionIndex: data.sessionIndex ?? goal.sessionIndex,
      ancestors: extra?.ancestors ?? [...new Set([...goal.ancestors, ...parents])],
      inherited: data.event === "handoff_completed" ? data.handoffPrompt : goal.inherited,
      handoff: (data.event === "handoff_requested" ? data.handoffPrompt : undefined) ?? goal.handoff,
    },
  };
}

function begin({ goalId: id, objective }: StateData, terms: Terms): Stored | undefined {
  if (!objective) return undefined;
  const goal: Goal = { id, objective, phase: { kind: "working" }, terms, checks: {}, sessionIndex: 1, ancestors: [] };
  return { goal, totals: NOTHING, entries: [] };
}

function phaseOf({ status, handoffPrompt, sidekicks }: StateData): Phase | undefined {
  if (status === "complete") return { kind: "complete" };
  if (status === "paused") return { kind: "paused", cause: "user", reason: "paused in pi-goal", ...sidekicks?.pause };
  // pi-goal leaves no trace of the next session, so a handoff that it wrote has to be taken as carried out.
  const moved = status === "handoff_started" && (sidekicks ? sidekicks.movedTo : handoffPrompt) !== undefined;
  if (moved) return { kind: "moved", to: sidekicks?.movedTo };
  return status && { kind: "working" };
}
