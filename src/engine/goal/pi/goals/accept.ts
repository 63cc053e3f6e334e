// /goals accept.
import { existsSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { say } from "../../../../host/screen/output.ts";
import { accepted, type Goal, NOTHING } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { describeState } from "../../report/status.ts";
import type { Totals } from "../../schema.ts";
import { STATE_ENTRY } from "../../storage/entry.ts";
import { Journal } from "../../storage/journal.ts";
import { readGoal } from "../../storage/restore.ts";
import type { Connection } from "../connection.ts";

/** Needs neither the goal's session nor its folder. Resolves with why it did nothing, if so. */
export async function acceptGoal(
  { suite, runtime }: Connection,
  { folder, status }: FoundGoal,
): Promise<string | void> {
  const { id, goal, totals, sessionFile, project } = status;
  const record = folder.read();
  if (!status.actions.includes("accept") || !record || "problem" in record)
    return `Goal ${id} has no flagged claim to accept: it is ${describeState(status)}.`;
  const isHere = runtime.host.sessionFile() === sessionFile && runtime.goal?.id === goal.id;
  if (isHere && runtime.status.get()?.actions.includes("accept") && !suite.session.locks.isBehindFile())
    return runtime.dispatch({ type: "accepted" });
  const complete = { ...accepted(goal), stoppedAt: runtime.host.now() };
  folder.write({ ...record, goal: complete, updatedAt: runtime.host.now() });
  runtime.host.store.markSeen(project, folder);
  if (sessionFile && !isHere && existsSync(sessionFile)) acceptInSession(sessionFile, goal, totals);
  say(suite.session.ctx, `Goal ${id} is complete, with its flags. /goals log ${id} has the report.`);
}

function acceptInSession(file: string, { id }: Goal, totals: Totals): void {
  const session = SessionManager.open(file);
  const stored = readGoal(session.getBranch(), { limits: NOTHING, retry: false })?.goal;
  if (stored?.id !== id) return;
  const journal = new Journal((data) => Boolean(session.appendCustomEntry(STATE_ENTRY, data)));
  journal.adopt(stored, totals);
  journal.record(accepted(stored), totals);
}
