// Prompts that were queued into a running turn, for Pi 0.99.1 to 1.10.0. Pi raises no `before_agent_start` for them.
import type { UserMessage } from "@earendil-works/pi-ai";
import type { SessionManager } from "@earendil-works/pi-coding-agent";
import type { Note } from "../coordinator.ts";
import type { Session } from "../suite.ts";

export function textOf({ content }: UserMessage): string {
  return typeof content === "string" ? content : (content.find((block) => block.type === "text")?.text ?? "");
}

/**
 * Call it from the `message_start` hook of a queued prompt, to put a note just before that prompt. Pi builds the next
 * request from the session. Its own `sendMessage` would hold the note back until the prompt had been answered.
 */
export function noteBeforeQueuedPrompt(
  { ctx, entries }: Session,
  { customType, content, display, details }: Note,
): void {
  const manager = ctx.sessionManager as SessionManager;
  entries.attempt(() => manager.appendCustomMessageEntry(customType, content, display, details));
}
