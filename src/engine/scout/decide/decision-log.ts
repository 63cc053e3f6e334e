import { homedir } from "node:os";
import { resolve } from "node:path";
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { type StatusLine, statusLine } from "../../../host/screen/show.ts";
import type { Session } from "../../../host/suite.ts";
import type { SkillCard } from "../search/catalogue.ts";
import { type DecidedPrompt, type Status, statusOf, statusText } from "../report.ts";

const RECENT_DECISIONS = 20;

/** What scout has decided since start-up and which skills the model then read, with the status in the footer. */
export class DecisionLog {
  /** Newest first. */
  outcomes: readonly DecidedPrompt[] = [];
  /** The files of the skills that the model has read. */
  readonly read = new Set<string>();
  readonly #status: StatusLine;

  constructor(session: Session) {
    this.#status = statusLine(session, "sidekicks:scout");
  }

  decided(outcome: DecidedPrompt): void {
    this.outcomes = [outcome, ...this.outcomes].slice(0, RECENT_DECISIONS);
    this.show(statusOf(outcome));
  }

  /** Returns whether the tool read one of `skills`. */
  toolRan({ toolName, input, isError }: ToolResultEvent, skills: readonly SkillCard[], cwd: string): boolean {
    if (isError) return false;
    const { path, command } = input;
    const file = toolName === "read" && typeof path === "string" && resolve(cwd, path.replace(/^~(?=\/)/, homedir()));
    const line = toolName === "bash" && typeof command === "string" ? command.replaceAll("~/", `${homedir()}/`) : "";
    const found = skills.filter(({ filePath }) => filePath === file || line.includes(filePath));
    for (const { filePath } of found) this.read.add(filePath);
    return found.length > 0;
  }

  show(status: Status | undefined): void {
    if (status) this.#status.show("ScoutStatus", status, statusText(status));
    else this.#status.clear();
  }
}
