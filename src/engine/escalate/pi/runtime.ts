import type { Suite } from "../../../host/suite.ts";
import type { Auditor } from "../../shared/auditor.ts";
import type { SystemReport } from "../../../base/systems.ts";
import { createAuditor } from "../audit/auditor.ts";
import { browse } from "./browser.ts";
import { type AskOracle, createAsk } from "./direct-questions.ts";
import { createEscalation, type Escalation } from "./escalation.ts";
import { checkHealth } from "./health.ts";
import { type Consultation, History } from "../report/history.ts";
import { InvestigationRunner } from "./investigation-runner.ts";
import { createOracleSelection } from "./oracle-selection.ts";
import { createReviews, type Reviews } from "./reviews.ts";
import type { GoalStarter } from "../../shared/goal-starter.ts";
import type { OracleSettings } from "../settings.ts";

/** What a handoff takes to the next session. */
export interface Carried {
  oracle: OracleSettings | undefined;
  consultations: readonly Consultation[];
}

export interface OracleRuntime {
  ask: AskOracle;
  escalation: Escalation;
  runner: InvestigationRunner;
  history: History;
  reviews: Reviews;
  auditor: Auditor;
  health(): Promise<SystemReport>;
  leave(): Carried;
}

export function createRuntime(suite: Suite, goals: GoalStarter, carried: Carried | undefined): OracleRuntime {
  const { session } = suite;
  const selection = createOracleSelection(suite, carried?.oracle);
  const history = new History(session.ctx.sessionManager.getEntries(), carried?.consultations);
  const runner = new InvestigationRunner(suite, history);
  const escalation = createEscalation(suite, selection, runner);
  const ask = createAsk(suite, { selection, runner, history, escalation });
  const reviews = createReviews(session, history, goals);
  return {
    ask,
    reviews,
    escalation,
    runner,
    history,
    auditor: createAuditor(suite, selection),
    health: async () => ({
      ...(await checkHealth(suite, selection, runner)),
      openView: history.reports.length > 0 ? () => browse(session, { history, ask, reviews }) : undefined,
    }),
    leave: () => ({ oracle: selection.forSession, consultations: history.all }),
  };
}
