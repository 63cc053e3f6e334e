import type { OracleFailure } from "../../shared/auditor.ts";
import type { Baseline, Changes, Claim } from "../evidence.ts";
import type { Flags } from "../input/flags.ts";
import type { Goal, PauseCause } from "../goal.ts";
import type { Execution } from "../progress/progress.ts";
import type { GoalOptions } from "../schema.ts";
import type { Amendment, Author } from "./protect/protection.ts";

/** What a check gets from the goal's runtime. */
export interface CheckRun {
  /** Aborted when the goal is stopped or changed. The judgement then counts for nothing. */
  signal: AbortSignal;
  /** The `evidence` that the model gave with its claim. */
  modelsWord?: string;
  onStage(stage: "verify" | "audit"): void;
  /** For the auditor: aborts `signal` if a budget is spent. */
  beforeRequest: () => void;
  /** Waits out a failed audit if `--retry` covers it. Resolves with whether to audit again. */
  awaitRetry(failure: OracleFailure): Promise<boolean>;
}

export interface Judgement {
  claim: Omit<Claim, "at" | "sessionIndex">;
  /** What the model is told about a claim that did not pass. */
  feedback?: string;
  /** Set if the user has to look at it. */
  pause?: { cause: PauseCause; reason: string };
}

export type Prepared = { options: GoalOptions; baseline: Baseline; warnings: string[] } | { reason: string };

/** What the goal's runtime needs to know of the files. No function rejects. */
export interface Proof {
  /** Applies the standing flags and the typed ones to a new goal, and records the files before the goal's first step. */
  prepareStart(goal: Goal, flags?: Flags): Promise<Prepared>;
  prepareResume(goal: Goal, flags: Flags): Promise<Prepared>;
  /** A digest that is equal whenever the files are. Undefined where changes are not tracked. */
  fingerprint(goal: Goal): Promise<string | undefined>;
  /** Puts down to `author` what has happened to the protected files since the last look. */
  lookAtProtected(goal: Goal, author: Author, inToolCall?: boolean): Promise<void>;
  /** Makes an edit of the suite's own, which `--protect` allows. Resolves with why it could not be written. */
  amendProtected(goal: Goal, amendment: Amendment): Promise<string | undefined>;
  /** Keeps a tool call of the model's for the auditor. */
  executed(goal: Goal, execution: Execution): void;
  /** Tests a claim of completion. The plan has no open step by now. */
  check(goal: Goal, run: CheckRun): Promise<Judgement>;
  /** The claim that passed, with the changes and flags as they are now. Undefined if it still has them right. */
  review(goal: Goal): Promise<Claim | undefined>;
  /** What has changed since the goal began: until now, or until it was complete. */
  changes(goal: Goal): Promise<Changes>;
}
