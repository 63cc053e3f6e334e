// /goals log.
import { checkpointsOrNone, letteredWork, withUndos } from "../../checkpoints/undone-steps.ts";
import { inspectChanges } from "../../checks/baseline.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { goalReport } from "../../report/report.ts";
import type { Connection } from "../connection.ts";
import { showReportText } from "../panel.ts";

export async function showLog(connection: Connection, { folder, status }: FoundGoal): Promise<void> {
  const { scope } = connection.suite.session;
  const changes =
    status.changes ??
    (await scope.wait(inspectChanges(connection.runtime.host.checkpoints, status.goal, { cwd: status.cwd }))).changes;
  const resumeCommand = `/goals ${status.resumeArguments.replace("resume", `resume ${status.id}`)}`;
  await showReportText(
    connection,
    goalReport(
      { ...status, goal: withUndos(folder.withSessions(status.goal), checkpointsOrNone(folder)) },
      changes,
      resumeCommand,
    ) + letteredWork(folder, status.goal),
  );
}
