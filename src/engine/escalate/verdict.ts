import type { AuditResult } from "../audit.ts";
import { clip } from "../../text/plain.ts";
import type { Answer, Unanswered } from "./investigate.ts";

/** A verdict's text goes on to the main model. */
const MOST_FINDINGS = 20;
const LONGEST_TEXT = 1000;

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
  const findings = missing.slice(0, MOST_FINDINGS).map((item) => clip(item, LONGEST_TEXT));
  return { kind: "verdict", met, missing: findings, summary: clip(summary, LONGEST_TEXT) };
}

/** The object must start a line and end the message, a code fence aside. One that prose merely quotes does neither. */
function objectIn(text: string): Record<string, unknown> {
  try {
    return JSON.parse(/^(?:```\w*)? *(\{.*)/ms.exec(text)?.[1]?.replace(/```$/, "") ?? "") as Record<string, unknown>;
  } catch {
    return {};
  }
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
