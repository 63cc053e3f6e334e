import { interruption, isLive } from "../goal.ts";
import type { GoalFolder, GoalRecord } from "../storage/goal-folder.ts";
import { type GoalStatus, headline, standingOf } from "./status.ts";

export interface RecordedStatus extends GoalStatus, Omit<GoalRecord, "goal" | "totals"> {
  /** The short id. */
  id: string;
  /** Whether a living Pi runs it. */
  running: boolean;
}

/** The status of a goal as the store has it. */
export function recordedStatus(folder: GoalFolder): RecordedStatus | { problem: string } | undefined {
  const record = folder.read();
  if (!record || "problem" in record) return record;
  const { totals, cleared, activity } = record;
  const owner = record.goal.phase.kind === "complete" ? undefined : folder.owner();
  const goal =
    !owner && isLive(record.goal) ? { ...record.goal, phase: interruption("its Pi has ended") } : record.goal;
  const status = {
    ...record,
    ...headline(goal),
    ...standingOf(goal, totals),
    goal,
    id: folder.shortId,
    running: !!owner,
  };
  if (cleared) return { ...status, state: "cleared", reason: "", mood: "idle", actions: [] };
  if (!owner) return status;
  const state = owner.pid === process.pid ? "running" : `running in ${owner.label}`;
  return { ...status, state, reason: activity ?? "", mood: "busy", actions: [] };
}
