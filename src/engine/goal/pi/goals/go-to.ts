// /goals open and /goals resume.
import { existsSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { isInGoalShell } from "../../../../host/process/goal-mark.ts";
import { launchObstacle } from "../../../../host/process/launch.ts";
import { say, showText } from "../../../../host/screen/output.ts";
import { isBackground, workerOf } from "../../background/worker.ts";
import { isLive, NOTHING } from "../../goal.ts";
import { parseArguments } from "../../input/arguments.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { recordedStatus } from "../../report/recorded-status.ts";
import { describeState } from "../../report/status.ts";
import { readGoal } from "../../storage/restore.ts";
import { FROM_GOAL_SHELL, restart } from "../background/launch.ts";
import type { Connection } from "../connection.ts";
import { runGoalCommand } from "../requests.ts";
import { bringToStop } from "./stop.ts";

/** Each resolves with why it did nothing, if so. */
export async function openGoal(connection: Connection, found: FoundGoal): Promise<string | void> {
  const { ctx } = connection.suite.session;
  const { id, sessionFile } = found.status;
  if (!ctx.hasUI && sessionFile && existsSync(sessionFile))
    await showText(ctx, `The session of goal ${id} is ${sessionFile}\nTo open it: pi "/goals open ${id}"`);
  // A Pi without a screen would take the goal along when it exits.
  if (workerOf(found.folder)) return ctx.hasUI || !sessionFile ? takeOver(connection, found) : undefined;
  if (!isHere(connection, found)) return switchTo(connection, found);
  say(ctx, `Goal ${id} is this session's.`);
}

export async function resumeGoal(connection: Connection, found: FoundGoal, flags: string): Promise<string | void> {
  const { status } = found;
  const line = `resume ${flags}`.trim();
  const request = parseArguments(line);
  if (request.kind !== "resume") return request.kind === "invalid" ? request.problem : "Only flags may follow the id.";
  const background = request.flags.background ?? isBackground(found.folder);
  const command = background ? `resume --background ${flags}` : line;
  if (isHere(connection, found) && !workerOf(found.folder)) return runGoalCommand(connection, command);
  if (!status.actions.includes("resume")) return `Goal ${status.id} cannot be resumed: it is ${describeState(status)}.`;
  if (background && isBackground(found.folder)) return restart(connection, found, request.flags, flags);
  return switchTo(connection, found, `/goal ${command}`);
}

/** Stops the worker, and goes on in this Pi with the same session. */
async function takeOver(connection: Connection, found: FoundGoal): Promise<string | void> {
  const { folder, status } = found;
  const { ctx } = connection.suite.session;
  if (isInGoalShell()) return FROM_GOAL_SHELL;
  if (!status.sessionFile) return `Goal ${status.id} has no session yet: it is ${describeState(status)}.`;
  if (!ctx.isIdle()) return "Pi is working. Wait for it, or press Escape.";
  const refusal = launchObstacle(connection.suite) ?? (await bringToStop(connection, found));
  const stopped = recordedStatus(folder);
  if (refusal || !stopped || "problem" in stopped)
    return `Goal ${status.id} was not taken over: ${refusal ?? "its record is gone"}`;
  const { phase } = stopped.goal;
  const wasWorking = phase.kind === "paused" && phase.cause === "user";
  return switchTo(connection, { folder, status: stopped }, wasWorking ? "/goal resume" : undefined);
}

export function isHere({ runtime: { goal, host } }: Connection, { status }: FoundGoal): boolean {
  return goal?.id === status.goal.id && host.sessionFile() === status.sessionFile;
}

async function switchTo(
  { suite, runtime }: Connection,
  { status }: FoundGoal,
  command?: string,
): Promise<string | void> {
  const { ctx } = suite.session;
  const { id, cwd, sessionFile: file } = status;
  const report = `/goals log ${id} still has its report.`;
  if (!file || !existsSync(file))
    return `The session of goal ${id} ${file ? `is gone: ${file}` : "was not saved"}. ${report}`;
  if (!existsSync(cwd)) return `The folder of goal ${id} is gone: ${cwd}. ${report}`;
  if (!ctx.isIdle() && !isLive(runtime.goal)) return "Pi is working. Wait for it, or press Escape.";
  if (
    command &&
    readGoal(SessionManager.open(file).getBranch(), { limits: NOTHING, retry: false })?.goal.id !== status.goal.id
  ) {
    return `The session of goal ${id} has moved to another branch. Use /goals open ${id}, go back with /tree, then /goal resume.`;
  }
  await ctx.switchSession(file, {
    // An exception here would end the TUI.
    withSession: async (next) => {
      if (command) await next.sendUserMessage(command, { expandPromptTemplates: true }).catch(() => {});
    },
  });
}
