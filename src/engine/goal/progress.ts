import { hash } from "node:crypto";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";

const OWN_TOOLS = new Set(["get_goal", "create_goal", "update_goal", "goal_handoff", "goal_pause"]);

const NUMBER = String.raw`\d{1,12}(?:[.,]\d{1,12})?`;
const UNIT = "(?:[nµμum]?s|(?:milli)?sec(?:ond)?s?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?)";
const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?(?: ?[ap]m\b|z\b|[+-]\d\d:?\d\d)?`;

const DATE = String.raw`\b\d{4}[-/]\d\d[-/]\d\d`;

/** What differs between two runs of the same command with the same outcome. */
const TIMES = new RegExp(
  [
    String.raw`${DATE}[t ]${CLOCK}`,
    // Not a line and column, which follow a file name and a colon.
    String.raw`(?<![\w:.])${CLOCK}`,
    String.raw`\b(?:${NUMBER} ?${UNIT} ?){1,4}(?![a-z])`,
    String.raw`(?=\d)(?<=(?:duration|elapsed|time|took)\w{0,12}\\?"?[:= ]{1,8})\d{1,19}(?:\.\d{1,19})?`,
    // Unix time, from seconds to nanoseconds.
    String.raw`\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?\b`,
    // Pi saves long output under a random name.
    String.raw`\bpi-[a-z]{1,12}-[0-9a-f]{8,32}\b`,
  ].join("|"),
  "gi",
);
/** In a result, a date is mostly today's. In an argument, it chooses what to work on. */
const DATES = new RegExp(DATE, "g");

/** One response, with the results of its tool calls. */
export interface Step {
  progress: boolean;
  calledTools: boolean;
  /** Whether it repeated a call that only an earlier session has seen, as a model does to find its feet. */
  recap?: boolean;
}

/** Follows the conversation, and tells for each response whether it did something new in this goal. */
export class ProgressTracker {
  /** Fingerprints of the calls so far. */
  readonly seen: Set<string>;
  readonly #inherited: Set<string>;
  #open = new Map<string, ToolCall>();
  #progress = false;
  #recap = false;

  constructor(seen: Iterable<string> = []) {
    this.seen = new Set(seen);
    this.#inherited = new Set(seen);
  }

  /** Returns the step that `message` completes, if it completes one. */
  observe(message: AgentMessage): Step | undefined {
    if (message.role === "assistant") {
      const failed = message.stopReason === "error" || message.stopReason === "aborted";
      const calls = failed ? [] : message.content.filter((block) => block.type === "toolCall");
      this.#open = new Map(calls.map((call) => [call.id, call]));
      this.#progress = this.#recap = false;
      return failed || calls.length > 0 ? undefined : { progress: false, calledTools: false };
    }
    if (message.role !== "toolResult") return undefined;
    const call = this.#open.get(message.toolCallId);
    if (!call) return undefined;
    this.#open.delete(call.id);
    if (!OWN_TOOLS.has(call.name)) {
      const print = fingerprint(call, message);
      if (!this.seen.has(print)) this.#progress = true;
      if (this.#inherited.delete(print)) this.#recap = true;
      this.seen.add(print);
    }
    return this.#open.size > 0 ? undefined : { progress: this.#progress, calledTools: true, recap: this.#recap };
  }
}

function fingerprint(call: ToolCall, result: ToolResultMessage): string {
  const input = Object.entries(call.arguments).sort(([a], [b]) => (a < b ? -1 : 1));
  // A longer timing shifts the padding around it.
  const output = result.content.map((block) =>
    block.type === "text" ? timeless(block.text).replace(DATES, "#").replace(/ +/g, " ") : block.data,
  );
  return hash("sha1", [call.name, timeless(JSON.stringify(input)), ...output].join("\0"), "base64");
}

function timeless(text: string): string {
  return text.replace(TIMES, "#");
}
