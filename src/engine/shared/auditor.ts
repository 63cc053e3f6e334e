import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ProviderFailure } from "../../host/provider/failure.ts";
import type { Diff } from "./git/diff.ts";

/** The oracle's settings as plain data, so that a goal can store them and carry them across a handoff. */
export interface AuditModel {
  model: string;
  reasoningLevel: ModelThinkingLevel;
}

/** How much of a diff an audit takes, in characters. It cuts a longer one by whole files, and names the rest. */
export const LONGEST_AUDITED_DIFF = 200_000;

/** A goal, as the oracle is told of it. Each text is passed on as data. */
export interface GoalBrief {
  objective: string;
  /** Only an objective of the user's own opens the files with secrets that it names. */
  objectiveByModel?: boolean;
  /** The steps, each with its status and note. */
  plan?: string;
  /** What the user typed during the goal and just before it, verbatim. */
  userWords?: string;
}

export interface AuditRequest extends GoalBrief {
  /** The tasks of the files that the user pointed at, as they were before the model could edit them. */
  taskFiles?: string;
  /** What has changed since the goal began, with paths from the working directory. */
  diff?: Diff;
  /** Why there is no diff. */
  noDiff?: string;
  /** The verify command, which has passed, and the end of what it printed. */
  verify?: { command: string; output: string; counts?: string };
  /** The project's context files, such as AGENTS.md. */
  instructions?: string;
  /** The texts of the skills that the objective invokes. */
  skills?: string;
  commits?: string;
  /** The model's shell commands, each with its exit code. */
  commands?: string;
  /** The `evidence` that the model gave with its claim. */
  modelsWord?: string;
  lastMessage?: string;
  /** What the last audit of this goal found missing. */
  earlierFindings?: string;
  /** What the goal's own checks noticed, such as a deleted test. */
  warnings?: string[];
}

export interface AdviceRequest extends GoalBrief {
  /** What the model has tried lately, and how that failed. */
  failures: string;
}

export interface OracleFailure {
  kind: "failed";
  /** In plain words. */
  reason: string;
  /** Marks a rate limit or a server error. */
  transient?: boolean;
  /** Set if a request failed. The oracle has already retried, as far as its own time allowed. */
  failure?: ProviderFailure;
}

/** `unverified` has the requirements that no file or record can show. */
export type AuditResult =
  | { kind: "verdict"; met: boolean; missing: string[]; unverified?: string[]; summary: string }
  | OracleFailure;
type AdviceResult = { kind: "advice"; text: string } | OracleFailure;

/**
 * What the goal needs from the oracle. No function rejects. Costs are recorded in the session, and billed to the goal.
 * `beforeRequest` may abort `signal`, and that request is then not sent.
 */
export interface Auditor {
  /** The oracle that is configured now, or what the user has to do to get one. */
  settle(): Promise<{ kind: "ready"; oracle: AuditModel } | { kind: "unavailable"; reason: string }>;
  /** Checks a claim of completion against the files. */
  audit(oracle: AuditModel, claim: AuditRequest, signal: AbortSignal, beforeRequest?: () => void): Promise<AuditResult>;
  /** Looks into why the model is stuck, and writes advice for it. */
  advise(
    oracle: AuditModel,
    stuck: AdviceRequest,
    signal: AbortSignal,
    beforeRequest?: () => void,
  ): Promise<AdviceResult>;
}
