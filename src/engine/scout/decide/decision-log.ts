import { type StatusLine, statusLine } from "../../../host/screen/show.ts";
import type { Session } from "../../../host/suite.ts";
import { type DecidedPrompt, type Status, statusOf, statusText } from "../report.ts";

const RECENT_DECISIONS = 20;

/** What scout has decided since start-up, with the status in the footer. */
export class DecisionLog {
  /** Newest first. */
  outcomes: readonly DecidedPrompt[] = [];
  readonly #status: StatusLine;

  constructor(session: Session) {
    this.#status = statusLine(session, "sidekicks:scout");
  }

  decided(outcome: DecidedPrompt): void {
    this.outcomes = [outcome, ...this.outcomes].slice(0, RECENT_DECISIONS);
    this.show(statusOf(outcome));
  }

  show(status: Status | undefined): void {
    if (status) this.#status.show("ScoutStatus", status, statusText(status));
    else this.#status.clear();
  }
}
