// What a check is. check-list.ts has them all.
import type { ModelDirectory } from "../../../base/models.ts";
import type { Auditor, AuditRequest } from "../../shared/auditor.ts";
import type { Folders } from "../../shared/git/work-tree.ts";
import type { CheckpointKeeper } from "../checkpoints/keeper.ts";
import type { Baseline, Checks } from "../evidence.ts";
import type { Goal } from "../goal.ts";
import type { Flags } from "../input/flags.ts";
import type { GoalOptions } from "../schema.ts";
import type { GoalStore } from "../storage/goal-store.ts";
import type { Inspection } from "./baseline.ts";
import type { CheckRun, Judgement } from "./proof.ts";
import type { Protection } from "./protect/protection.ts";

export interface Check {
  /** The key of its result in a claim's `checks`. */
  id: string;
  /** Takes its flags into the options, and records what it will compare with. Resolves with why the goal cannot go. */
  prepare?(setup: CheckSetup): Promise<string | void>;
  /** Resolves with why the claim does not pass, which ends the trial. */
  run(trial: Trial): Promise<Objection | void>;
  /** Nothing if the goal has not asked for this check. */
  describe?(goal: Goal): CheckDescription | undefined;
}

export interface ProofDeps {
  folders: Folders;
  store: GoalStore;
  checkpoints: CheckpointKeeper;
  protection: Protection;
  auditor: Auditor;
  models: ModelDirectory;
  /** Resolves with why the command failed, such as "exited with code 1". */
  runCommand(command: string, onLine: (line: string) => void, signal?: AbortSignal): Promise<string | undefined>;
  /** Shows `label` while `work` runs. The signal is aborted when the user stops it. */
  withProgress<T>(label: string, work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  /** What the model was given besides the objective, and what it said last. */
  conversation(objective: string): Pick<AuditRequest, "instructions" | "skills" | "lastMessage">;
}

/** A goal on its way to a start or a resume. The checks fill in `options`, `baseline` and `warnings`. */
export interface CheckSetup {
  /** As it was before the flags. */
  readonly goal: Goal;
  readonly isNew: boolean;
  /** The standing flags, with the typed ones over them. */
  readonly flags: Flags;
  readonly typed: Flags;
  readonly deps: ProofDeps;
  readonly options: GoalOptions;
  readonly baseline: Baseline;
  readonly warnings: string[];
}

/** A claim on its way through the checks. Each adds what it found for the ones after it. */
export interface Trial {
  readonly goal: Goal;
  readonly run: CheckRun;
  readonly deps: ProofDeps;
  /** The goal's work, as it was before any check ran. */
  readonly work: Inspection;
  readonly checks: Checks;
  /** Why the result proves less than it seems to. The model gets one chance to mend each. */
  readonly flags: string[];
  /** What could not be checked. It is flagged too, but the model cannot mend it. */
  readonly gaps: string[];
  readonly forAuditor: Partial<AuditRequest>;
}

export interface Objection {
  /** One line for the user. */
  reason: string;
  /** What the model is to do. Without it, the claim is neither passed nor rejected. */
  advice?: string;
  evidence?: string;
  pause?: Judgement["pause"];
}

export interface CheckDescription {
  /** Such as "Verify". */
  name: string;
  /** Takes the place of `name` where room is short. */
  label?: string;
  /** The command, the patterns or the model. */
  subjects: string[];
  /** What completion needs of the subjects, such as "a pass of". */
  need: string;
  /** What the model has to know of it. */
  rule: string;
  /** What the check found before the goal's first step. */
  atStart?: string;
}
