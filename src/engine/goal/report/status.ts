import { count, duration, timeOfDay } from "../../../base/text/format.ts";
import { clip } from "../../../base/text/plain.ts";
import { BUDGETS, raiseCommand, shownLimits } from "../budget.ts";
import { describeChecks, type DescribedCheck } from "../checks/check-list.ts";
import type { ContextUse } from "../context.ts";
import type { CheckResult } from "../evidence.ts";
import { type CheckStage, type Goal, isLive, type PauseCause, standingPhase } from "../goal.ts";
import type { Totals } from "../schema.ts";
import { describePlan, planProgress } from "../plan.ts";

type GoalAction = "pause" | "accept" | "resume" | "handoff" | "clear";

/** A subcommand, or another of the goal's views. */
export type PanelChoice = GoalAction | "log" | "review" | "steps" | "sessions";

/** What holds the goal up for the moment, from outside its machine. */
export type Hold = "arrival" | { reason: string };

interface Headline {
  state: string;
  reason: string;
  mood: "busy" | "idle" | "stopped" | "failed" | "done";
  /** When a wait ends. */
  until?: number;
}

/** A snapshot of the goal, for the views and for their plain-text form. */
export interface GoalStatus extends Headline, Standing {
  goal: Goal;
  totals: Totals;
  /** When `totals` was read, if its time is still running. */
  tickingSince?: number;
  context?: ContextUse;
  sessionFile?: string;
}

/** What follows from the goal and its totals. A view cannot work it out, since it imports only types from here. */
interface Standing {
  actions: readonly GoalAction[];
  /** What sets the goal going again, such as "resume --max-cost 10" once that budget is spent. */
  resumeArguments: string;
  limits: Totals;
  progress: ReturnType<typeof planProgress>;
  /** What the checks flagged in the latest claim that they looked into. */
  warnings: readonly string[];
  checks: readonly DescribedCheck[];
}

const LISTED_SESSIONS = 5;

const EXIT_CODES: Record<PauseCause, number> = {
  error: 1,
  budget: 2,
  stalled: 3,
  blocked: 4,
  user: 5,
  interrupted: 5,
  flagged: 6,
};

const OPENING: Headline = { state: "handing off", reason: "opening the next session", mood: "busy" };

const CHECK_STAGES: Record<CheckStage, Headline> = {
  verify: { state: "verifying", reason: "running the verify command", mood: "busy" },
  audit: { state: "auditing", reason: "the oracle is checking the files", mood: "busy" },
  "audit-retry": { state: "waiting", reason: "the audit's request failed, and will be retried", mood: "idle" },
};

export function headline({ phase }: Goal, hold?: Hold): Headline {
  if (hold) return hold === "arrival" ? OPENING : { state: "held", reason: hold.reason, mood: "idle" };
  switch (phase.kind) {
    case "working":
      return { state: "active", reason: "", mood: "busy" };
    case "waiting":
      if (phase.cause === "model") return { state: "waiting", reason: phase.reason, mood: "idle", until: phase.until };
      // No retry is more than a day away.
      return {
        state: `waiting until ${timeOfDay(phase.until, phase.until)} (${phase.reason})`,
        reason: "",
        mood: "idle",
      };
    case "checking":
      return phase.stage ? CHECK_STAGES[phase.stage] : { state: "checking", reason: "", mood: "busy" };
    case "consulting":
      return { state: "consulting", reason: "the oracle is looking into why the model is stuck", mood: "busy" };
    case "compacting":
      return { state: "compacting", reason: "it stays in this session", mood: "busy" };
    case "handoff":
      return {
        state: "handing off",
        reason: phase.cause === "user" ? "you asked" : "the context is full",
        mood: "busy",
      };
    case "switching":
      return phase.waitsFor
        ? { state: "held", reason: `the handoff waits for ${phase.waitsFor}`, mood: "idle" }
        : OPENING;
    case "paused": {
      const state = phase.cause === "interrupted" ? "interrupted" : "paused";
      return { state, reason: phase.reason, mood: phase.cause === "error" ? "failed" : "stopped" };
    }
    case "moved":
      return { state: "handed off", reason: "it continues in a later session", mood: "idle" };
    case "complete":
      return { state: "complete", reason: "", mood: "done" };
  }
}

