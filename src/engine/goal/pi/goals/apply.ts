// /goals apply.
import { counted } from "../../../../base/text/format.ts";
import { errorText } from "../../../../base/text/plain.ts";
import { showText } from "../../../../host/screen/output.ts";
import { describeUncovered } from "../../../shared/git/snapshot.ts";
import { readSetup } from "../../background/setup.ts";
import { isIntact } from "../../background/worktree.ts";
import { standingUndos } from "../../checkpoints/entries.ts";
import { applyTo, copiesLine } from "../../checkpoints/undo.ts";
import { checkpointsOrNone, withUndos } from "../../checkpoints/undone-steps.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { sharingObstacle } from "../../listing/news.ts";
import { setTicks } from "../../task-files/follow.ts";
import type { Connection } from "../connection.ts";

export async function applyGoal({ suite, runtime }: Connection, { folder, status }: FoundGoal): Promise<string | void> {
  const { ctx, scope } = suite.session;
  const { id, goal, cwd } = status;
  const { worktree } = goal;
  if (!worktree) return `Goal ${id} has no worktree: its changes are in ${cwd} already.`;
  if (status.running) return `Goal ${id} is ${status.state}. Wait for it, or use /goals stop ${id}.`;
  const target = readSetup(folder)?.origin ?? worktree.checkout;
  const obstacle = sharingObstacle({ store: runtime.host.store, project: status.project }, target, goal.id);
  if (obstacle) return `Nothing was changed: ${obstacle}.`;
  try {
    const { files, skipped, copies } = await scope.wait(
      runtime.host.checkpoints.with(goal, isIntact(worktree) ? cwd : target, async (history) => {
        // A worker that was killed took no last checkpoint.
        if (history.last?.running && isIntact(worktree)) await history.record(history.idleCause);
        return applyTo(history, target);
      }),
    );
    const checkpoints = checkpointsOrNone(folder);
    const finished = withUndos(goal, checkpoints).plan.filter((step) => step.status === "done");
    await scope.wait(setTicks(runtime, goal, target, finished, true));
    runtime.host.store.markSeen(status.project, folder);
    const done =
      files.length > 0
        ? `Goal ${id} is applied: ${counted(files.length, "file")} changed in ${worktree.checkout}. /goals undo ${id} all takes it out again.`
        : standingUndos(checkpoints).length > 0
          ? `Nothing was changed: what you undid stays out. /goals redo ${id} takes the last undo back.`
          : `Goal ${id} has no change that your files lack.`;
    const left = skipped.length > 0 ? [`Only in ${worktree.root}: ${describeUncovered(skipped)}.`] : [];
    await showText(ctx, [done, ...left, ...copiesLine(copies)].join("\n"));
  } catch (error) {
    return `Nothing was changed: ${errorText(error)}. The work is also on the branch ${worktree.branch}.`;
  }
}
