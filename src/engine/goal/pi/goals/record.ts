// The report, for /goal log and /goals log.
import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import { showText } from "../../../../host/screen/output.ts";
import { workEntries } from "../../checkpoints/entries.ts";
import { checkpointsOrNone, withUndos } from "../../checkpoints/undone-steps.ts";
import { inspectChanges } from "../../checks/baseline.ts";
import type { Changes } from "../../evidence.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { goalReport } from "../../report/report.ts";
import type { GoalStatus } from "../../report/status.ts";
import { unclaimedWarnings } from "../checkpoints.ts";
import type { Connection } from "../connection.ts";
import { open } from "../open-view.ts";

export function showLog(connection: Connection, { folder, status }: FoundGoal): Promise<void> {
  const resumeCommand = `/goals ${status.resumeArguments.replace("resume", `resume ${status.id}`)}`;
  return showReportOf(connection, { ...status, goal: folder.withSessions(status.goal) }, { ...status, resumeCommand });
}

export async function showReportOf(
  connection: Connection,
  status: GoalStatus,
  { cwd, changes: known, resumeCommand }: { cwd: string; changes?: Changes; resumeCommand?: string },
): Promise<void> {
  const { ctx, scope } = connection.suite.session;
  const { host } = connection.runtime;
  await scope.wait(host.checkpoints.settled);
  const checkpoints = checkpointsOrNone(host.store.folder(status.goal.id));
  const goal = withUndos(status.goal, checkpoints);
  const isOutdated = checkpoints.some(({ by }) => by === "undo" || by === "recover");
  const changes = (!isOutdated && known) || (await scope.wait(inspectChanges(host.checkpoints, goal, { cwd }))).changes;
  const warnings = [...status.warnings, ...(await scope.wait(unclaimedWarnings(host, status, cwd)))];
  const report = goalReport({ ...status, goal, warnings }, changes, workEntries(checkpoints), resumeCommand);
  if (ctx.mode !== "tui") return showText(ctx, report);
  await open(connection, "GoalReport", (onClose) => ({ report, onCopy: () => copyToClipboard(report), onClose }));
}
