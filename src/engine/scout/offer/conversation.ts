// What scout reads from the conversation. Nothing of it is kept, so a rewind or a compaction needs no bookkeeping.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type ExtensionContext, parseSkillBlock } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../../host/session/queued-prompts.ts";
import { isAck } from "../decide/ack.ts";
import type { AckRule } from "../settings.ts";

/** What the user asked. Pi expands `/skill:name` into the skill's whole text, which would drown the request. */
export function requestOf(prompt: string): string {
  const block = parseSkillBlock(prompt);
  return block ? (block.userMessage ?? block.name) : prompt;
}

/** The file of the skill that `/skill:name` has put in this prompt. */
export function loadedSkill(prompt: string): string | undefined {
  return parseSkillBlock(prompt)?.location;
}

/** The latest request on this branch that was more than an acknowledgment. */
export function previousRequest({ sessionManager }: ExtensionContext, rule: AckRule): string {
  for (let entry = sessionManager.getLeafEntry(); entry; entry = sessionManager.getEntry(entry.parentId ?? "")) {
    if (entry.type !== "message" || entry.message.role !== "user") continue;
    const text = textOf(entry.message);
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
