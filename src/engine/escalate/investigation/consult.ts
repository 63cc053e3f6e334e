import { randomUUID } from "node:crypto";
import type { Suite } from "../../../host/suite.ts";
import { modelId } from "../../../base/models.ts";
import { type AttachedDiff, cutChanges, LONGEST_DIFF } from "../question/changes.ts";
import { checkCitations } from "../report/citations.ts";
import type { Consultation, Inquiry } from "../report/history.ts";
import { investigate, type InvestigationJob, type Progress } from "./investigate.ts";
import type { Unanswered } from "./outcome.ts";
import { diffRoom, LONGEST_REPORT } from "./policy.ts";
import {
  type EarlierExchange,
  FINISH_REQUEST,
  ORACLE_PROMPT,
  questionPrompt,
  REVIEW_REQUEST,
  withFolders,
} from "./prompts.ts";
import { composeAnswer, type Report, type SentDiff } from "../report/report.ts";
import { settingsOf } from "../settings.ts";
import { copyOf, newTranscript, tell, type Transcript } from "./transcript.ts";

export interface Consulting extends Omit<InvestigationJob, "transcript" | "isVerdict"> {
  inquiry: Inquiry;
  /** The names of the paths that the question mentions. */
  pointers: readonly string[];
  /** For a follow-up: the transcript to go on in, or the exchanges that stand in for it. */
  earlier?: Transcript | EarlierExchange[];
  /** Whether that transcript already holds the inquiry, and only the report is missing. */
  finishes?: boolean;
}

export type Result = ({ kind: "report"; report: Report } | Unanswered) & { consultation: Consultation };

const NAMED_OMISSIONS = 20;

/** Puts one inquiry to one model, and checks its report. */
export async function consult(suite: Suite, job: Consulting): Promise<Result> {
  const { inquiry, pointers, earlier = [], boundary, signal } = job;
  const { clock } = suite.session;
  const startedAt = clock.now();
  const isFollowUp = !Array.isArray(earlier);
  const transcript = isFollowUp ? copyOf(earlier) : newTranscript(ORACLE_PROMPT);
  const changes = inquiry.changes && cutChanges(inquiry.changes, diffRoom(job.oracle.model, LONGEST_DIFF));
  for (const { path, lines } of changes?.files ?? []) {
    transcript.evidence.set(path, new Set([...(transcript.evidence.get(path) ?? []), ...lines]));
  }
  const prompt = questionPrompt(inquiry, { earlier: isFollowUp ? [] : earlier, isFollowUp, pointers, changes });
  tell(transcript, withFolders(job.finishes ? FINISH_REQUEST : prompt, boundary.extraRoots));

  let hasRead = job.finishes;
  const onProgress = (progress: Progress): void => {
    hasRead ||= progress.tools > 0;
    job.onProgress?.(progress);
  };
  const outcome = await investigate(suite, { ...job, transcript, onProgress });
  const id = randomUUID();
  if (outcome.kind !== "answer") {
    const consultation = { id, inquiry, oracle: settingsOf(job.oracle), transcript: hasRead ? transcript : undefined };
    return { ...outcome, consultation };
  }
  const check = await checkCitations(outcome.text.slice(0, LONGEST_REPORT), transcript.evidence, boundary, signal);
  const report: Report = {
    model: modelId(outcome.oracle.model),
    question: inquiry.request ?? inquiry.question,
    ...composeAnswer(outcome, check),
    id,
    follows: inquiry.follows,
    review: Object.values(REVIEW_REQUEST).includes(inquiry.question) || undefined,
    work: {
      cost: outcome.cost,
      ms: clock.now() - startedAt,
      filesRead: outcome.filesRead,
      citations: check.held + check.unseen.length + check.missing.length,
      citationsHeld: check.held,
    },
    diff: changes && describeSent(changes),
  };
  return {
    kind: "report",
    report,
    consultation: { id, inquiry, oracle: settingsOf(outcome.oracle), report, transcript },
  };
}

function describeSent({ base, files, omitted }: AttachedDiff): SentDiff {
  return {
    base,
    files: files.length,
    untracked: files.filter(({ untracked }) => untracked).map(({ path }) => path),
    omitted: omitted.slice(0, NAMED_OMISSIONS),
    omittedCount: omitted.length,
  };
}
