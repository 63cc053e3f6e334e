import type { Suite } from "../../../host/suite.ts";
import { clip, errorText } from "../../../base/text/plain.ts";
import { type AuditModel, type Auditor, type GoalBrief, LONGEST_AUDITED_DIFF } from "../../shared/auditor.ts";
import { cutDiff } from "../../shared/git/diff.ts";
import { investigate, type InvestigationJob } from "../investigation/investigate.ts";
import { explain, type OracleSelection } from "../pi/oracle-selection.ts";
import { failed, type InvestigationEnd } from "../investigation/outcome.ts";
import { AUDIT, diffRoom, LONGEST_REPORT, ORACLE, type OraclePolicy } from "../investigation/policy.ts";
import { ADVICE_PROMPT, advicePrompt, withFolders } from "../investigation/prompts.ts";
import { type Oracle, resolveOracle, settingsOf } from "../settings.ts";
import { NO_WORKING_DIRECTORY, setUp } from "../setup.ts";
import { newTranscript, tell, textOf } from "../investigation/transcript.ts";
import { AUDIT_PROMPT, auditPrompt } from "./prompt.ts";
import { auditResult, readVerdict } from "./verdict.ts";

type AuditorJob = Pick<InvestigationJob, "transcript" | "signal" | "beforeRequest" | "isVerdict"> & {
  goal: GoalBrief;
};

export function createAuditor(suite: Suite, selection: OracleSelection): Auditor {
  async function ask(
    settings: AuditModel,
    rules: OraclePolicy,
    { goal, ...task }: AuditorJob,
    prompt: (oracle: Oracle) => string,
  ): Promise<InvestigationEnd> {
    try {
      const { ctx } = suite.session;
      const resolved = resolveOracle(settings, ctx.modelRegistry);
      if (resolved.kind === "invalid") return failed(`The oracle cannot run: ${resolved.cause}.`);
      const { oracle } = resolved;
      const setup = await setUp(ctx, rules, oracle.level, [], goal.objectiveByModel ? "" : goal.objective);
      if (!setup) return failed(NO_WORKING_DIRECTORY);
      tell(task.transcript, withFolders(prompt(oracle), setup.boundary.extraRoots));
      return await investigate(suite, { ...setup, ...task, oracle, billTo: "goal" });
    } catch (error) {
      return failed(`The oracle cannot run: ${errorText(error)}`);
    }
  }

  return {
    async settle() {
      const chosen = selection.current();
      if (chosen.kind === "ready") return { kind: "ready", oracle: settingsOf(chosen.oracle) };
      return { kind: "unavailable", reason: explain(chosen) };
    },

    async audit(settings, claim, signal, beforeRequest) {
      const transcript = newTranscript(AUDIT_PROMPT);
      // A line number or a diff's sign before each line must not hide that a verdict was copied.
      const sources = (): string[] =>
        transcript.messages
          .filter(({ role }) => role !== "assistant")
          .map((message) => textOf(message).replace(/^(?:(?:\S*[:-])?\d+[:-] |\+)/gm, ""));
      const isVerdict = (text: string): boolean => readVerdict(text, sources()) !== undefined;
      const task = { transcript, signal, beforeRequest, isVerdict, goal: claim };
      const outcome = await ask(settings, AUDIT, task, ({ model }) => {
        const room = diffRoom(model, LONGEST_AUDITED_DIFF);
        if (!claim.diff) return auditPrompt(claim, room / 6);
        const { files, omitted } = cutDiff(claim.diff.files, room);
        return auditPrompt({ ...claim, diff: { files, omitted: [...omitted, ...claim.diff.omitted] } }, room / 6);
      });
      const result = auditResult(outcome, sources());
      if (result.kind === "verdict" || !result.failure) return result;
      return { ...result, reason: `${result.reason} For another model, run /escalate set and /goal resume --audit.` };
    },

    async advise(settings, stuck, signal, beforeRequest) {
      const task = { transcript: newTranscript(ADVICE_PROMPT), signal, beforeRequest, goal: stuck };
      const outcome = await ask(settings, ORACLE, task, () => advicePrompt(stuck));
      if (outcome.kind === "cancelled") return failed("The consultation was cancelled.");
      return outcome.kind === "answer" ? { kind: "advice", text: clip(outcome.text, LONGEST_REPORT) } : outcome;
    },
  };
}
