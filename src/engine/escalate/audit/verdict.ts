import { clip } from "../../../base/text/plain.ts";
import type { AuditResult } from "../../shared/auditor.ts";
import { readStructuredReply } from "../../shared/structured-reply.ts";
import { failed, type InvestigationEnd } from "../investigation/outcome.ts";

type Verdict = Extract<AuditResult, { kind: "verdict" }>;

/** A verdict's text goes on to the main model. */
const MOST_FINDINGS = 20;
const LONGEST_TEXT = 1000;

/** The auditor's own verdict, if its message has one. `sources` are the texts that it has read, and may be quoting. */
export function readVerdict(text: string, sources: readonly string[]): Verdict | undefined {
  const reply = readStructuredReply(text, asVerdict, sources);
  // Doubt about a verdict that fails the goal passes nothing.
  const isUnmet = reply.kind === "doubtful" && reply.values.every(({ met }) => !met);
  const verdict = reply.kind === "plain" ? reply.value : isUnmet ? reply.values.at(-1) : undefined;
  return verdict?.met && verdict.missing.length > 0 ? undefined : verdict;
}

/** Whatever leaves doubt is a failure, so that it can never pass a goal. Using the whole allowance leaves none. */
export function auditResult(outcome: InvestigationEnd, sources: readonly string[]): AuditResult {
  if (outcome.kind === "cancelled") return failed("The audit was cancelled.");
  if (outcome.kind === "failed") return outcome;
  const verdict = readVerdict(outcome.text, sources);
  // What an audit found missing before a failure cut it short is still missing.
  if (outcome.interruption && verdict?.met !== false) return outcome.interruption;
  return verdict ?? failed("The auditor's answer was not a usable verdict.");
}

function asVerdict({ met: given, missing, unverified, summary }: Record<string, unknown>): Verdict | undefined {
  const met = typeof given === "string" ? { true: true, false: false }[given.toLowerCase()] : given;
  if (typeof met !== "boolean") return undefined;
  const gaps = asFindings(unverified);
  return {
    kind: "verdict",
    met,
    missing: asFindings(missing),
    ...(gaps.length > 0 && { unverified: gaps }),
    summary: typeof summary === "string" ? clip(summary, LONGEST_TEXT) : "",
  };
}

function asFindings(given: unknown): string[] {
  return [given ?? []]
    .flat()
    .map((item) => (typeof item === "string" ? item.trim() : JSON.stringify(item)))
    .filter((item) => item !== "")
    .slice(0, MOST_FINDINGS)
    .map((item) => clip(item, LONGEST_TEXT));
}
