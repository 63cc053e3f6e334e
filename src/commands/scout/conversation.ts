// What scout reads from the conversation. Nothing of it is kept, so a rewind or a compaction needs no bookkeeping.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type BeforeAgentStartEvent, type ExtensionContext, parseSkillBlock } from "@earendil-works/pi-coding-agent";
import { isAck } from "../../engine/scout/ack.ts";
import { isObject } from "../../engine/json.ts";
import type { AckRule } from "../../engine/scout/settings.ts";

/** What the user asked. Pi expands `/skill:name` into the skill's whole text, which would drown the request. */
export function requestOf(prompt: string): string {
  const block = parseSkillBlock(prompt);
  return block ? (block.userMessage ?? block.name) : prompt;
}

/** The objective, if this run of a goal states it. The goal's own instructions would match skills too. */
export function objectiveOf(event: BeforeAgentStartEvent): string | undefined {
  if (event.messageType !== "custom")
    return /<objective>\n([^]*?)\n<\/objective>/.exec(event.prompt)?.[1] ?? event.prompt;
  const { details } = event.message;
  return isObject(details) && typeof details.objective === "string" ? details.objective : undefined;
}

/** The latest request on this branch that was more than an acknowledgment. */
export function previousRequest({ sessionManager }: ExtensionContext, rule: AckRule): string {
  for (let entry = sessionManager.getLeafEntry(); entry; entry = sessionManager.getEntry(entry.parentId ?? "")) {
    if (entry.type !== "message" || entry.message.role !== "user") continue;
    const { content } = entry.message;
    const text = typeof content === "string" ? content : content.find((block) => block.type === "text")?.text;
    if (text && !isAck(text, rule)) return requestOf(text);
  }
  return "";
}

export function contextMessages({ sessionManager }: ExtensionContext): AgentMessage[] {
  return sessionManager.buildSessionProjection().messages;
}

export function holdsImage(message: AgentMessage): boolean {
  return "content" in message && Array.isArray(message.content) && message.content.some(({ type }) => type === "image");
}

/** Pi's own rule of thumb. */
export function tokensIn(text: string): number {
  return text.length / 4;
}
