import type { ModelSetting } from "../schema.ts";
import type { RunEnd } from "../../../host/coordinator.ts";
import type { Judgement } from "../checks/proof.ts";
import type { Fullness } from "../context.ts";
import type { Baseline, Claim } from "../evidence.ts";
import { type CheckStage, type Goal, isLive, type PauseCause, type Phase, standingPhase } from "../goal.ts";
import type { GoalOptions, Totals } from "../schema.ts";
import type { TaskFile } from "../task-files/task.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../progress/progress.ts";
import type { Failure, Outage } from "./retry.ts";
import type { Slip } from "../progress/slips.ts";
import type { Quote } from "../user-words.ts";

/** Who began a run: the goal, a system for which the goal stands aside, or anyone else. */
export type Origin = "goal" | "apart" | "user";

/** The Pi run that is under way. */
export interface Run {
  origin: Origin;
  /** `serving` works on the goal. `retired` served one that is gone. `bystander` is the user's own work. */
  role: "serving" | "retired" | "bystander" | "apart";
  progress: boolean;
  /** Requests that may still go out although the goal has stopped. */
  grace: number;
  /** Whether a request was let through for the sake of a message that the user had queued. */
  yielded: boolean;
  /** Why the goal aborted this run itself: it was not to go on, or its response had stalled. */
  halted?: "stopped" | "stalled";
}

/** How often each thing has happened since the last progress. */
export interface Streaks {
  idleResponses: number;
  idleRuns: number;
  waits: number;
  handoffs: number;
  failedClaims: number;
  /** Since the user last spoke or resumed. Progress does not reset it, because each audit costs money. */
  rejectedAudits: number;
  /** `idleResponses` when the model was told that it is stuck. */
  warnedAt?: number;
}

/**
 * Whether the model has the objective in its context: `never` in this session, `lost` to a compaction, or only in a
 * form that the user has since `edited`.
 */
export type Briefing = "never" | "lost" | "edited" | "current";

/** What the model is to be told before its next response. */
type Notice = { kind: "stuck"; advice?: string } | { kind: "plan" | "budget" };

export type ObservedTurn = Turn & { slip?: Slip };

export interface State {
  goal?: Goal;
  briefing: Briefing;
  notices: readonly Notice[];
  run?: Run;
  streaks: Streaks;
  outage?: Outage;
  /** Whether the exchange before the goal has yet to be read. A side thread may hide it when the goal is typed. */
  lacksExchange?: boolean;
  /** Why the latest responses did nothing, where that is plain. */
  slip?: Slip;
  /** Whether the model knows that a limit is near. */
  nearLimit?: boolean;
  /** The user's model, which is selected again as soon as no run is under way. */
  owedModel?: ModelSetting;
  /** What the model has said since it was asked for a handoff. */
  remarks?: readonly string[];
  /** Whether the user's next message answers what blocks the model, and resumes the goal. */
  awaitsAnswer?: boolean;
  /** The phase that an abort has just ended. /compact begins with the same abort, and brings the phase back. */
  beforeAbort?: Phase;
}

export type ClaimResult = Omit<Claim, "at" | "sessionIndex">;

