// /goals remove.
import { isWithin } from "../../../../base/paths.ts";
import { endMarkedProcesses } from "../../../../host/process/goal-mark.ts";
import { confirmLoss } from "../../../../host/screen/confirm.ts";
import { say } from "../../../../host/screen/output.ts";
import { openRepository } from "../../../shared/git/repository.ts";
import { isTaken } from "../../background/branch.ts";
import { isBackground, reserveWorker } from "../../background/worker.ts";
import { deleteWorktree, isIntact } from "../../background/worktree.ts";
import { freeObjects } from "../../checkpoints/refs.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import type { GoalWorktree } from "../../schema.ts";
import type { Connection } from "../connection.ts";

export async function removeGoal(connection: Connection, found: FoundGoal, flag: string): Promise<string | void> {
  const { ctx } = connection.suite.session;
  const { folder, status } = found;
  const { id, goal } = status;
  const { worktree } = goal;
  const force = flag.toLowerCase() === "--force";
  if (flag && !force) return "Only --force may follow the id.";
  if (status.running) return `Goal ${id} is ${status.state}. Stop it first.`;
  const refusal = worktree && (await keepsWorktree(connection, found, worktree, force));
  if (refusal) return refusal;
  // It may have been resumed while the question stood.
  if (folder.runner() || (isBackground(folder) && !reserveWorker(folder).ok)) return `Goal ${id} is running again.`;
  if (isBackground(folder)) await endMarkedProcesses(goal.id);
  // The goal's own folder may be gone, and so may the repository.
  for (const cwd of new Set([status.cwd, status.project])) {
    const opened = await openRepository(cwd);
    if (opened.kind === "open") await freeObjects(opened.repository, folder);
  }
  if (worktree) await deleteWorktree(worktree);
  folder.remove();
  connection.runtime.host.store.markSeen(status.project, folder);
  const kept = worktree ? `, with its worktree. The branch ${worktree.branch} and its sessions` : ". Its sessions";
  say(ctx, `Goal ${id} is removed${kept} stay, and so does its cost in /sidekicks cost.`);
}

/** Resolves with why the worktree must stay, if so. */
async function keepsWorktree(
  { suite, runtime: { host } }: Connection,
  { status: { id, goal, cwd } }: FoundGoal,
  worktree: GoalWorktree,
  force: boolean,
): Promise<string | undefined> {
  const { ctx, scope } = suite.session;
  if (isWithin(worktree.root, ctx.cwd)) return `This Pi works in the worktree of goal ${id}. Remove it from another.`;
  const taken =
    isIntact(worktree) &&
    (await host.checkpoints.with(goal, cwd, (history) => isTaken(history, worktree)).catch(() => false));
  if (taken || force) return undefined;
  const details = `Goal ${id} may have work that you have neither applied nor merged. What is not on the branch ${worktree.branch} would be lost.`;
  if (!ctx.hasUI) return `${details} To delete its worktree all the same: /goals remove ${id} --force`;
  return (await scope.wait(confirmLoss(ctx, "Delete the goal's worktree?", details)))
    ? undefined
    : "Nothing was removed.";
}
