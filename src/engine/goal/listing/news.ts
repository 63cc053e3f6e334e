import { topOf } from "../../../base/project.ts";
import { dollars } from "../../../base/text/format.ts";
import { type RecordedStatus, recordedStatus } from "../report/recorded-status.ts";
import type { Lookout } from "./find-goal.ts";
import { groupOf } from "./goal-list.ts";

/**
 * What the project's goals did since the user last looked, as in "2 complete, 1 needs you, $4.10. /goals". They count
 * as seen afterwards. The goal of `sessionFile` is on the screen already.
 */
export function takeNews({ store, project }: Lookout, sessionFile?: string): string | undefined {
  const counts = { complete: 0, "needs you": 0, running: 0 };
  let cost = 0;
  for (const { folder, costBefore } of store.news(project)) {
    const status = recordedStatus(folder);
    const known = status && "goal" in status ? status : undefined;
    if (!known?.running) store.markSeen(project, folder);
    if (!known || known.cleared || (sessionFile && known.sessionFile === sessionFile)) continue;
    const group = groupOf(known);
    counts[group === "done" ? "complete" : group]++;
    if (!known.running) cost += Math.max(0, known.totals.cost - costBefore);
  }
  if (counts.complete + counts["needs you"] === 0) return undefined;
  const parts = Object.entries(counts).flatMap(([what, count]) =>
    count === 0 ? [] : `${count} ${count > 1 ? what.replace("needs", "need") : what}`,
  );
  return `Goals: ${parts.join(", ")}, ${dollars(cost)}. /goals`;
}

/** The other goals that run in the work tree of `cwd`. A checkpoint takes all of it, so each counts any edit as its own. */
function goalsSharing({ store, project }: Lookout, cwd: string, ownId: string | undefined): RecordedStatus[] {
  return store.news(project).flatMap(({ goalId, folder }) => {
    const other = goalId === ownId ? undefined : recordedStatus(folder);
    return other && "goal" in other && other.running && topOf(other.cwd) === topOf(cwd) ? other : [];
  });
}

/** Why a goal's work may not be written to the files of `cwd` now. */
export function sharingObstacle(lookout: Lookout, cwd: string, ownId: string): string | undefined {
  const [other] = goalsSharing(lookout, cwd, ownId);
  return other && `goal ${other.id} is at work on the same files. Wait, or use /goals stop ${other.id}`;
}

/** A warning for each of `goalsSharing`. */
export function goalsInFolder(lookout: Lookout, cwd: string, ownId: string | undefined): string[] {
  return goalsSharing(lookout, cwd, ownId).map((other) => {
    const place = other.cwd === cwd ? "folder" : "repository";
    return `Goal ${other.id} is ${other.state}, in this same ${place}. Each will see the other's changes.`;
  });
}
