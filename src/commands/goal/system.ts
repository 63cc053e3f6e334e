import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Auditor } from "../../engine/shared/auditor.ts";
import { NOTHING } from "../../engine/goal/goal.ts";
import { tidyClaimInput, tidyPlanInput } from "../../engine/goal/input/tool-input.ts";
import { mustStop } from "../../engine/goal/machine/state.ts";
import { describeState } from "../../engine/goal/report/status.ts";
import { createTools, type GoalTools } from "../../engine/goal/runtime/tools.ts";
import type { SystemReport } from "../../base/systems.ts";
import type { Suite } from "../../host/suite.ts";
import { runCommand } from "./command.ts";
import { keepWidget } from "../../engine/goal/pi/widget.ts";
import { Driver } from "../../engine/goal/pi/driver.ts";
import { followPi } from "../../engine/goal/pi/hooks.ts";
import { followKeys } from "../../engine/goal/pi/keys.ts";
import { keepReminders } from "../../engine/goal/pi/reminders.ts";
import { announceStops } from "../../engine/goal/pi/stops.ts";
import { drawCall, drawResult } from "./tool-rows.ts";

export interface GoalSystem {
  driver: Driver;
  command(args: string): Promise<void>;
  callTool(name: keyof GoalTools, input: unknown, signal?: AbortSignal): Promise<AgentToolResult<undefined>>;
  drawCall: typeof drawCall;
  drawResult: typeof drawResult;
  /** Throws what the model is told if a call cannot be meant as it is. */
  tidyInput(name: keyof GoalTools, input: unknown): unknown;
  report(): SystemReport;
}

export function createGoalSystem(suite: Suite, auditor: Auditor): GoalSystem {
  const driver = new Driver(suite, auditor);
  const tools = createTools(driver);
  driver.restore("it was running when this session was last open");
  followPi(driver);
  followKeys(driver);
  keepWidget(driver);
  announceStops(driver);
  keepReminders(driver);
  return {
    driver,
    command: (args) => runCommand(driver, args),
    callTool: async (name, input, signal) => ({
      content: [{ type: "text", text: await tools[name](input as never, signal) }],
      details: undefined,
      terminate: mustStop(driver.state) && driver.state.run?.grace === 0,
    }),
    drawCall,
    drawResult,
    tidyInput: (name, input) => {
      if (name === "update_goal") return tidyClaimInput(input, driver.host.hasTool("goal_pause"));
      return name === "goal_plan" ? tidyPlanInput(input) : input;
    },
    report: () => {
      const status = driver.status.get();
      const { tokens, cost } = status ? driver.totals() : NOTHING;
      return {
        state: status ? describeState(status) : "no goal",
        spent: { tokens, cost },
        spentIn: "this goal",
        findings: driver.findings,
        openView: status && (() => runCommand(driver, "")),
      };
    },
  };
}
