import type { Auditor } from "../../engine/audit.ts";
import { describeState } from "../../engine/goal/status.ts";
import type { SystemReport } from "../../engine/systems.ts";
import { goalSpend } from "../../engine/goal/spend.ts";
import type { Suite } from "../../host/suite.ts";
import { runCommand } from "./command.ts";
import { drawCall, keepWidget } from "./display.ts";
import { Driver } from "./driver.ts";
import type { Relay } from "./handoff.ts";
import { followPi } from "./hooks.ts";
import { schedule } from "./scheduler.ts";
import { announceStops } from "./stops.ts";
import { createTools, type GoalTools } from "./tools.ts";

export interface GoalSystem {
  command(args: string): Promise<void>;
  tools: GoalTools;
  drawCall: typeof drawCall;
  report(): SystemReport;
}

export function createGoalSystem(suite: Suite, auditor: Auditor, relay: Relay): GoalSystem {
  const { ctx } = suite.session;
  const driver = new Driver(suite, auditor);
  const sessionId = ctx.sessionManager.getSessionId();
  driver.restore("it was running when this session was last open");
  const welcome = relay.get(sessionId);
  if (welcome) {
    relay.delete(sessionId);
    driver.showErrand("arrival");
    welcome(driver);
  }
  followPi(driver);
  schedule(driver, relay);
  keepWidget(driver);
  announceStops(driver);
  return {
    command: (args) => runCommand(driver, args),
    tools: createTools(driver),
    drawCall,
    report: () => {
      const status = driver.status.get();
      return {
        state: status ? describeState(status) : "no goal",
        spent: goalSpend(ctx.sessionManager.getEntries()),
        findings: driver.findings,
        openView: status && (() => runCommand(driver, "")),
      };
    },
  };
}
