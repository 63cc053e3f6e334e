// /goals wait.
import { showText } from "../../../../host/screen/output.ts";
import { findGoal } from "../../listing/find-goal.ts";
import { recordedStatus } from "../../report/recorded-status.ts";
import { headlessEnding } from "../../report/report.ts";
import { exitCode } from "../../report/status.ts";
import { commitLeftovers } from "../background/commit.ts";
import type { Connection } from "../connection.ts";

const POLL_MS = 500;

/** `all` is the project's goals that run, or have stopped since the user last looked, in the order of their starts. */
export async function waitForGoals({ suite, runtime: { host } }: Connection, id: string): Promise<string | void> {
  const { ctx, scope } = suite.session;
  if (ctx.hasUI) return `That is for scripts, as in pi -p "/goals wait all". This Pi tells you when a goal stops.`;
  const isAll = id.toLowerCase() === "all";
  const found = isAll ? host.store.news(host.project).toReversed() : [findGoal(host, id)];
  let code = 0;
  for (const each of found) {
    if ("problem" in each) return each.problem;
    let status = recordedStatus(each.folder);
    while (status && "goal" in status && status.running) {
      await scope.wait(scope.sleep(POLL_MS));
      status = recordedStatus(each.folder);
    }
    if (status && "problem" in status) return status.problem;
    await commitLeftovers(host, each.folder);
    code ||= exitCode(status?.goal);
    const ending = status
      ? headlessEnding(status, status.changes ?? { unknown: "it had no orderly stop" })
      : "Goal removed";
    await showText(ctx, ending.replace("Goal", `Goal ${each.folder.shortId}`));
    // Otherwise one night's failure would be the exit code of every later night.
    if (isAll) host.store.markSeen(host.project, each.folder);
  }
  if (found.length === 0) await showText(ctx, "This project has no goal to wait for.");
  process.exitCode = code;
}
