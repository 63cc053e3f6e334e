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
