import { statusOf } from "../../engine/qq/status.ts";
import { positions } from "../../engine/qq/stored.ts";
import type { ThreadState } from "../../engine/qq/thread.ts";
import type { SystemReport } from "../../engine/systems.ts";
import { isBilledTo, spendOf } from "../../engine/usage.ts";
import type { Session } from "../../host/suite.ts";

export function describeQq(session: Session, state: ThreadState | undefined): SystemReport {
  const entries = session.ctx.sessionManager.getEntries();
  const where = positions(entries);
  // Side turns that were not deleted still carry their own cost.
  const billed = entries.filter(
    (entry) => isBilledTo("qq", entry) || (entry.type === "message" && where.get(entry.id)?.kind !== "outside"),
  );
  return {
    state: (state && statusOf(state)?.facts.join(", ")) ?? "no side thread",
    spent: spendOf(billed),
    findings: [],
  };
}
