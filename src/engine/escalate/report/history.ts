import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isObject } from "../../../base/json.ts";
import type { AttachedDiff } from "../question/changes.ts";
import type { OracleQuestion } from "../question/permit.ts";
import type { EarlierExchange } from "../investigation/prompts.ts";
import type { ReviewFinding } from "./findings.ts";
import type { Report } from "./report.ts";
import type { OracleSettings } from "../settings.ts";
import type { Transcript } from "../investigation/transcript.ts";

/** What is put to the oracle. The models that are asked together share one. */
export interface Inquiry extends OracleQuestion {
  /** What the user is shown, where the main model or the suite wrote the question. */
  request?: string;
  /** The id of the consultation that this follows up. */
  follows?: string;
  /** The real paths of the folders that the user opened with `--read`. */
  folders: readonly string[];
  changes?: AttachedDiff;
  /** For a recheck: the findings to answer for, and the base of their review's diff. */
  rechecks?: { findings: readonly ReviewFinding[]; base: string };
}

/** One model's work on an inquiry. Only its report is stored in the session. */
export interface Consultation {
  id: string;
  inquiry: Inquiry;
  oracle?: OracleSettings;
  report?: Report;
  transcript?: Transcript;
}

export const REPORT_TYPE = "sidekicks:oracle";
const KEPT_TRANSCRIPTS = 20;
const MOST_EARLIER_EXCHANGES = 3;

export function reportIn(entry: SessionEntry): Report | undefined {
  if ((entry.type !== "custom" && entry.type !== "custom_message") || entry.customType !== REPORT_TYPE)
    return undefined;
  const data = entry.type === "custom" ? entry.data : entry.details;
  const isReport = (given: unknown): given is Report =>
    isObject(given) && typeof given.model === "string" && typeof given.answer === "string";
  return isReport(data) ? data : undefined;
}

/** This session's consultations, oldest first. */
export class History {
  readonly #consultations: Consultation[];

  /** `carried` are those of the session that a handoff replaced. */
  constructor(entries: readonly SessionEntry[], carried: readonly Consultation[] = []) {
    // A report can be stored twice: as an entry when it came, and as a message when it joined the conversation.
    const stored = new Map<string, Consultation>();
    for (const entry of entries) {
      const report = reportIn(entry);
      if (!report) continue;
      const inquiry = { question: report.question ?? "", follows: report.follows, folders: [] };
      stored.set(report.id ?? report.answer, { id: report.id ?? entry.id, inquiry, report });
    }
    this.#consultations = [...carried, ...[...stored.values()].filter(({ id }) => !carried.some((c) => c.id === id))];
  }

  get all(): readonly Consultation[] {
    return this.#consultations;
  }

  get reports(): Report[] {
    return this.#consultations.flatMap(({ report }) => report ?? []);
  }

  get lastReview(): Consultation | undefined {
    return this.#consultations.findLast(({ report }) => report?.review ?? report?.findings);
  }

  add(consultation: Consultation): void {
    this.#consultations.push(consultation);
    delete this.#consultations.at(-KEPT_TRANSCRIPTS - 1)?.transcript;
  }

  #find(id: string | undefined): Consultation | undefined {
    return this.#consultations.find((consultation) => consultation.id === id);
  }

  /** The last consultations that got anywhere: one, or those of the models that were asked together. */
  toContinue(): Consultation[] {
    const usable = this.#consultations.filter(({ report, transcript }) => report ?? transcript);
    return usable.filter(({ inquiry }) => inquiry === usable.at(-1)?.inquiry);
  }

  /** `model`'s own work on the same inquiry if it did any, and otherwise the consultation itself. */
  counterpart(consultation: Consultation | undefined, model: string): Consultation | undefined {
    const isOwn = ({ inquiry, oracle, transcript }: Consultation): boolean =>
      inquiry === consultation?.inquiry && oracle?.model === model && transcript !== undefined;
    return (consultation && [consultation, ...this.#consultations].find(isOwn)) || consultation;
  }

  /** The questions and reports that lead up to and include a consultation, oldest first. */
  exchangesUpTo(id: string | undefined): EarlierExchange[] {
    const exchanges: EarlierExchange[] = [];
    for (
      let at = this.#find(id);
      at && exchanges.length < MOST_EARLIER_EXCHANGES;
      at = this.#find(at.inquiry.follows)
    ) {
      exchanges.unshift({ question: at.inquiry.question, answer: at.report?.answer });
    }
    return exchanges;
  }
}
