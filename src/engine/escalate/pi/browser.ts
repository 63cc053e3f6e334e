import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import { openPanel } from "../../../host/screen/show.ts";
import type { Session } from "../../../host/suite.ts";
import { withoutEscapes } from "../../../base/text/plain.ts";
import { modelOptions } from "../../../base/models.ts";
import type { AskOracle } from "./direct-questions.ts";
import type { Reviews } from "./reviews.ts";
import { findingsOf } from "../report/findings.ts";
import type { History } from "../report/history.ts";

interface BrowserParts {
  history: History;
  ask: AskOracle;
  reviews: Reviews;
}

/** What to do next about the report at `index` in the panel. */
export type NextQuestion = { index: number } & (
  | { kind: "follow-up"; question: string }
  | { kind: "second opinion"; model: string }
  | { kind: "fix" }
  | { kind: "recheck" }
);

/** Opens this session's consultations, in the TUI, and asks what the user chooses there. */
export async function browse(session: Session, { history, ask, reviews }: BrowserParts): Promise<void> {
  const { ctx, scope, handoff } = session;
  const reports = history.reports.toReversed();
  let isTyping = false;
  const release = handoff.delayWhile(() => (isTyping ? "your typed text" : undefined));
  const panel = openPanel<"ConsultationsPanel", NextQuestion>(session, "ConsultationsPanel", (onDone) => ({
    reports,
    hasFindings: (report) => findingsOf(report).length > 0,
    models: modelOptions(ctx.modelRegistry.getAvailable()),
    copy: (text) =>
      copyToClipboard(withoutEscapes(text)).then(
        () => "copied",
        () => "could not copy",
      ),
    onTyping: (typing) => void (isTyping = typing),
    onDone,
  }));
  const next = await scope.wait(panel.finally(release));
  if (!next) return;
  const consultation = history.all.find(({ report }) => report === reports[next.index]);
  if (next.kind === "fix")
    return consultation?.report && reviews.fix(consultation.report, { numbers: [], flags: "" }, "/oracle --fix");
  if (next.kind === "recheck") {
    return ask({ question: "", follows: consultation, rechecks: true, folders: [] }, [], "/oracle --recheck");
  }
  if (next.kind === "second opinion") {
    return ask({ question: "", repeats: consultation, folders: [] }, [next.model], `/oracle --model ${next.model}`);
  }
  return ask(
    { question: next.question, follows: consultation, folders: [] },
    [],
    `/oracle --continue ${next.question}`,
  );
}
