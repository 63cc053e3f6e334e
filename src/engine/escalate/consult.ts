import { clip } from "../../text/plain.ts";
import type { SideCallHost } from "../../host/provider/side-call.ts";
import { createBoundary } from "../read-only/boundary.ts";
import { checkCitations, type Doubts } from "./citations.ts";
import { type Investigation, investigate, type Unanswered } from "./investigate.ts";
import { LIMITS } from "./policy.ts";
import { mentionedPaths } from "./mentions.ts";
import type { Question } from "./permit.ts";
import { ORACLE_PROMPT, questionPrompt } from "./prompts.ts";

interface Report {
  answer: string;
  /** Whether a limit cut the investigation or the answer short. */
  truncated: boolean;
}

export type Consultation = ({ kind: "report" } & Report) | Unanswered;

const NAMED_CITATIONS = 12;

/** Puts one question to the oracle, and checks its report. */
export async function consult(
  host: SideCallHost,
  cwd: string,
  question: Question,
  job: Pick<Investigation, "oracle" | "billTo" | "signal" | "onProgress">,
): Promise<Consultation> {
  const boundary = await createBoundary(cwd).catch(() => undefined);
  if (!boundary) return { kind: "failed", reason: "The working directory no longer exists." };
  const prompt = questionPrompt(question, await mentionedPaths(question.question, boundary));
  const outcome = await investigate(host, { ...job, boundary, systemPrompt: ORACLE_PROMPT, prompt });
  if (outcome.kind !== "answer") return outcome;

  const { text, limit, evidence } = outcome;
  const doubts = await checkCitations(text.slice(0, LIMITS.characters), evidence, boundary, job.signal);
  const ending = [
    limit && `[Stopped at the limit of ${limit}. Further verification may be needed.]`,
    closingLine(doubts),
  ]
    .map((line) => (line ? `\n\n${line}` : ""))
    .join("");
  const body = clip(text, LIMITS.characters - ending.length, `\n\n[Cut at ${LIMITS.characters} characters.]`);
  return { kind: "report", answer: body + ending, truncated: limit !== undefined || body !== text };
}

function closingLine({ unseen, missing }: Doubts): string {
  const list = (label: string, citations: string[]): string[] => {
    if (citations.length === 0) return [];
    const named = citations.slice(0, NAMED_CITATIONS).map((citation) => `\`${clip(citation, 120)}\``);
    const rest = citations.length - named.length;
    return [`${label}: ${named.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}.`];
  };
  const parts = [...list("Not seen by the oracle", unseen), ...list("No such file or line", missing)];
  return parts.length > 0 ? `[Citation check. ${parts.join(" ")}]` : "";
}
