import type { Spend } from "./usage.ts";

export type SystemName = "escalate" | "qq" | "goal" | "scout";

export interface Finding {
  problem: string;
  fix: string;
}

/** One system's part of /sidekicks. */
export interface SystemReport {
  /** A few words, such as "paused: no progress". */
  state: string;
  spent: Spend;
  findings: Finding[];
}
