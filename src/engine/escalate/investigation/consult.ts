import { randomUUID } from "node:crypto";
import type { Suite } from "../../../host/suite.ts";
import { modelId } from "../../../base/models.ts";
import { type AttachedDiff, cutChanges, LONGEST_DIFF } from "../question/changes.ts";
import { checkCitations } from "../report/citations.ts";
import { type ReadReview, readRecheck, readReview } from "../report/findings.ts";
import type { Consultation, Inquiry } from "../report/history.ts";
import { noteVersions } from "./file-versions.ts";
import { investigate, type InvestigationJob, type Progress } from "./investigate.ts";
import type { Unanswered } from "./outcome.ts";
import { diffRoom, LONGEST_REPORT } from "./policy.ts";
import {
  changedFilesNotice,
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
  /** The files that have changed since the oracle saw them, in the investigation that this follows up. */
  changedFiles?: readonly string[];
}

export type Result = ({ kind: "report"; report: Report } | Unanswered) & { consultation: Consultation };

const NAMED_OMISSIONS = 20;
const STORED_VERSIONS = 200;

/** Puts one inquiry to one model, and checks its report. */
export async function consult(suite: Suite, job: Consulting): Promise<Result> {
  const { inquiry, pointers, earlier = [], changedFiles = [], boundary, signal } = job;
  const { clock } = suite.session;
  const startedAt = clock.now();
  const isFollowUp = !Array.isArray(earlier);
  const transcript = isFollowUp ? copyOf(earlier, changedFiles) : newTranscript(ORACLE_PROMPT);
  const changes = inquiry.changes && cutChanges(inquiry.changes, diffRoom(job.oracle.model, LONGEST_DIFF));
  for (const { path, lines } of (!job.finishes && changes?.files) || []) {
    transcript.evidence.set(path, new Set([...(transcript.evidence.get(path) ?? []), ...lines]));
  }
  await noteVersions(transcript, boundary);
  const prompt = questionPrompt(inquiry, {
    earlier: isFollowUp ? [] : earlier,
    isFollowUp,
    pointers,
    changes,
    findings: inquiry.rechecks?.findings,
  });
  if (changedFiles.length > 0) tell(transcript, changedFilesNotice(changedFiles));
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
  const { text, findings } = readAnswer(outcome.text, inquiry);
  const report: Report = {
    model: modelId(outcome.oracle.model),
    question: inquiry.request ?? inquiry.question,
    ...composeAnswer({ ...outcome, text }, check),
    findings,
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
    recheck: inquiry.rechecks && { base: inquiry.rechecks.base },
    seen: Object.fromEntries([...transcript.versions].slice(0, STORED_VERSIONS)),
  };
  return {
    kind: "report",
    report,
    consultation: { id, inquiry, oracle: settingsOf(outcome.oracle), report, transcript },
  };
}

function readAnswer(text: string, { rechecks, changes }: Inquiry): ReadReview {
  const shown = text.slice(0, LONGEST_REPORT + 1);
  if (rechecks) return readRecheck(shown, rechecks.findings);
  return changes ? readReview(shown) : { text };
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
