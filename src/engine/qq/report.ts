import { statusOf } from "./status.ts";
import { positions } from "./markers.ts";
import type { ThreadState } from "./thread.ts";
import type { SystemReport } from "../systems.ts";
import { isBilledTo, spendOf } from "../usage.ts";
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
