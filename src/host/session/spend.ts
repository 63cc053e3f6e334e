import type { Usage } from "@earendil-works/pi-ai";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { SpendLedger, type Spending } from "../../base/spend-ledger.ts";
import type { SystemName } from "../../base/systems.ts";
import type { Session } from "../suite.ts";

const unwritten = new WeakMap<Session, Spending[]>();

/** Enters a request in the ledger. What the disk refuses goes in with the next request. */
export function recordSpend(session: Session, system: SystemName, usage: Usage): void {
  const spending = {
    at: session.clock.now(),
    system,
    project: session.project,
    tokens: usage.totalTokens,
    cost: usage.cost.total,
  };
  const waiting = [...(unwritten.get(session) ?? []), spending];
  unwritten.set(session, waiting);
  const ledger = new SpendLedger(getAgentDir());
  try {
    for (; waiting[0]; waiting.shift()) ledger.add(waiting[0]);
  } catch {}
}
