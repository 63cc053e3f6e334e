// /goals log and /goals remove.
import { say } from "../../../../host/screen/output.ts";
import { openRepository } from "../../../shared/git/repository.ts";
import { freeObjects } from "../../checkpoints/refs.ts";
import { checkpointsOrNone, withUndos } from "../../checkpoints/undone-steps.ts";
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
    ),
  );
}

export async function removeGoal(
  { suite, runtime }: Connection,
  { folder, status }: FoundGoal,
): Promise<string | void> {
  if (status.running) return `Goal ${status.id} is ${status.state}. Stop it first.`;
  // The goal's own folder may be gone, and so may the repository.
  for (const cwd of new Set([status.cwd, status.project])) {
    const opened = await openRepository(cwd);
    if (opened.kind === "open") await freeObjects(opened.repository, folder);
  }
  folder.remove();
  runtime.host.store.markSeen(status.project, folder);
  say(suite.session.ctx, `Goal ${status.id} is removed. Its sessions stay, and so does its cost in /sidekicks cost.`);
}
