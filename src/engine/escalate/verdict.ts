import type { AuditResult } from "../audit.ts";
import type { Answer, Unanswered } from "./investigate.ts";

/** Reads the auditor's final message. Whatever leaves doubt is a failure, so that it can never pass a goal. */
export function verdictOf(outcome: Answer | Unanswered): AuditResult {
  if (outcome.kind === "cancelled") return { kind: "failed", reason: "The audit was cancelled." };
  if (outcome.kind === "failed") return outcome;
  if (outcome.limit) return { kind: "failed", reason: `The audit was cut short at the limit of ${outcome.limit}.` };
  const { met, missing, summary } = objectIn(outcome.text);
  if (typeof met !== "boolean" || typeof summary !== "string" || !isTextList(missing)) {
    return { kind: "failed", reason: "The auditor's answer was not a usable verdict." };
  }
  if (met && missing.length > 0) {
    return { kind: "failed", reason: "The auditor called the objective met, yet listed missing work." };
  }
  return { kind: "verdict", met, missing, summary };
}

/** From the first brace to the last, which drops a code fence or a lead-in. Two objects do not parse. */
function objectIn(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)) as Record<string, unknown>;
  } catch {
    return {};
  }
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
