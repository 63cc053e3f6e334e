import type { Auditor } from "../../engine/audit.ts";
import { createBoundary } from "../../engine/escalate/boundary.ts";
import { investigate } from "../../engine/escalate/investigate.ts";
import { AUDIT_PROMPT } from "../../engine/escalate/prompts.ts";
import { resolveOracle, settingsOf } from "../../engine/escalate/settings.ts";
import { verdictOf } from "../../engine/escalate/verdict.ts";
import { asData, errorText } from "../../text/plain.ts";
import { sideCallHost } from "../../host/provider/side-call-host.ts";
import type { Suite } from "../../host/suite.ts";
import { type Choice, explain } from "./choice.ts";

export function createAuditor(suite: Suite, choice: Choice): Auditor {
  const { session } = suite;
  return {
    async settle() {
      if (session.closed.aborted) return { kind: "unavailable", reason: "The session has ended." };
      const chosen = choice.current();
      if (chosen.kind === "ready") return { kind: "ready", oracle: settingsOf(chosen.oracle) };
      return { kind: "unavailable", reason: explain(chosen) };
    },
    async audit(settings, objective, signal, beforeRequest) {
      try {
        const resolved = resolveOracle(settings, session.ctx.modelRegistry);
        if (resolved.kind === "invalid") return { kind: "failed", reason: `The audit cannot run: ${resolved.cause}.` };
        const outcome = await investigate(sideCallHost(suite), {
          oracle: resolved.oracle,
          boundary: await createBoundary(session.ctx.cwd),
          systemPrompt: AUDIT_PROMPT,
          prompt: asData("objective", objective),
          billTo: "goal",
          signal,
          beforeRequest,
        });
        return verdictOf(outcome);
      } catch (error) {
        return { kind: "failed", reason: `The audit cannot run: ${errorText(error)}` };
      }
    },
  };
}
