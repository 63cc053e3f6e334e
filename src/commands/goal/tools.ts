import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { asReason, type Goal, isLive, isUnfinished, newGoal, objectiveProblem } from "../../engine/goal/goal.ts";
import { RULES } from "../../engine/goal/prompts.ts";
import { mustStop } from "../../engine/goal/state.ts";
import { describeStatus, stateSentence } from "../../engine/goal/status.ts";
import { withoutEscapes } from "../../text/plain.ts";
import { checkClaim } from "./claim.ts";
import type { Driver } from "./driver.ts";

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

export function createTools(driver: Driver): GoalTools {
  const reply = (text: string): Result => ({
    content: [{ type: "text", text }],
    details: undefined,
    terminate: mustStop(driver.state) && driver.state.run?.grace === 0,
  });

  return {
    get_goal: () => {
      driver.publish();
      const status = driver.status.get();
      if (!status) return reply("There is no goal.");
      return reply(describeStatus(status, driver.state.briefing === "current" ? OBJECTIVE_PREVIEW : Infinity));
    },

    create_goal: async (input) => {
      const objective = withoutEscapes(input.objective).trim();
      const problem = objectiveProblem(objective);
      if (problem) throw new Error(problem);
      if (isUnfinished(driver.goal)) throw new Error("A goal already exists. Only the user can replace it.");
      // Otherwise each goal could start the next, with a fresh budget.
      if (driver.state.run?.role !== "bystander" || driver.suite.session.coordinator.held) {
        throw new Error("A goal can only be created in answer to the user's own prompt.");
      }
      const options = driver.defaultOptions(driver.settings.maxTurnsWhenModelCreated);
      const prepared = await driver.proof.prepareStart(objective, options);
      if ("reason" in prepared) throw new Error(prepared.reason);
      driver.begin("create", { ...newGoal(objective, prepared.options), baseline: prepared.baseline });
      return reply(`The goal is active. ${RULES}`);
    },

    update_goal: async (_input, signal) => reply(await checkClaim(driver, ownGoal(driver, isUnfinished), signal)),

    goal_handoff: (input) => {
      ownGoal(driver, isLive);
      const prompt = input.prompt.trim();
      if (!prompt) throw new Error("The prompt is empty. Say what is done, what is left and the next step.");
      if (Buffer.byteLength(prompt) > MAX_HANDOFF_BYTES) throw new Error("The prompt is over 32 KB. Shorten it.");
      driver.dispatch({ type: "handoff-written", prompt });
      return reply(stateSentence(driver.goal));
    },

    goal_pause: ({ reason: given, waitSeconds: seconds = 0 }) => {
      ownGoal(driver, isLive);
      const reason = asReason(given) || "no reason given";
      if (seconds > 0) driver.dispatch({ type: "wait", reason, seconds });
      else driver.dispatch({ type: "pause", cause: "blocked", reason: `blocked: ${reason}` });
      return reply(stateSentence(driver.goal));
    },
  };
}

/** The goal, if this run may change it. */
function ownGoal(driver: Driver, allowed: (goal: Goal) => boolean): Goal {
  const { goal, run } = driver.state;
  if (!goal) throw new Error("There is no goal.");
  if (!allowed(goal)) throw new Error(stateSentence(goal));
  // The user may have a paused goal finished in an ordinary prompt.
  const entitled = run?.role === "serving" || (run?.role === "bystander" && !isLive(goal));
  if (!entitled || driver.suite.session.coordinator.held) throw new Error("This run is not working on the goal.");
  return goal;
}
