import type { ReactNode } from "react";
import type { Report, SentDiff } from "../../engine/escalate/report/report.ts";
import { counted, dollars, duration } from "../../base/text/format.ts";
import type { Host } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";

/** A failed check is the last note of an answer. */
const CITATION_NOTE = /\n\n\[Citation check\. ([^\n]*)\]$/;

export function titleOf({ truncated, follows, review, recheck }: Report): string {
  return `Oracle${recheck ? " recheck" : review ? " review" : follows ? " follow-up" : ""}${truncated ? " (cut short)" : ""}`;
}

/** A report's text as lines of Markdown, and under it the rows that say how it came about. */
export function reportRows(
  host: Host,
  report: Report,
  columns: number,
): { text: readonly string[]; facts: ReactNode[] } {
  const { answer, work, diff } = report;
  const doubts = work?.citations === work?.citationsHeld && work ? null : CITATION_NOTE.exec(answer);
  const facts = [
    ...paragraphRows(host, doubts ? `✗ ${doubts[1]?.replaceAll("`", "")}` : "", columns, "error"),
    ...(diff ? diffRows(host, diff, columns) : []),
    ...paragraphRows(host, work ? describeWork(host, work, columns) : "", columns, "muted"),
  ];
  return {
    text: host.markdown(answer.slice(0, doubts?.index), columns),
    facts: facts.length > 0 ? ["", ...facts] : [],
  };
}

function diffRows(
  host: Host,
  { base, files, untracked, omitted, omittedCount }: SentDiff,
  columns: number,
): ReactNode[] {
  const sent = `Diff: ${counted(files, "file")}, ${base ? `since ${base}` : "uncommitted"}.`;
  const rest = omittedCount > omitted.length ? ` and ${omittedCount - omitted.length} more` : "";
  return [
    ...paragraphRows(
      host,
      sent + (untracked.length > 0 ? ` Untracked: ${untracked.join(", ")}` : ""),
      columns,
      "muted",
    ),
    ...paragraphRows(host, omittedCount > 0 ? `Only named: ${omitted.join(", ")}${rest}` : "", columns, "warning"),
  ];
}

/** Breaks its lines between facts. */
function describeWork({ measure }: Host, work: NonNullable<Report["work"]>, columns: number): string {
  const { cost, ms, filesRead, citations, citationsHeld } = work;
  const read = filesRead > 0 ? [`${counted(filesRead, "file")} read`] : [];
  const cited = citations === 0 ? "no citations" : `${citationsHeld} of ${counted(citations, "citation")} held`;
  return [dollars(cost), duration(ms), ...read, cited].reduce((text, fact) =>
    measure(`${text.split("\n").at(-1)} · ${fact}`) <= columns ? `${text} · ${fact}` : `${text}\n${fact}`,
  );
}
