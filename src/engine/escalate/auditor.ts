import type { AuditModel, Auditor } from "../audit.ts";
import { createBoundary } from "../read-only/boundary.ts";
import { type Answer, investigate, type Unanswered } from "./investigate.ts";
import { ADVICE_PROMPT, advicePrompt, AUDIT_PROMPT, auditPrompt } from "./prompts.ts";
import { resolveOracle, settingsOf } from "./settings.ts";
import { verdictOf } from "./verdict.ts";
import { errorText } from "../../text/plain.ts";
import { sideCallHost } from "../../host/provider/side-call-host.ts";
import type { Suite } from "../../host/suite.ts";
import { type OracleSelection, explain } from "./oracle-selection.ts";

export function createAuditor(suite: Suite, selection: OracleSelection): Auditor {
  const { session } = suite;
  async function ask(
    settings: AuditModel,
    systemPrompt: string,
    prompt: string,
    signal: AbortSignal,
    beforeRequest?: () => void,
  ): Promise<Answer | Unanswered> {
    try {
      const resolved = resolveOracle(settings, session.ctx.modelRegistry);
      if (resolved.kind === "invalid") return { kind: "failed", reason: `The audit cannot run: ${resolved.cause}.` };
      const boundary = await createBoundary(session.ctx.cwd);
      return await investigate(sideCallHost(suite), {
        oracle: resolved.oracle,
        boundary,
        systemPrompt,
        prompt,
        billTo: "goal",
        signal,
        beforeRequest,
      });
    } catch (error) {
      return { kind: "failed", reason: `The audit cannot run: ${errorText(error)}` };
    }
  }
  return {
    async settle() {
      if (session.closed.aborted) return { kind: "unavailable", reason: "The session has ended." };
      const chosen = selection.current();
      if (chosen.kind === "ready") return { kind: "ready", oracle: settingsOf(chosen.oracle) };
      return { kind: "unavailable", reason: explain(chosen) };
    },
    audit: async (settings, claim, ...stops) =>
      verdictOf(await ask(settings, AUDIT_PROMPT, auditPrompt(claim), ...stops)),
    async advise(settings, stuck, ...stops) {
      const outcome = await ask(settings, ADVICE_PROMPT, advicePrompt(stuck), ...stops);
      if (outcome.kind === "cancelled") return { kind: "failed", reason: "The consultation was cancelled." };
      return outcome.kind === "answer" ? { kind: "advice", text: outcome.text } : outcome;
    },
  };
}
