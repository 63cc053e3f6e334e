import type { AuditResult } from "../audit.ts";
import { clip } from "../../text/plain.ts";
import type { Answer, Unanswered } from "./investigate.ts";

/** A verdict's text goes on to the main model. */
const MOST_FINDINGS = 20;
const LONGEST_TEXT = 1000;

/** Reads the auditor's final message. Whatever leaves doubt is a failure, so that it can never pass a goal. */
export function verdictOf(outcome: Answer | Unanswered): AuditResult {
  if (outcome.kind === "cancelled") return { kind: "failed", reason: "The audit was cancelled." };
  if (outcome.kind === "failed") {
    return { ...outcome, reason: outcome.reason.replace("/escalate set", "/escalate set and /goal resume --audit") };
  }
  const { met, missing = [], summary } = objectIn(outcome.text);
  // What an audit found missing before a limit cut it short is still missing.
  if (outcome.limit && met !== false) {
    return { kind: "failed", reason: `The audit was cut short at the limit of ${outcome.limit}.` };
  }
  if (typeof met !== "boolean" || typeof summary !== "string" || !isTextList(missing)) {
    return { kind: "failed", reason: "The auditor's answer was not a usable verdict." };
  }
  if (met && missing.length > 0) {
    return { kind: "failed", reason: "The auditor called the objective met, yet listed missing work." };
  }
  const findings = missing.slice(0, MOST_FINDINGS).map((item) => clip(item, LONGEST_TEXT));
  return { kind: "verdict", met, missing: findings, summary: clip(summary, LONGEST_TEXT) };
}

/**
 * An object that passes the goal must be the only one that starts a line, and end the message, a code fence aside. One
 * that prose merely quotes does not. An object that fails the goal may have prose around it.
 */
function objectIn(text: string): Record<string, unknown> {
  const starts = [...text.matchAll(/(?<=^(?:```\w*)? *)\{/gm)].map(({ index }) => index);
  const whole = parse(text.slice(starts[0] ?? text.length).replace(/```$/, ""));
  const last = parse(text.slice(starts.at(-1) ?? text.length, text.lastIndexOf("}") + 1));
  return whole ?? (last?.met === false ? last : {});
}

function parse(json: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
