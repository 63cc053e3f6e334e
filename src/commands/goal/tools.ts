import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Auditor } from "../../engine/audit.ts";
import { describeFailure, judgeClaim, type Judgement } from "../../engine/goal/checks.ts";
import { asReason, type Goal, isLive, isUnfinished, newGoal, objectiveProblem } from "../../engine/goal/goal.ts";

import { RULES } from "../../engine/goal/prompts.ts";
import { mustStop } from "../../engine/goal/state.ts";
import { describeState, describeStatus, headline } from "../../engine/goal/status.ts";
import type { Driver } from "./driver.ts";
import { runVerify } from "./verify.ts";

type Result = AgentToolResult<undefined>;
type Tool<Input> = (input: Input, signal?: AbortSignal) => Result | Promise<Result>;

/** Pi has checked each input against the declaration in register.ts, and reports a throw as the tool's error. */
export interface GoalTools {
  get_goal: Tool<object>;
  create_goal: Tool<{ objective: string }>;
  update_goal: Tool<{ status: "complete" }>;
  goal_handoff: Tool<{ prompt: string }>;
  goal_pause: Tool<{ reason: string; waitSeconds?: number }>;
}

const MAX_HANDOFF_BYTES = 32 * 1024;
const OBJECTIVE_PREVIEW = 400;

export function createTools(driver: Driver, auditor: Auditor): GoalTools {
  const reply = (text: string): Result => ({
    content: [{ type: "text", text }],
    details: undefined,
    terminate: mustStop(driver.state) && driver.state.run?.grace === 0,
  });
  const stateNow = (): string => (driver.goal ? `The goal is ${describeState(headline(driver.goal))}.` : "");

  return {
    get_goal: () => {
      driver.publish();
      const status = driver.status.get();
      if (!status) return reply("There is no goal.");
      return reply(describeStatus(status, driver.state.briefing === "current" ? OBJECTIVE_PREVIEW : Infinity));
    },

    create_goal: (input) => {
      const objective = input.objective.trim();
      const problem = objectiveProblem(objective);
      if (problem) throw new Error(problem);
      if (isUnfinished(driver.goal)) throw new Error("A goal already exists. Only the user can replace it.");
      // Otherwise each goal could start the next, with a fresh budget.
      if (driver.state.run?.role !== "bystander" || driver.suite.session.coordinator.held) {
        throw new Error("A goal can only be created in answer to the user's own prompt.");
      }
      driver.begin("create", newGoal(objective, driver.defaultTerms(driver.settings.maxTurnsWhenModelCreated)));
      return reply(`The goal is active. ${RULES}`);
    },

    update_goal: async (_input, signal) => {
      const judgement = await judge(driver, auditor, ownGoal(driver, isUnfinished), signal);
      if (judgement.kind === "unjudged") {
        const reason = asReason(`the audit gave no verdict. ${judgement.reason}`);
        driver.dispatch({ type: "pause", cause: "error", reason });
        return reply(`Not complete: ${reason}`);
      }
      driver.dispatch({ type: "claim-checked", checks: judgement.checks, passed: judgement.kind === "passed" });
      if (judgement.kind === "passed") return reply("The goal is complete. Sum up the result for the user.");
      const next = isLive(driver.goal) ? "The objective stands. Fix this, then call update_goal again." : stateNow();
      return reply(`${describeFailure(judgement.checks, driver.goal?.terms.verify)}\n${next}`);
    },

    goal_handoff: (input) => {
      ownGoal(driver, isLive);
      const prompt = input.prompt.trim();
      if (!prompt) throw new Error("The prompt is empty. Say what is done, what is left and the next step.");
      if (Buffer.byteLength(prompt) > MAX_HANDOFF_BYTES) throw new Error("The prompt is over 32 KB. Shorten it.");
      driver.dispatch({ type: "handoff-written", prompt });
      return reply(stateNow());
    },

    goal_pause: ({ reason: given, waitSeconds: seconds = 0 }) => {
      ownGoal(driver, isLive);
      const reason = asReason(given) || "no reason given";
      if (seconds > 0) driver.dispatch({ type: "wait", reason, seconds });
      else driver.dispatch({ type: "pause", cause: "blocked", reason: `blocked: ${reason}` });
      return reply(stateNow());
    },
  };
}

/** The goal, if this run may change it. */
function ownGoal(driver: Driver, allowed: (goal: Goal) => boolean): Goal {
  const { goal, run } = driver.state;
  if (!goal) throw new Error("There is no goal.");
  if (!allowed(goal)) throw new Error(`The goal is ${describeState(headline(goal))}.`);
  // The user may have a paused goal finished in an ordinary prompt.
  const entitled = run?.role === "serving" || (run?.role === "bystander" && !isLive(goal));
  if (!entitled || driver.suite.session.coordinator.held) throw new Error("This run is not working on the goal.");
  return goal;
}

/** Runs the checks. They end, and count for nothing, when the run is aborted or the goal is changed under them. */
async function judge(driver: Driver, auditor: Auditor, goal: Goal, run?: AbortSignal): Promise<Judgement> {
  const { closed } = driver.suite.session;
  const outdated = new AbortController();
  const signal = AbortSignal.any([closed, outdated.signal, ...(run ? [run] : [])]);
  const unsubscribe = driver.status.subscribe(() => {
    const now = driver.goal;
    const sameChecks = now?.terms.verify === goal.terms.verify && now?.terms.oracle === goal.terms.oracle;
    const halted = isLive(goal) && !isLive(now);
    if (now?.id !== goal.id || now.objective !== goal.objective || !sameChecks || halted) outdated.abort();
  });
  try {
    const judgement = await judgeClaim(
      goal,
      {
        runCommand: (command, stop) => runVerify(driver, command, stop),
        audit: (oracle, objective, stop) => auditor.audit(oracle, objective, stop),
        onStage: (stage) => closed.aborted || driver.showErrand(stage),
      },
      signal,
    );
    if (signal.aborted) throw new Error("Not complete: the user stopped the checks or changed the goal.");
    return judgement;
  } finally {
    unsubscribe();
    if (!closed.aborted) driver.showErrand(undefined);
  }
}
