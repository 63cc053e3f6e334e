// The ways in which a response comes to nothing although the model meant to work.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { contentText } from "@earendil-works/pi-ai";
import { asReason, GOAL_TOOLS } from "../goal.ts";

export type Slip = { kind: "call-as-text" | "cut-off" } | { kind: "refused"; refusal: string };

/** A name where a tool's would stand in JSON, in a call's syntax, or in a chat template's tags. */
const NAMED_TOOL =
  /["'](?:name|tool\w*|function)["']\s*:\s*["'](\w+)|\b(\w+)[ (:]*\{\s*["']|<(?:function=|invoke name=")(\w+)/g;

/** Follows one response and its tool calls at a time. */
export class SlipWatch {
  readonly #hasTool: (name: string) => boolean;
  #slip: Slip | undefined;
  #ranTool = false;

  constructor(hasTool: (name: string) => boolean) {
    this.#hasTool = hasTool;
  }

  get slip(): Slip | undefined {
    return this.#ranTool ? undefined : this.#slip;
  }

  /** Pi reports only the calls that it ran. */
  executed(tool: string): void {
    this.#ranTool ||= !GOAL_TOOLS.includes(tool);
  }

  observe(message: AgentMessage): void {
    if (message.role === "assistant") {
      const calls = message.content.some(({ type }) => type === "toolCall");
      const asText = !calls && this.#namesTool(contentText(message.content));
      this.#slip =
        message.stopReason === "length" ? { kind: "cut-off" } : asText ? { kind: "call-as-text" } : undefined;
      this.#ranTool = false;
    } else if (message.role === "toolResult" && message.isError && !GOAL_TOOLS.includes(message.toolName)) {
      this.#slip ??= { kind: "refused", refusal: asReason(contentText(message.content)) };
    }
  }

  #namesTool(text: string): boolean {
    return [...text.matchAll(NAMED_TOOL)].some(([, ...names]) => names.some((name) => name && this.#hasTool(name)));
  }
}

/** For the user, as the reason of a pause. */
export function describeSlip(slip: Slip): string {
  if (slip.kind === "refused") return `the model's tool calls are refused: ${slip.refusal}`;
  return slip.kind === "cut-off"
    ? "the model's replies are cut off at the cap on its output. Raise its maxTokens, or lower the thinking level"
    : "the model writes its tool calls as text, so none runs. Check the server's support for tools, or use another model";
}
