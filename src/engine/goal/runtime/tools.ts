import { asData, clip, withoutEscapes } from "../../../base/text/plain.ts";
import { claimCompletion } from "./completion-check.ts";
import { asBlock, asReason, type Goal, isLive, isUnfinished, newGoal, objectiveProblem } from "../goal.ts";
import { MAX_HANDOFF_BYTES } from "../prompts/handoff-notes.ts";
import { openSteps, type StepUpdate, updateSteps } from "../plan.ts";
import { tickSteps } from "../task-files/follow.ts";
import { planForModel, tasksAhead } from "../task-files/prompts.ts";
import { namedTasks } from "../task-files/start.ts";
import { newPlanText, rules } from "../prompts/prompts.ts";
import { defaultOptions } from "./goal-storage.ts";
import type { GoalRuntime } from "./runtime.ts";
import { describeStatus, stateSentence } from "../report/status.ts";

type Tool<Input> = (input: Input, signal?: AbortSignal) => string | Promise<string>;

/** Pi has checked each input against the tool's declaration, and reports a throw as the tool's error. */
export interface GoalTools {
  get_goal: Tool<object>;
  create_goal: Tool<{ objective: string }>;
  update_goal: Tool<{ status: "complete"; evidence?: string }>;
  goal_plan: Tool<{ steps: StepUpdate[] }>;
  goal_handoff: Tool<{ prompt: string }>;
  goal_pause: Tool<{ reason: string; waitSeconds?: number }>;
}

const OBJECTIVE_PREVIEW = 400;

export function createTools(runtime: GoalRuntime): GoalTools {
  const { host } = runtime;
  return {
    get_goal: () => {
      runtime.refresh();
      const status = runtime.status.get();
      if (!status) return "There is no goal.";
      return describeStatus(status, runtime.state.briefing === "current" ? OBJECTIVE_PREVIEW : Infinity, planForModel);
    },

    create_goal: async (input) => {
      const objective = withoutEscapes(input.objective).trim();
      const problem = objectiveProblem(objective);
      if (problem) throw new Error(problem);
      // Its parent's budgets could not see what it spends.
      if (host.isSubagent) throw new Error("A subagent cannot start a goal. Do the task, and report back.");
      refuseCreation(runtime);
      const { fields, notice } = await namedTasks(host.cwd, objective);
      const draft = {
        ...newGoal(objective, defaultOptions(host.settings.maxTurnsWhenModelCreated), host.now()),
        ...fields,
        objectiveByModel: true,
      };
      const prepared = await host.proof.prepareStart(draft);
      if ("reason" in prepared) throw new Error(prepared.reason);
      refuseCreation(runtime);
      if (notice) host.warn(notice);
      const goal = runtime.begin("create", { ...draft, options: prepared.options, baseline: prepared.baseline });
      return `The goal is active.\n\n${rules(goal, runtime.messenger.surroundings)}`;
    },

    update_goal: ({ evidence }, signal) => claimCompletion(runtime, ownGoal(runtime, isUnfinished), evidence, signal),

    goal_plan: async ({ steps }) => {
      const goal = ownGoal(runtime, isUnfinished);
      if (goal.options.noPlan) throw new Error("This goal has no plan. Go on with the work.");
      const result = updateSteps(goal.plan, steps);
      if ("problem" in result) {
        const plan = goal.plan.length > 0 ? `\n${asData("plan", planForModel(goal.plan))}` : "";
        throw new Error(`Nothing was changed. ${result.problem}${plan}`);
      }
      for (const { id, status } of result.steps) if (status === "done") runtime.turns.progress.stepFinished(id);
      const checkpoint = host.checkpoints.planned(goal, result.steps);
      runtime.dispatch({ type: "planned", steps: result.steps });
      await host.scope.wait(checkpoint.then(() => tickSteps(runtime, goal, result.steps)));
      if (isLive(goal) && !isLive(runtime.goal)) return stateSentence(runtime.goal);
      const plan = runtime.goal?.plan ?? [];
      const open = openSteps(plan);
      if (open.length === 0) return "No step is open. Check the whole objective, then call update_goal.";
      // The model knows the steps' texts, except for the ids that new ones got.
      if (plan.length > goal.plan.length || steps.length === 0) return newPlanText(plan);
      if (goal.taskFile) return tasksAhead(goal.plan, plan);
      return `Noted. Open steps: ${open.map(({ id }) => id).join(", ")}. Now do the next, and mark it done only once its changes are in the files.`;
    },

    goal_handoff: (input) => {
      ownGoal(runtime, isLive);
      const prompt = input.prompt.trim();
      if (!prompt) throw new Error("The prompt is empty. Say what is done, what is left and the next step.");
      if (Buffer.byteLength(prompt) > MAX_HANDOFF_BYTES) throw new Error("The prompt is over 32 KB. Shorten it.");
      runtime.dispatch({ type: "handoff-written", prompt });
      return stateSentence(runtime.goal);
    },

    goal_pause: ({ reason: given, waitSeconds: seconds, ...rest }) => {
      ownGoal(runtime, isLive);
      // A misspelt wait would otherwise be a pause that lasts all night.
      const [stray] = Object.keys(rest);
      if (!seconds && stray) throw new Error(`goal_pause has no "${stray}". To wait, give waitSeconds.`);
      if (seconds && seconds < 0) throw new Error("waitSeconds must be more than 0.");
      const reason = asReason(given) || "no reason given";
      runtime.dispatch(
        seconds ? { type: "wait", reason, seconds } : { type: "pause", cause: "blocked", reason: asBlock(given) },
      );
      return stateSentence(runtime.goal) + (seconds ? " The next message means that the wait is over." : "");
    },
  };
}

function refuseCreation({ goal, state, host }: GoalRuntime): void {
  if (goal && isUnfinished(goal)) {
    const ways = isLive(goal) ? "Go on with it." : "The user can go on with it (/goal resume).";
    const others = "Only they can change it (/goal edit), drop it (/goal clear) or replace it (/goal <objective>).";
    const objective = asData("objective", clip(goal.objective, OBJECTIVE_PREVIEW));
    throw new Error(`A goal already exists. ${stateSentence(goal)}\n${objective}\n${ways} ${others}`);
  }
  // Otherwise each goal could start the next, with a fresh budget.
  if (state.run?.role !== "bystander" || host.coordinator.held) {
    throw new Error("A goal can only be created in answer to the user's own prompt.");
  }
}

/** The goal, if this run may change it. */
function ownGoal({ state: { goal, run }, host, ownership }: GoalRuntime, allowed: (goal: Goal) => boolean): Goal {
  if (!goal) throw new Error("There is no goal.");
  if (goal.phase.kind === "complete")
    throw new Error("The goal is complete already. Call no more tools for it, and answer the user in words.");
  if (!allowed(goal)) throw new Error(stateSentence(goal));
  // The user may have a paused goal finished in an ordinary prompt.
  const entitled =
    run?.role === "serving" || (run?.role === "bystander" && !isLive(goal) && !ownership.otherOwner(goal.id));
  if (!entitled || host.coordinator.held) throw new Error("This run is not working on the goal.");
  return goal;
}
