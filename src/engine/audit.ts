import type { ModelThinkingLevel } from "@earendil-works/pi-ai";

/** The oracle's settings as plain data, so that a goal can store them and carry them across a handoff. */
export interface AuditModel {
  model: string;
  reasoningLevel: ModelThinkingLevel;
}

export type AuditResult =
  | { kind: "verdict"; met: boolean; missing: string[]; summary: string }
  /** `transient` marks a rate limit or a server error. */
  | { kind: "failed"; reason: string; transient?: boolean };

/** What the goal needs from the oracle. Neither function rejects. */
export interface Auditor {
  /** The oracle that is configured now, or what the user has to do to get one. */
  settle(): Promise<{ kind: "ready"; oracle: AuditModel } | { kind: "unavailable"; reason: string }>;
  /** Checks the objective against the files. The cost is recorded in the session, and billed to the goal. */
  audit(oracle: AuditModel, objective: string, signal: AbortSignal, beforeRequest?: () => void): Promise<AuditResult>;
}
