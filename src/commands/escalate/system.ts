import type { Auditor } from "../../engine/audit.ts";
import type { SystemReport } from "../../engine/systems.ts";
import type { Suite } from "../../host/suite.ts";
import { createAuditor } from "../../engine/escalate/auditor.ts";
import { createOracleSelection } from "../../engine/escalate/oracle-selection.ts";
import { createRunner } from "../../engine/escalate/investigation-runner.ts";
import { createEscalation, type Escalation } from "../../engine/escalate/escalation.ts";
import { checkHealth } from "../../engine/escalate/health.ts";
import { oracleCommand } from "./oracle.ts";

interface System {
  escalation: Escalation;
  oracle(args: string): Promise<void>;
  auditor: Auditor;
  health(): SystemReport;
}

/** `reportType` is the custom type of the entries and messages that hold a report. */
export function createSystem(suite: Suite, reportType: string): System {
  const selection = createOracleSelection(suite);
  const runner = createRunner(suite, reportType);
  const escalation = createEscalation(suite, selection, runner);
  return {
    escalation,
    oracle: (args) => oracleCommand(suite, selection, runner, escalation, args),
    auditor: createAuditor(suite, selection),
    health: () => checkHealth(suite, selection, runner),
  };
}
