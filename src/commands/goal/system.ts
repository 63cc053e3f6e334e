import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { Auditor } from "../../engine/shared/auditor.ts";
import type { GoalOrder } from "../../engine/shared/goal-starter.ts";
import { followTaskFile } from "../../engine/goal/task-files/follow.ts";
import { watchModelsEdits } from "../../engine/goal/task-files/models-edits.ts";
import { NOTHING } from "../../engine/goal/goal.ts";
import { tidyClaimInput, tidyPlanInput } from "../../engine/goal/input/tool-input.ts";
import { mustStop } from "../../engine/goal/machine/state.ts";
import { describeState } from "../../engine/goal/report/status.ts";
import { createTools, type GoalTools } from "../../engine/goal/runtime/tools.ts";
import type { SystemReport } from "../../base/systems.ts";
import type { Suite } from "../../host/suite.ts";
import { runGoalCommand, startFor } from "../../engine/goal/pi/requests.ts";
import { goalsCompletions, runGoals } from "./goals.ts";
import { keepWidget } from "../../engine/goal/pi/widget.ts";
import { connect, type Connection } from "../../engine/goal/pi/connection.ts";
import { followPi } from "../../engine/goal/pi/hooks.ts";
import { followBackground } from "../../engine/goal/pi/background/follow.ts";
import { followKeys } from "../../engine/goal/pi/keys.ts";
import { announceStops } from "../../engine/goal/pi/stops.ts";
import { watchTools } from "../../engine/goal/pi/tool-watch.ts";
import { drawCall, drawResult } from "./tool-rows.ts";

export interface GoalSystem {
  connection: Connection;
  command(args: string): Promise<void>;
  startFor(order: GoalOrder): Promise<void>;
  goals(args: string): Promise<void>;
  goalsCompletions(typed: string): AutocompleteItem[];
  callTool(name: keyof GoalTools, input: unknown, signal?: AbortSignal): Promise<AgentToolResult<undefined>>;
  drawCall: typeof drawCall;
  drawResult: typeof drawResult;
  /** Throws what the model is told if a call cannot be meant as it is. */
  tidyInput(name: keyof GoalTools, input: unknown): unknown;
  report(): SystemReport;
}

export function createGoalSystem(suite: Suite, auditor: Auditor): GoalSystem {
  const connection = connect(suite, auditor);
  const { runtime } = connection;
  const tools = createTools(runtime);
  runtime.restore("it was running when this session was last open");
  followPi(connection);
  // Before the look at protected files, which would put the untick down to a stranger.
  suite.pi.on("tool_result", watchModelsEdits(runtime));
  watchTools(connection);
  followKeys(connection);
  followTaskFile(runtime);
  followBackground(connection);
  keepWidget(connection);
  announceStops(connection);
  return {
    connection,
    command: (args) => runGoalCommand(connection, args),
    startFor: (order) => startFor(connection, order),
    goals: (args) => runGoals(connection, args),
    goalsCompletions: (typed) => goalsCompletions(connection, typed),
    callTool: async (name, input, signal) => ({
      content: [{ type: "text", text: await tools[name](input as never, signal) }],
      details: undefined,
      terminate: mustStop(runtime.state) && runtime.state.run?.grace === 0,
    }),
    drawCall,
    drawResult,
    tidyInput: (name, input) => {
      if (name === "update_goal") return tidyClaimInput(input, runtime.host.hasTool("goal_pause"));
      return name === "goal_plan" ? tidyPlanInput(input) : input;
    },
    report: () => {
      const status = runtime.status.get();
      const { tokens, cost } = status ? runtime.totals() : NOTHING;
      return {
        state: status ? describeState(status) : "no goal",
        spent: { tokens, cost },
        spentIn: "this goal",
        findings: connection.findings,
        openView: status && (() => runGoalCommand(connection, "")),
      };
    },
  };
}
