import { clip, oneLine } from "../../base/text/plain.ts";
import type { Claim } from "./evidence.ts";
import type { Plan } from "./plan.ts";
import type { EarlierSession, GoalFields, GoalOptions, Totals } from "./schema.ts";
import { NO_WORDS, type UserWords } from "./user-words.ts";

/** A live goal reads the clock at least this often, so a much longer gap means that the machine slept. */
export const TICK_MS = 30_000;

export const NOTHING: Totals = { turns: 0, tokens: 0, cost: 0, ms: 0 };

export const PAUSE_CAUSES = ["user", "interrupted", "error", "budget", "stalled", "blocked", "flagged"] as const;
export type PauseCause = (typeof PAUSE_CAUSES)[number];

export type CheckStage = "verify" | "audit" | "audit-retry";

export type Phase =
  | { kind: "working" }
  | { kind: "waiting"; cause: "model" | "retry"; reason: string; until: number; next?: Phase }
  /** The model is to write a handoff, and has been told so `asked` times. */
  | { kind: "handoff"; cause: "context" | "user"; asked: number }
  /** The next session opens as soon as Pi is free and nothing would be lost. */
  | { kind: "switching"; waitsFor?: string }
  /** The session cannot be replaced, and is compacted instead. */
  | { kind: "compacting"; reason: string }
  /** A claim of completion is being checked. Unless it passes, the goal goes back to `from`, which may be a pause. */
  | { kind: "checking"; from: Phase; stage?: CheckStage; evidence?: string }
  /** The oracle is writing advice for a model that is stuck. */
  | { kind: "consulting" }
  | { kind: "paused"; cause: PauseCause; reason: string }
  /** A later session has the goal. pi-goal did not record which. */
  | { kind: "moved"; to?: string }
  | { kind: "complete" };

export interface Goal extends GoalFields {
  id: string;
  objective: string;
  phase: Phase;
  options: GoalOptions;
  /** The latest claims of completion, oldest first. */
  claims: readonly Claim[];
  plan: Plan;
  words: UserWords;
  /** When it paused or completed, while it stands still. */
  stoppedAt?: number;
  /** Starts at 1, and grows with each handoff. */
  sessionIndex: number;
  /** Oldest first. */
  earlier: readonly EarlierSession[];
  /** The handoff notes that this session began with. */
  inherited?: string;
  /** The handoff notes written for the next session. */
  handoff?: string;
}

export const GOAL_TOOLS = ["get_goal", "create_goal", "update_goal", "goal_plan", "goal_handoff", "goal_pause"];

export const MAX_OBJECTIVE_BYTES = 64 * 1024;

const KEPT_CLAIMS = 50;

export function newGoal(objective: string, options: GoalOptions, now = 0): Goal {
  const id = `goal_${now.toString(36)}_${Math.random().toString(36).slice(2, 8)}`;
  const empty = { checks: {}, claims: [], plan: [], words: NO_WORDS, consulted: 0, earlier: [] };
  return { ...empty, id, objective, phase: { kind: "working" }, options, startedAt: now, sessionIndex: 1 };
}

/** Only one claim passes, so a second record of one takes the place of the first, or of the flagged one that it was. */
export function withClaims(claims: readonly Claim[], added: readonly Claim[]): readonly Claim[] {
  const passes = ({ outcome }: Claim): boolean => outcome === "passed";
  const passed = added.find(passes);
  const isReplaced = (claim: Claim): boolean =>
    passes(claim) || (claim.outcome === "flagged" && claim.at === passed?.at);
  return [...(passed ? claims.filter((claim) => !isReplaced(claim)) : claims), ...added].slice(-KEPT_CLAIMS);
}

/** The goal once the user has accepted its flagged claim. Any other goal stays as it is. */
export function accepted(goal: Goal): Goal {
  const claim = goal.claims.findLast(({ outcome }) => outcome === "flagged");
  if (!claim || goal.phase.kind !== "paused" || goal.phase.cause !== "flagged") return goal;
  const passed: Claim = { ...claim, outcome: "passed", reason: undefined, accepted: true };
  return { ...goal, phase: { kind: "complete" }, claims: withClaims(goal.claims, [passed]) };
}

/** Why this text cannot be an objective. */
export function objectiveProblem(objective: string): string | undefined {
  if (!objective) return "The objective is empty.";
  if (Buffer.byteLength(objective) <= MAX_OBJECTIVE_BYTES) return undefined;
  return "The objective is over 64 KB. Put the details in a file, and name that file in the objective.";
}

/** The phase, leaving aside a check that is under way. */
export function standingPhase({ phase }: Goal): Phase {
  return phase.kind === "checking" ? phase.from : phase;
}

/** Whether the goal goes on by itself. */
export function isLive(goal: Goal | undefined): boolean {
  return goal !== undefined && !["paused", "moved", "complete"].includes(standingPhase(goal).kind);
}

/** Whether the goal still has work to do in this session. */
export function isUnfinished(goal: Goal | undefined): boolean {
  return goal !== undefined && goal.phase.kind !== "moved" && goal.phase.kind !== "complete";
}

/** What a paused goal puts to the user, whose next message may answer it. */
export function questionOf(phase: Phase): string | undefined {
  return phase.kind === "paused" && (phase.cause === "blocked" || phase.cause === "flagged") ? phase.reason : undefined;
}

/** Makes a model's or a provider's words fit for a status line. */
export function asReason(text: string): string {
  return clip(oneLine(text).trim(), 300);
}

/** Why the model is blocked. The user has to answer it, so a question gets room for its choices. */
export function asBlock(text: string): string {
  return `blocked: ${clip(oneLine(text).trim(), 2000) || "no reason given"}`;
}

export function sessionName(objective: string, sessionIndex: number): string {
  return `goal: ${clip(oneLine(objective).replace(/ +/g, " "), 52)}${sessionIndex > 1 ? ` (${sessionIndex})` : ""}`;
}

export function interruption(reason: string): Phase {
  return { kind: "paused", cause: "interrupted", reason };
}

/** The objective, or nothing if a model wrote it. Only the user's words invoke a skill. */
export function typedObjective({ objective, objectiveByModel }: Goal): string {
  return objectiveByModel ? "" : objective;
}

/** The part of a goal's id that the user types. */
export function shortIdOf(id: string): string {
  return id.replace(/.*_/, "");
}