export type Event =
  // From the user.
  | { type: "start"; goal: Goal }
  | { type: "resume"; options: GoalOptions; baseline?: Baseline }
  | { type: "hand-off" }
  | { type: "edit"; objective: string; steps?: Plan }
  | { type: "task-file-read"; taskFile: TaskFile }
  | { type: "steps-changed"; steps: Plan }
  | { type: "undone"; steps: Plan; undone: Goal["undone"] }
  | { type: "clear" }
  | { type: "accepted" }
  /** Without `text`, the message came from another extension. */
  | { type: "user-spoke"; text?: string }
  | { type: "answer-declined" }
  | { type: "model-picked" }
  // From the model's tools.
  | { type: "create"; goal: Goal }
  | { type: "planned"; steps: Plan }
  | { type: "wait"; reason: string; seconds: number }
  | { type: "handoff-written"; prompt: string }
  | { type: "claim"; evidence?: string }
  | { type: "claim-reviewed"; claim: Claim }
  | { type: "claim-refused"; reason: string }
  // From Pi.
  | { type: "run-began"; origin: Origin }
  | { type: "request"; userWaiting: boolean }
  | { type: "turn"; turn: ObservedTurn }
  | { type: "settled"; outcome: RunEnd["outcome"]; failure?: Failure }
  | { type: "manual-compaction" }
  | { type: "compaction-stalled" }
  | { type: "abort-stands" }
  | { type: "compacted"; requestFollows: boolean }
  | { type: "context-read"; briefing: Briefing }
  | { type: "exchange-read"; quotes: readonly Quote[] }
  | { type: "hold-changed" }
  | { type: "restored"; goal: Goal | undefined }
  | { type: "arrived"; streaks: Streaks }
  | { type: "closing"; reason: string; successor?: { file: string | undefined } }
  // From effects.
  | { type: "due" }
  | { type: "tick" }
  | { type: "wake" }
  | { type: "model-selected" }
  | { type: "check-stage"; stage: CheckStage }
  /** Without `judgement`, the check was aborted. */
  | { type: "claim-checked"; judgement?: Judgement }
  | { type: "advised"; advice?: string }
  | { type: "handoff-waits"; what: string | undefined }
  | { type: "handoff-refused"; reason: string }
  | { type: "compaction-ended"; error?: string }
  // From anywhere.
  | { type: "pause"; cause: PauseCause; reason: string };

export type Ask = "request" | "reminder";

/** What one message tells the model. */
export interface Message {
  briefing: Briefing;
  notices?: readonly Notice[];
  slip?: Slip;
  ask?: Ask;
}

/** The phases in which the runtime has work under way. It ends in an event, or is cancelled when the phase ends. */
export const WORK = ["checking", "consulting", "switching", "compacting"] as const;
export type Work = (typeof WORK)[number];

export type Effect =
  /** Keep exactly this pending: a `due` once Pi is free, and a `tick` after a time. */
  | { type: "schedule"; due: boolean; tickInMs?: number }
  | { type: "begin"; work: Work }
  | { type: "cancel" }
  /** Start a run. */
  | ({ type: "open" } & Message)
  /** Add a note to the run, after its current step. */
  | ({ type: "tell" } & Message)
  /** Give the run its objective between a compaction and the next request. */
  | ({ type: "steer" } & Message)
  /** Tell the model that the objective in its context no longer holds. */
  | { type: "revoke"; why: "cleared" | "edited" }
  /** Change Pi's model before the next run. With `why`, the user is told. */
  | { type: "select-model"; to: ModelSetting; why?: string }
  /** Abort the run. */
  | { type: "halt" };

/** What is true when an event happens. */
export interface Facts {
  now: number;
  totals: Totals;
  /** Why `goal.maxDailyCost` stops every goal, if it does. */
  dailyCap?: string;
  context: Fullness;
  retryDelayMs: number;
  /** How long the response that is awaited has brought nothing. */
  silentMs: number;
  /** Whether the user can be told that their next message answers the model. */
  canAsk: boolean;
  /** Whether a side thread is open, which stops the goal's clock. */
  held: boolean;
  /** Pi's model. */
  model?: ModelSetting;
  /** False while another Pi runs the goal, or the goal is on its way to this session. */
  ownsGoal: boolean;
}

/** Whether the run has to end before its next request, because the goal that drives it has stopped. */
export function mustStop({ goal, run }: State): boolean {
  if (run?.role !== "serving") return run?.role === "retired";
  const kind = goal && standingPhase(goal).kind;
  return kind !== "working" && kind !== "handoff";
}

/** Whether the goal's own run is still going after its checks have passed. A change now would undo their proof. */
export function guardsProof({ goal, run }: State): boolean {
  if (run?.role !== "serving" || goal?.phase.kind !== "complete") return false;
  return !!goal.options.strict || Object.keys(goal.checks).length > 0;
}

/** Whether what Pi spends now is spent on the goal. */
export function isSpending({ goal, run }: State): boolean {
  return run && run.role !== "apart" ? run.role === "serving" : isLive(goal);
}
