// /oracle: questions that the user puts to the oracle directly.
import { fail, printResult, refuse, returnToEditor, say } from "../../../host/screen/output.ts";
import { onStop } from "../../../host/screen/stop.ts";
import type { Suite } from "../../../host/suite.ts";
import { modelId } from "../../../base/models.ts";
import type { Result } from "../investigation/consult.ts";
import { describeCancellation, describeNextStep, shareReport } from "./delivery.ts";
import type { Escalation } from "./escalation.ts";
import type { History } from "../report/history.ts";
import { ALREADY_INVESTIGATING, type InvestigationRunner } from "./investigation-runner.ts";
import { type OracleSelection, PICKER_OPEN } from "./oracle-selection.ts";
import { prepare, type OracleRequest } from "../question/preparation.ts";
import type { Report } from "../report/report.ts";
import { type Oracle, oracleNamed, resolveOracle } from "../settings.ts";

/** Without `models`, a follow-up goes to the model that it follows, and any other question to the oracle. */
export type AskOracle = (request: OracleRequest, models: readonly string[], typed: string) => Promise<void>;

interface Parts {
  selection: OracleSelection;
  runner: InvestigationRunner;
  history: History;
  escalation: Escalation;
}

export function createAsk({ session }: Suite, { selection, runner, history, escalation }: Parts): AskOracle {
  const { scope, coordinator } = session;

  /** With none, the user has been told why. */
  async function oraclesFor({ follows }: OracleRequest, models: readonly string[], typed: string): Promise<Oracle[]> {
    const { ctx } = session;
    const chosen = selection.current();
    const level = chosen.kind === "ready" ? chosen.oracle.level : undefined;
    if (models.length === 0) {
      const earlier = follows?.oracle
        ? resolveOracle(follows.oracle, ctx.modelRegistry)
        : follows?.report && oracleNamed(follows.report.model, level, ctx.modelRegistry);
      const oracle = earlier?.kind === "ready" ? earlier.oracle : await selection.obtain(typed);
      return oracle ? [oracle] : [];
    }
    const oracles = new Map<string, Oracle>();
    for (const name of models) {
      const named = oracleNamed(name, level, ctx.modelRegistry);
      if (named.kind === "invalid") {
        refuse(ctx, `--model: ${named.cause}.`, typed);
        return [];
      }
      oracles.set(`${modelId(named.oracle.model)}:${named.oracle.level}`, named.oracle);
    }
    return [...oracles.values()];
  }

  async function investigate(
    request: OracleRequest,
    oracles: Oracle[],
    typed: string,
    signal: AbortSignal,
  ): Promise<void> {
    const { ctx } = session;
    const prepared = await scope.wait(prepare(ctx, history, request, oracles, signal));
    if (signal.aborted) return fail(ctx, describeCancellation(session), "info");
    if (prepared.kind === "refused") return refuse(ctx, prepared.reason, typed);
    for (const warning of prepared.warnings) say(ctx, warning, "warning");
    const [first, ...others] = prepared.jobs;
    if (!first) return;
    const results = await runner.consultAll([first, ...others], (result) => present(result, others.length > 0));
    const stopped = results.flatMap(({ kind, consultation }) => (kind === "cancelled" ? consultation : []));
    if (stopped.length > 0) fail(ctx, describeCancellation(session, stopped), "info");
    if (ctx.mode !== "print") return;
    const reports = results.flatMap((result) => (result.kind === "report" ? result.report : []));
    const texts = reports.map((report) => headingOf(report, others.length > 0) + report.answer);
    if (texts.length > 0) await printResult(texts.join("\n\n"));
  }

  function present(result: Result, isOneOfSeveral: boolean): Result {
    const { ctx } = session;
    if (result.kind === "report") {
      const { untracked = [] } = result.report.diff ?? {};
      if (ctx.mode !== "tui" && untracked.length > 0)
        say(ctx, `Untracked files that were sent: ${untracked.join(", ")}`);
      shareReport(session, result.report, headingOf(result.report, isOneOfSeveral));
    } else if (result.kind === "failed") {
      const { consultation, reason } = result;
      const who = isOneOfSeveral ? `${consultation.oracle?.model}: ` : "";
      const advice = isOneOfSeveral && !consultation.transcript ? "" : describeNextStep(session, consultation);
      fail(ctx, who + reason + advice);
    }
    return result;
  }

  return async (request, models, typed) => {
    const { ctx } = session;
    if (selection.isPicking) return refuse(ctx, PICKER_OPEN, typed);
    const oracles = await scope.wait(oraclesFor(request, models, typed));
    if (oracles.length === 0) return;
    if (runner.isBusy) return refuse(ctx, ALREADY_INVESTIGATING, typed);
    if (escalation.isBriefing()) return refuse(ctx, "/escalate is about to consult the oracle. Wait for it.", typed);

    const work = (): Promise<void> => {
      const cleanUps = [
        // Escape belongs to the main agent or a compaction first.
        onStop(session, () => ctx.isIdle() && !coordinator.current && runner.cancel()),
        scope.onEnd(() => returnToEditor(ctx, typed)),
      ];
      return runner
        .occupy((signal) => investigate(request, oracles, typed, signal))
        .finally(() => cleanUps.forEach((cleanUp) => cleanUp()));
    };
    // A headless Pi exits when the command returns. The TUI holds typed prompts until it does.
    return ctx.hasUI ? scope.task(work) : work();
  };
}

function headingOf({ model }: Report, isOneOfSeveral: boolean): string {
  return isOneOfSeveral ? `# ${model}\n\n` : "";
}
