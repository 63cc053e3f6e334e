import type { Auditor } from "../../engine/audit.ts";
import type { SystemReport } from "../../engine/systems.ts";
import type { Suite } from "../../host/suite.ts";
import { createAuditor } from "./auditor.ts";
import { createChoice } from "./choice.ts";
import { createDesk } from "./desk.ts";
import { createEscalation, type Escalation } from "./escalation.ts";
import { checkHealth } from "./health.ts";
import { oracleCommand } from "./oracle.ts";

interface System {
  escalation: Escalation;
  oracle(args: string): Promise<void>;
  auditor: Auditor;
  health(): SystemReport;
}

/** `reportType` is the custom type of the entries and messages that hold a report. */
export function createSystem(suite: Suite, reportType: string): System {
  const choice = createChoice(suite);
  const desk = createDesk(suite, reportType);
  const escalation = createEscalation(suite, choice, desk);
  return {
    escalation,
    oracle: (args) => oracleCommand(suite, choice, desk, escalation, args),
    auditor: createAuditor(suite, choice),
    health: () => checkHealth(suite, choice, desk),
  };
}
