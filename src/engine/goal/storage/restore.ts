import { readFileSync } from "node:fs";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { GoalFields } from "../schema.ts";
import { GOAL_FIELDS, type StateData, stateData } from "./entry.ts";
import { type Goal, interruption, isLive, newGoal, PAUSE_CAUSES, withClaims, NOTHING, type Phase } from "../goal.ts";
import type { GoalOptions, Totals } from "../schema.ts";
import { addEntry, isResponse } from "./budget-totals.ts";
import { withSteps } from "../plan.ts";
import { withQuotes } from "../user-words.ts";

export interface Stored {
  /** As it was last written: a goal that was running is still in a live phase. */
  goal: Goal;
  totals: Totals;
  /** The branch from the goal's first entry on. */
  entries: SessionEntry[];
}

/** Folds a branch into its goal. `options` are for a goal that pi-goal stored, which has none. */
export function readGoal(branch: readonly SessionEntry[], options: GoalOptions): Stored | undefined {
  let stored: Stored | undefined;
  let clock = 0;
  for (const entry of branch) {
    const data = stateData(entry);
    const time = Date.parse(entry.timestamp) || clock;
    if (data) {
      stored = applyEntry(stored, data, options, time);
      if (data.status) clock = time;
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

export function applyEntry(
  before: Stored | undefined,
  data: StateData,
  options: GoalOptions,
  time: number,
): Stored | undefined {
  const stored = data.event === "created" || before?.goal.id !== data.goalId ? begin(data, options, time) : before;
  if (!stored) return before;
  if (data.status === "cleared") return undefined;
  const { goal } = stored;
  const extra = data.sidekicks ?? {};
  const sessionIndex = data.sessionIndex ?? goal.sessionIndex;
  const words = { ...goal.words, omitted: extra.omittedQuotes ?? goal.words.omitted };
  const fields = GOAL_FIELDS.map((key) => [key, extra.unset?.includes(key) ? undefined : (extra[key] ?? goal[key])]);
  const next: Goal = {
    ...(Object.fromEntries(fields) as GoalFields),
    id: goal.id,
    objective: data.objective ?? goal.objective,
    phase: phaseOf(data) ?? goal.phase,
    options: extra.terms ? { limits: goal.options.limits, retry: false, ...extra.terms } : goal.options,
    claims: withClaims(goal.claims, extra.claims ?? []),
    plan: withSteps(goal.plan, extra.steps ?? []),
    words: withQuotes(words, extra.quotes ?? []),
    sessionIndex,
    earlier: extra.earlier ?? earlierFiles(goal, data, sessionIndex),
    inherited: data.event === "handoff_completed" ? data.handoffPrompt : goal.inherited,
    handoff: (data.event === "handoff_requested" ? data.handoffPrompt : undefined) ?? goal.handoff,
  };
  if (!isLive(next)) next.stoppedAt = next.phase.kind === goal.phase.kind ? goal.stoppedAt : time;
  return { entries: stored.entries, totals: extra.totals ?? stored.totals, goal: next };
}

function begin({ goalId: id, objective }: StateData, options: GoalOptions, time: number): Stored | undefined {
  return objective ? { goal: { ...newGoal(objective, options, time), id }, totals: NOTHING, entries: [] } : undefined;
}

/** The earlier sessions as version 0.1 and pi-goal stored them. */
function earlierFiles(
  { earlier }: Goal,
  { parentSession, sidekicks }: StateData,
  sessionIndex: number,
): Goal["earlier"] {
  const files = sidekicks?.ancestors ?? (parentSession && earlier.length === 0 ? [parentSession] : undefined);
  return files?.map((file, position) => ({ index: sessionIndex - files.length + position, file })) ?? earlier;
}

function phaseOf({ status, handoffPrompt, sidekicks }: StateData): Phase | undefined {
  if (status === undefined) return undefined;
  if (status === "complete") return { kind: "complete" };
  if (status === "paused") {
    const cause = PAUSE_CAUSES.find((known) => known === sidekicks?.pause?.cause) ?? "user";
    return { kind: "paused", cause, reason: sidekicks?.pause?.reason ?? "paused in pi-goal" };
  }
  // pi-goal leaves no trace of the next session, so a handoff that it wrote has to be taken as carried out.
  const moved = status === "handoff_started" && (sidekicks ? sidekicks.movedTo : handoffPrompt) !== undefined;
  return moved ? { kind: "moved", to: sidekicks?.movedTo } : { kind: "working" };
}

/** A stored goal as it stands when its session is opened. It never starts by itself. */
export function asOpened(goal: Goal, reason: string): Goal {
  const { phase } = goal;
  if (phase.kind === "moved" && phase.to && !holdsGoal(phase.to, goal)) {
    return { ...goal, phase: interruption("the session that it was handed to was never written") };
  }
  return isLive(goal) ? { ...goal, phase: interruption(reason) } : goal;
}

/** Pi writes a session's file only with its first message, and a full disk leaves it empty. */
function holdsGoal(file: string, { id }: Goal): boolean {
  try {
    const bytes = readFileSync(file);
    const at = bytes.indexOf(id);
    return at >= 0 && bytes.includes("\n", at);
  } catch {
    return false;
  }
}
