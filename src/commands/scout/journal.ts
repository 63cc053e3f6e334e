import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Usage } from "@earendil-works/pi-ai";
import { estimateTokens } from "@earendil-works/pi-coding-agent";
import { type Outcome, type Status, statusOf, statusText } from "../../engine/scout/report.ts";
import { NO_SAVING, withMainRequest, withSideCall } from "../../engine/scout/saving.ts";
import { type StatusLine, statusLine } from "../../host/show.ts";
import type { Session } from "../../host/suite.ts";
import { isSkillText } from "./picks-note.ts";

const RECENT_DECISIONS = 20;

/** What scout has decided and saved since start-up, and its status in the footer. */
export class Journal {
  /** Newest first. */
  outcomes: readonly Outcome[] = [];
  saving = NO_SAVING;
  readonly #status: StatusLine;
  /** By how many tokens the next main request is shorter than it would be with Pi's list. */
  #avoided: number | undefined;

  constructor(session: Session) {
    this.#status = statusLine(session, "sidekicks:scout");
  }

  /** `listTokens` is what the run's system prompt saves, and is absent if it has Pi's list. */
  runBegins(listTokens: number | undefined, context: readonly AgentMessage[]): void {
    this.#avoided =
      listTokens && context.filter(isSkillText).reduce((sum, text) => sum - estimateTokens(text), listTokens);
  }

  messageEnded(message: AgentMessage): void {
    if (this.#avoided === undefined) return;
    if (isSkillText(message)) this.#avoided -= estimateTokens(message);
    if (message.role === "assistant") this.saving = withMainRequest(this.saving, this.#avoided, message.usage);
  }

  sideCallEnded(usage: Usage): void {
    this.saving = withSideCall(this.saving, usage);
  }

  decided(outcome: Outcome): void {
    this.outcomes = [outcome, ...this.outcomes].slice(0, RECENT_DECISIONS);
    this.show(statusOf(outcome));
  }

  show(status: Status | undefined): void {
    if (status) this.#status.show("ScoutStatus", status, statusText(status));
    else this.#status.clear();
  }
}
