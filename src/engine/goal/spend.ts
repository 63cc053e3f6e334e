import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isBilledTo, type Spend, spendOf } from "../usage.ts";
import { stateData } from "./entry.ts";

/** What all of a session's goals have spent: their audits, and the responses and compactions while one was active. */
export function goalSpend(entries: readonly SessionEntry[]): Spend {
  let status: string | undefined;
  return spendOf(
    entries.filter((entry) => {
      status = stateData(entry)?.status ?? status;
      const role = entry.type === "message" && entry.message.role;
      // The model's closing words follow the entry that completes a goal.
      if (status === "complete" && role === "user") status = undefined;
      const isWork =
        role === "assistant"
          ? status === "active" || status === "complete"
          : entry.type === "compaction" && status === "active";
      return isWork || isBilledTo("goal", entry);
    }),
  );
}
