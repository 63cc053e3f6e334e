import { statusOf } from "./thread/status.ts";
import { positions } from "./thread/markers.ts";
import type { ThreadState } from "./thread/thread.ts";
import type { SystemReport } from "../../base/systems.ts";
import { isBilledTo, spendOf } from "../../base/usage.ts";
import { readSettings } from "../../host/settings.ts";
import type { Suite } from "../../host/suite.ts";
import type { MainRequest } from "./btw/context.ts";
import type { AnswerHistory } from "./history.ts";
import { QQ_SETTINGS } from "./settings.ts";

export function describeQq(
  suite: Suite,
  state: ThreadState | undefined,
  main: MainRequest,
  history: AnswerHistory,
): SystemReport {
  const { pi, session } = suite;
  const kept = history.exchanges.length;
  const idle = kept > 0 ? `${kept} side answer${kept > 1 ? "s" : ""} to reopen` : "no side thread";
  const reopen = session.lazy(() => import("./btw/btw.ts"));
  const entries = session.ctx.sessionManager.getEntries();
  const where = positions(entries);
  // Side turns that were not deleted still carry their own cost.
  const billed = entries.filter(
    (entry) => isBilledTo("qq", entry) || (entry.type === "message" && where.get(entry.id)?.kind !== "outside"),
  );
  return {
    state: (state && statusOf(state)?.facts.join(", ")) ?? idle,
    spent: spendOf(billed),
    findings: readSettings(pi, "qq", QQ_SETTINGS).findings,
    openView: kept > 0 ? async () => new (await reopen.get()).Btw(suite, main, history).showPanel() : undefined,
  };
}
