import type { Changes } from "../evidence.ts";
import type { PauseCause } from "../goal.ts";
import type { Totals } from "../schema.ts";
import type { Plan } from "../plan.ts";
import { exitCode, type GoalStatus } from "./status.ts";

/** How a goal stopped, for programs: `goal.onStop` and JSON mode both get this. */
export interface Outcome {
  state: string;
  cause?: PauseCause;
  reason: string;
  exitCode: number;
  objective: string;
  totals: Totals;
  steps: Plan;
  changes: Changes;
  warnings: readonly string[];
  sessionFile?: string;
}

export function outcomeOf(status: GoalStatus, changes: Changes): Outcome {
  const { state, reason, goal, totals, warnings, sessionFile } = status;
  const cause = goal.phase.kind === "paused" ? goal.phase.cause : undefined;
  const { objective, plan: steps } = goal;
  return { state, cause, reason, exitCode: exitCode(goal), objective, totals, steps, changes, warnings, sessionFile };
}
