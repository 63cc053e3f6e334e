// When a goal's work goes on its branch. A failure gets a line.
import { existsSync, readdirSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { worktreesFolder } from "../../../../base/project.ts";
import { errorText } from "../../../../base/text/plain.ts";
import { commitWork } from "../../background/branch.ts";
import { readSetup } from "../../background/setup.ts";
import { isBackground, runnerOf } from "../../background/worker.ts";
import { isIntact } from "../../background/worktree.ts";
import { checkpointsOrNone } from "../../checkpoints/undone-steps.ts";
import type { Goal } from "../../goal.ts";
import type { GoalHost } from "../../runtime/ports.ts";
import type { GoalFolder } from "../../storage/goal-folder.ts";

/** For a goal that has stopped, or whose files an undo has changed. */
export async function commitBranch(host: GoalHost, goal: Goal, cwd: string): Promise<void> {
  const { worktree } = goal;
  if (!worktree || !isIntact(worktree)) return;
  await host.checkpoints
    .with(goal, cwd, async (history) => {
      // A Pi that was killed took no last checkpoint.
      if (history.last?.running && !runnerOf(history.folder)) await history.record(history.idleCause);
      await commitWork(history, goal, worktree);
    })
    .catch((error: unknown) =>
      host.warn(`The goal's work is not committed to ${worktree.branch}: ${errorText(error)}.`),
    );
}

/** Does for a Pi that was killed what it would have done at the goal's stop. */
export async function commitLeftovers(host: GoalHost, folder: GoalFolder): Promise<void> {
  const record = isBackground(folder) && !runnerOf(folder) && folder.read();
  if (!record || "problem" in record || !record.goal.worktree) return;
  const checkpoints = checkpointsOrNone(folder);
  const last = checkpoints.at(-1);
  if (last?.cwd === record.cwd && (last.running || checkpoints.length !== readSetup(folder)?.committedCheckpoints))
    await host.scope.wait(commitBranch(host, record.goal, record.cwd));
}

/** The same for every goal that has a worktree. */
export async function commitAllLeftovers(host: GoalHost): Promise<void> {
  const worktrees = worktreesFolder(getAgentDir());
  for (const goalId of existsSync(worktrees) ? readdirSync(worktrees) : [])
    await commitLeftovers(host, host.store.folder(goalId));
}
