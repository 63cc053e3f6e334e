import { dollars } from "../../../base/text/format.ts";
import { recordedStatus } from "../report/recorded-status.ts";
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

/** A warning for each other goal that runs in `cwd`. Two goals in one folder each take the other's edits for their own. */
export function goalsInFolder({ store, project }: Lookout, cwd: string, ownId: string | undefined): string[] {
  return store.news(project).flatMap(({ goalId, folder }) => {
    const other = goalId === ownId ? undefined : recordedStatus(folder);
    return other && "goal" in other && other.running && other.cwd === cwd
      ? `Goal ${other.id} is ${other.state}, in this same folder. Each will see the other's changes.`
      : [];
  });
}
