import { clip } from "../../../base/text/plain.ts";
import { modelId } from "../../../base/models.ts";
import type { CitationCheck } from "./citations.ts";
import type { ReviewFinding } from "./findings.ts";
import type { FileVersions } from "../investigation/file-versions.ts";
import type { OracleAnswer } from "../investigation/outcome.ts";
import { LONGEST_REPORT } from "../investigation/policy.ts";

/** What a report's entry or message stores in the session. Release 0.1.0 stored only the first four fields. */
export interface Report {
  model: string;
  /** The user's words. */
  question?: string;
  /** With its closing notes, as the main model and a client read it. */
  answer: string;
  /** Whether a limit or a failure cut the investigation or the answer short. */
  truncated: boolean;
  id?: string;
  /** The id of the consultation that this one follows up. */
  follows?: string;
  /** Set for /escalate, whose request is already in the transcript. */
  escalated?: boolean;
  /** Set for a `--diff` with no question. */
  review?: boolean;
  /** `cost` is in dollars. */
  work?: { cost: number; ms: number; filesRead: number; citations: number; citationsHeld: number };
  diff?: SentDiff;
  /** Of a review or a recheck, in the order of their numbers. */
  findings?: ReviewFinding[];
  /** Set for a recheck, with the base of the review's diff. */
  recheck?: { base: string };
  /** The first of the files that the oracle saw, so that a follow-up after a restart knows which have changed. */
  seen?: FileVersions;
}

export interface SentDiff {
  /** Empty for the uncommitted changes. */
  base: string;
  files: number;
  untracked: string[];
  /** The first of the changed files that were only named, and how many there were. */
  omitted: string[];
  omittedCount: number;
}

const NAMED_CITATIONS = 12;

/** The oracle's text within its limit, followed by what the reader has to know about it. */
export function composeAnswer(answer: OracleAnswer, check: CitationCheck): Pick<Report, "answer" | "truncated"> {
  const { text, oracle, takeover, limit, interruption } = answer;
  const stop = interruption ? `Stopped early. ${interruption.reason}` : limit && `Stopped at the limit of ${limit}.`;
  const ending = [
    takeover && `${modelId(oracle.model)} took over from ${modelId(takeover.from.model)}: ${takeover.failure.cause}.`,
    stop && `${stop} Further verification may be needed.`,
    describeCheck(check),
  ]
    .map((note) => (note ? `\n\n[${note}]` : ""))
    .join("");
  const body = clip(text, LONGEST_REPORT - ending.length, `\n\n[Cut at ${LONGEST_REPORT} characters.]`);
  return { answer: body + ending, truncated: Boolean(stop) || body !== text };
}

function describeCheck({ unseen, missing }: CitationCheck): string {
  const list = (label: string, citations: string[]): string[] => {
    if (citations.length === 0) return [];
    const named = citations.slice(0, NAMED_CITATIONS).map((citation) => `\`${clip(citation, 120)}\``);
    const rest = citations.length - named.length;
    return [`${label}: ${named.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}.`];
  };
  const parts = [...list("Not seen by the oracle", unseen), ...list("No such file or line", missing)];
  return parts.length > 0 ? `Citation check. ${parts.join(" ")}` : "";
}
