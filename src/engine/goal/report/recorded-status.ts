import { Inbox } from "../background/inbox.ts";
import { failedStart, isBackground, workerOf, workerState } from "../background/worker.ts";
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
  // In this order, a Pi that stops meanwhile has written all that it had to.
  const worker = workerOf(folder);
  const runner = folder.runner();
  const record = folder.read();
  if (!record || "problem" in record) return record;
  const { totals, cleared, activity } = record;
  const owner = record.goal.phase.kind === "complete" ? undefined : runner;
  const running = Boolean(worker ?? owner);
  const lost = !running && isLive(record.goal) && (failedStart(folder) ?? interruption("its Pi has ended"));
  const goal = lost ? { ...record.goal, phase: lost } : record.goal;
  const status = {
    ...record,
    ...headline(goal),
    ...standingOf(goal, totals),
    goal,
    id: folder.shortId,
    running,
  };
  if (cleared) return { ...status, state: "cleared", reason: "", mood: "idle", actions: [] };
  if (worker) {
    const { stage = "starting", action } = workerState(folder) ?? {};
    if (stage === "queued") return { ...status, state: "queued", reason: "", mood: "idle", actions: [] };
    const step = status.progress.now?.text;
    const doing = stage === "working" ? [step, activity ?? action] : [action ?? "starting"];
    const reason = isLive(goal) || owner || stage !== "working" ? doing.filter(Boolean).join(" · ") : "finishing";
    return { ...status, state: "running", reason, mood: "busy", actions: [] };
  }
  if (goal.phase.kind === "complete" && isBackground(folder) && new Inbox(folder).unread().length > 0)
    return {
      ...status,
      warnings: [...status.warnings, "a message of yours came after its last step, and was not read"],
    };
  if (!owner) return status;
  const state = owner.pid === process.pid ? "running" : `running in ${owner.label}`;
  return { ...status, state, reason: activity ?? "", mood: "busy", actions: [] };
}

/** Without the Pi that runs it, for a column or a script. */
export function shortState({ running, state }: RecordedStatus): string {
  return running && state !== "queued" ? "running" : state;
}
