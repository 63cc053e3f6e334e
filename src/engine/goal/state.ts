import type { RunEnd, RunOwner } from "../coordinator.ts";
import type { Fullness } from "./context.ts";
import { type Goal, isLive, type PauseCause, type Phase, type GoalOptions, type Totals } from "./goal.ts";
import type { Baseline, Claim } from "./evidence.ts";
import type { Plan } from "./plan.ts";
import type { Step } from "./progress.ts";

/** The Pi run that is under way. */
export interface Run {
  owner: RunOwner;
  /**
   * `serving` works on the goal. `retired` served one that is gone. `bystander` is the user's own work, and `apart`
   * is a side question or an escalation.
   */
  role: "serving" | "retired" | "bystander" | "apart";
  progress: boolean;
  idleResponses: number;
  /** Requests that may still go out although the goal has stopped. */
  grace: number;
  /** Whether a request was let through for the sake of a message that the user had queued. */
  yielded: boolean;
  /** Whether the goal aborted this run itself. */
  halted: boolean;
}

/** How often each thing has happened since the last progress. Retries count since the last response. */
export type Streaks = Record<"idleRuns" | "waits" | "handoffs" | "failedClaims" | "retries", number>;

/** Whether the model has the objective in its context: `never` in this session, or `lost` to a compaction or edit. */
export type Briefing = "never" | "lost" | "current";

export interface State {
  goal?: Goal;
  briefing: Briefing;
  run?: Run;
  streaks: Streaks;
  /** The phase that an abort has just ended. /compact begins with the same abort, and brings the phase back. */
  beforeAbort?: Phase;
}

export type Event =
  // From the user.
  | { type: "start"; goal: Goal }
  | { type: "resume"; options: GoalOptions; baseline?: Baseline }
  | { type: "hand-off" }
  | { type: "edit"; objective: string }
  | { type: "clear" }
  | { type: "steps-changed"; steps: Plan }
  | { type: "user-spoke" }
  // From the model's tools.
  | { type: "create"; goal: Goal }
  | { type: "wait"; reason: string; seconds: number }
  | { type: "handoff-written"; prompt: string }
  | { type: "claim-checked"; claim: Omit<Claim, "at" | "sessionIndex"> }
  // From Pi.
  | { type: "run-began"; owner: RunOwner }
  | { type: "request"; userWaiting: boolean }
  | { type: "step"; step: Step }
  | { type: "settled"; outcome: RunEnd["outcome"]; error: string; fault?: "transient" | "overflow" }
  | { type: "manual-compaction" }
  | { type: "abort-stands" }
  | { type: "compacted"; requestFollows: boolean }
  | { type: "context-read"; briefing: Briefing }
  | { type: "restored"; goal: Goal | undefined }
  | { type: "arrived"; streaks: Streaks }
  | { type: "closing"; successor?: { file: string | undefined } }
  // From the scheduler.
  | { type: "due" }
  | { type: "wake" }
  | { type: "overdue" }
  // From anywhere.
  | { type: "pause"; cause: PauseCause; reason: string };

export type Ask = "request" | "reminder";

export type Effect =
  /** Start a run. */
  | { type: "open"; briefing: Briefing; ask?: Ask }
  /** Add a note to the run, after its current step. */
  | { type: "tell"; briefing: Briefing; ask?: Ask }
  /** Give the run its objective between a compaction and the next request. */
  | { type: "steer" }
  /** Abort the run. */
  | { type: "halt" };

/** What is true when an event happens. */
export interface Facts {
  now: number;
  totals: Totals;
  context: Fullness;
  retryDelayMs: number;
}

/** Whether the run has to end before its next request, because the goal that drives it has stopped. */
export function mustStop({ goal, run }: State): boolean {
  if (run?.role !== "serving") return run?.role === "retired";
  return goal?.phase.kind !== "working" && goal?.phase.kind !== "handoff";
}

/** Whether the goal's own run is still going after its checks have passed. A change now would undo their proof. */
export function guardsProof({ goal, run }: State): boolean {
  return run?.role === "serving" && goal?.phase.kind === "complete" && Object.keys(goal.checks).length > 0;
}

/** Whether what Pi spends now is spent on the goal. */
export function isSpending({ goal, run }: State): boolean {
  return run && run.role !== "apart" ? run.role === "serving" : isLive(goal);
}
