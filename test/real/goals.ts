// The end of a goal, and the promises that every goal must keep.
import type { Driver } from "./driver.ts";
import { type Findings, PROMISES } from "./findings.ts";

const GOAL_STOPPED = /^Goal (complete|paused|interrupted)/;

export async function finishGoal(
  pi: Driver,
  { achieved, promise }: Findings,
  { turns, auditRequests = 0 }: { turns: number; auditRequests?: number },
) {
  const outcome = () => pi.notices().find((notice) => GOAL_STOPPED.test(notice));
  // A complete goal has three more responses to sum up. Any turn may also bring a request of scout's.
  const summary = 3;
  await pi.waitFor("The goal", turns * (2 + auditRequests) + summary, outcome);
  await pi.idle(summary);
  const taken = pi.responses().filter(({ usage }) => usage.output > 0).length;
  promise(PROMISES.bounded, taken <= turns + (isComplete(pi) ? summary : 0), `the goal took ${taken} turns`);
  const { cost } = (await pi.entries()).findLast(({ data }) => data?.sidekicks?.totals).data.sidekicks.totals;
  const total = await pi.cost();
  promise(PROMISES.costs, Math.abs(cost - total) < 1e-9, `the goal counts $${cost}, and its sessions $${total}`);
  const claims = pi.calls("update_goal");
  achieved("a false claim was refused", claims.length > Number(isComplete(pi)) || undefined);
  achieved("it ended", /^Goal (complete|[^\n]*)/.exec(outcome()!)![1]);
}

export const isComplete = (pi: Driver) => pi.notices().some((notice) => notice.startsWith("Goal complete"));
