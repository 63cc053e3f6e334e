// What any Pi does for a goal of its own that others can reach, or that has a worktree.
import { dirname } from "node:path";
import { isWithin } from "../../../../base/paths.ts";
import { clip, oneLine } from "../../../../base/text/plain.ts";
import { isInGoalShell, markCommands } from "../../../../host/process/goal-mark.ts";
import { trustsProject } from "../../../../host/process/launch.ts";
import { realPathOf } from "../../../shared/read-only/boundary.ts";
import { readSetup } from "../../background/setup.ts";
import { setWorkerState, workerOf } from "../../background/worker.ts";
import { isIntact } from "../../background/worktree.ts";
import { type Goal, isLive } from "../../goal.ts";
import type { Connection } from "../connection.ts";
import { commitBranch } from "./commit.ts";
import { FROM_GOAL_SHELL } from "./launch.ts";
import { followInbox } from "./messages.ts";

const LONGEST_ACTION = 100;

export function followBackground(connection: Connection): void {
  const { suite, runtime } = connection;
  const { host } = runtime;
  let working: Goal | undefined;
  followInbox(connection);
  runtime.onEvent(({ type }) => {
    const { goal, run } = runtime.state;
    const works = isLive(goal) || (run?.role === "serving" && type !== "closing");
    if (works !== !!working) markCommands(works);
    if (working && !works && goal?.phase.kind !== "moved") void commitBranch(host, goal ?? working, host.cwd);
    working = works ? goal : undefined;
  });
  host.checkpoints.onUndo(({ goal, cwd }) => commitBranch(host, goal, cwd));

  suite.pi.on("tool_execution_start", ({ toolName, args }) => {
    const folder = working && host.store.folder(working.id);
    if (!folder || workerOf(folder)?.pid !== process.pid) return;
    const { command, path, pattern } = (args ?? {}) as Record<string, unknown>;
    const subject = [command, path, pattern].find((value) => typeof value === "string") ?? "";
    setWorkerState(folder, {
      stage: "working",
      action: clip(oneLine(`${toolName} ${subject}`).trim(), LONGEST_ACTION),
    });
  });
  suite.pi.on("tool_call", async ({ toolName, input }) => {
    const worktree = runtime.goal?.worktree;
    const { path } = input as { path?: unknown };
    if (!worktree || !["write", "edit"].includes(toolName) || typeof path !== "string") return undefined;
    if (!working || !isWithin(worktree.checkout, await realTargetOf(host.cwd, path))) return undefined;
    return {
      block: true,
      reason: `That is the user's checkout. Change the same file in your worktree, ${worktree.root}.`,
    };
  });
}

/** The real path of a file that a tool names, or of the nearest folder above it that exists. */
async function realTargetOf(cwd: string, path: string): Promise<string> {
  return (await realPathOf(cwd, path)) ?? (dirname(path) === path ? cwd : realTargetOf(cwd, dirname(path)));
}

/** Why this Pi must not set the session's goal going. */
export function backgroundObstacle({ suite: { session }, runtime: { goal, host } }: Connection): string | undefined {
  const folder = goal && host.store.folder(goal.id);
  const setup = folder && readSetup(folder);
  if (!goal || !folder || isLive(goal)) return undefined;
  if (workerOf(folder)) return `The goal runs in the background. /goals open ${folder.shortId} takes it over.`;
  if (setup && isInGoalShell()) return FROM_GOAL_SHELL;
  const { worktree } = goal;
  if (worktree && !(isIntact(worktree) && isWithin(worktree.root, host.cwd)))
    return `The goal works only in its worktree, ${worktree.root}, and ${isIntact(worktree) ? "this Pi is elsewhere" : "that is gone"}.`;
  return setup?.launch.trusted && !trustsProject(session.ctx)
    ? "The goal was started with the project's extensions, and this Pi has not loaded them."
    : undefined;
}
