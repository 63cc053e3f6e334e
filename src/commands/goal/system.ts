import type { Auditor } from "../../engine/audit.ts";
import { describeState } from "../../engine/goal/status.ts";
import type { SystemReport } from "../../engine/systems.ts";
import { isBilledTo, spendOf } from "../../engine/usage.ts";
import type { Suite } from "../suite.ts";
import { runCommand } from "./command.ts";
import { showStatus } from "./display.ts";
import { Driver } from "./driver.ts";
import type { Relay } from "./handoff.ts";
import { followPi } from "./hooks.ts";
import { schedule } from "./scheduler.ts";
import { createTools, type GoalTools } from "./tools.ts";

export interface GoalSystem {
  command(args: string): Promise<void>;
  tools: GoalTools;
  report(): SystemReport;
}

export function createGoalSystem(suite: Suite, auditor: Auditor, relay: Relay): GoalSystem {
  const { ctx, closed } = suite.session;
  const driver = new Driver(suite);
  const sessionId = ctx.sessionManager.getSessionId();
  relay.set(sessionId, driver);
  closed.addEventListener("abort", () => relay.delete(sessionId));
  driver.restore("Pi stopped while it was running");
  followPi(driver);
  schedule(driver, relay);
  showStatus(driver);
  return {
    command: (args) => runCommand(driver, auditor, args),
    tools: createTools(driver, auditor),
    report: () => {
      const status = driver.status.get();
      return {
        state: status ? describeState(status) : "no goal",
        spent: spendOf(ctx.sessionManager.getEntries().filter((entry) => isBilledTo("goal", entry))),
        findings: driver.findings,
      };
    },
  };
}