export function standingOf(goal: Goal, totals: Totals): Standing {
  return {
    actions: actionsFor(goal),
    resumeArguments: raiseCommand(goal.options.limits, totals).replace("/goal ", ""),
    limits: shownLimits(goal.options, totals),
    progress: planProgress(goal.plan),
    checks: describeChecks(goal),
    warnings:
      goal.claims.findLast(
        ({ flags, checks, outcome }) => flags ?? (outcome === "passed" || (checks.verify ?? checks.audit)),
      )?.flags ?? [],
  };
}

function actionsFor(goal: Goal): GoalAction[] {
  const phase = standingPhase(goal);
  if (phase.kind === "working") return ["pause", "handoff", "clear"];
  if (phase.kind === "waiting") return ["pause", "resume", "handoff", "clear"];
  if (phase.kind === "paused" && phase.cause === "flagged") return ["accept", "resume", "handoff", "clear"];
  if (phase.kind === "paused") return ["resume", "handoff", "clear"];
  return isLive(goal) ? ["pause", "clear"] : ["clear"];
}

/** How a headless Pi exits after working on this goal. */
export function exitCode(goal: Goal | undefined): number {
  if (goal?.phase.kind === "complete") return 0;
  return EXIT_CODES[goal?.phase.kind === "paused" ? goal.phase.cause : "interrupted"];
}

/** Such as "paused: no progress in 3 runs in a row". */
export function describeState({
  state,
  reason,
  until,
  tickingSince: now,
}: Headline & { tickingSince?: number }): string {
  const left = until === undefined || now === undefined ? "" : ` ${duration(Math.max(0, until - now) + 999)}`;
  return `${state}${left}${reason && `: ${reason}`}`;
}

export function stateSentence(goal: Goal | undefined): string {
  return goal ? `The goal is ${describeState(headline(goal))}`.replace(/(?<![.?!])$/, ".") : "There is no goal.";
}

export function describeSpend({ goal, totals }: Pick<GoalStatus, "goal" | "totals">): string {
  const limits = shownLimits(goal.options, totals);
  const parts = BUDGETS.map((budget) => {
    const limit = limits[budget.key];
    return `${budget.show(totals[budget.key])}${limit > 0 ? ` of ${budget.show(limit)}` : ""}`;
  });
  return parts.join(", ").replace(/ (tokens|turns?) of /g, " of ");
}

/** The panel as plain text. `objectiveLength` clips the objective, for a model that has it already, and `listSteps` the plan. */
export function describeStatus(status: GoalStatus, objectiveLength = Infinity, listSteps = describePlan): string {
  const { goal, context, sessionFile } = status;
  const tokens = context?.tokens === undefined ? "unknown" : count(context.tokens);
  return [
    `Goal ${describeState(status)}`,
    `Objective: ${clip(goal.objective, objectiveLength)}`,
    `Used: ${describeSpend(status)}`,
    goal.plan.length > 0 && `Steps:\n${listSteps(goal.plan)}`,
    ...status.warnings.map((warning) => `Flagged: ${warning}`),
    context && `Context: ${tokens} of ${count(context.window)} tokens, handoff at ${count(context.mark)}`,
    ...status.checks.map(
      ({ name, subjects, result }) =>
        `${name.split(" ", 1).join("")} (${subjects.join(", ")}): ${describeCheck(result)}`,
    ),
    `Session ${goal.sessionIndex}: ${[...goal.earlier.slice(-LISTED_SESSIONS).flatMap(({ file }) => file ?? []), sessionFile ?? "not saved"].join(" > ")}`,
    goal.phase.kind === "moved" && goal.phase.to && `Next session: ${goal.phase.to}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function describeCheck(check: CheckResult | undefined): string {
  return check ? `${check.passed ? "passed" : "failed"}, ${check.summary}\n${check.evidence}`.trim() : "not run yet";
}
