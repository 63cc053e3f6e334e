import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isBilledTo, type Spend, spendOf } from "../usage.ts";
import { stateData } from "./entry.ts";

/** What all of a session's goals have spent: their audits, and the responses and compactions while one was active. */
export function goalSpend(entries: readonly SessionEntry[]): Spend {
  let active = false;
  return spendOf(
    entries.filter((entry) => {
      const status = stateData(entry)?.status;
      if (status) active = status === "active";
      const isWork = entry.type === "compaction" || (entry.type === "message" && entry.message.role === "assistant");
      return (active && isWork) || isBilledTo("goal", entry);
    }),
  );
}
