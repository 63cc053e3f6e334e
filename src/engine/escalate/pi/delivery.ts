// How a report reaches the user, the conversation and the disk.
import { say } from "../../../host/screen/output.ts";
import { createSessionFile } from "../../../host/session-edit/create-file.ts";
import type { Session } from "../../../host/suite.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import { type Consultation, REPORT_TYPE, reportIn } from "../report/history.ts";
import { consultationMessage } from "../investigation/prompts.ts";
import type { Report } from "../report/report.ts";

const KEPT = " What it has read is kept: /oracle --continue goes on from there.";
const UNSAVED = "The oracle's report is ready. Open it with /oracle.";

/** Shows a report, outside the main model's context. */
export function showReport(session: Session, report: Report): void {
  const { ctx, entries } = session;
  if (ctx.mode === "rpc" || ctx.mode === "print") say(ctx, report.answer);
  storeCard(session, report);
  if (entries.failing && ctx.mode === "tui") say(ctx, UNSAVED);
}

/** Shows a report, and adds it to the conversation as soon as that disturbs nothing. */
export function shareReport(session: Session, report: Report, heading: string): void {
  const { ctx, coordinator, entries } = session;
  if (ctx.mode === "rpc") say(ctx, heading + report.answer);
  if (coordinator.held || !ctx.isIdle()) storeCard(session, report);
  coordinator.deliver({
    customType: REPORT_TYPE,
    content: consultationMessage(report),
    details: report,
    // Read when the message joins. A card that was shown inside a side thread may have gone with the thread by then.
    get display() {
      return !hasCard(session, report);
    },
  });
  createSessionFile(session, `oracle: ${clip(oneLine(report.question ?? ""), 52)}`);
  if (entries.failing && ctx.mode === "tui") say(ctx, UNSAVED);
}

/** What to say of a cancellation. A headless Pi keeps nothing. */
export function describeCancellation({ ctx }: Session, stopped: readonly Consultation[] = []): string {
  return `The investigation was cancelled.${ctx.hasUI && stopped.some(({ transcript }) => transcript) ? KEPT : ""}`;
}

/** What the user can do about a consultation that failed, as a sentence to append. A headless Pi keeps nothing. */
export function describeNextStep({ ctx }: Session, { transcript }: Consultation): string {
  if (!ctx.hasUI) return "";
  return transcript ? KEPT : " /oracle --model <name> puts the question to another model.";
}

function storeCard(session: Session, report: Report): void {
  const { entries } = session;
  if (entries.append(REPORT_TYPE, report).ok) return;
  const stop = entries.onRecovery(() => {
    if (hasCard(session, report) || entries.append(REPORT_TYPE, report).ok) stop();
  });
}

function hasCard({ ctx }: Session, { id }: Report): boolean {
  return ctx.sessionManager
    .getBranch()
    .some((entry) => reportIn(entry)?.id === id && (entry.type !== "custom_message" || entry.display));
}
