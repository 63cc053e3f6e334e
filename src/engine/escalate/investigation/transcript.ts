import type { Message } from "@earendil-works/pi-ai";
import { asData, clip } from "../../../base/text/plain.ts";
import { BYTES_PER_TOKEN } from "../../shared/read-only/tokens.ts";
import type { Evidence } from "../../shared/read-only/tool-output.ts";

/** All that the oracle has been sent and has said. It is held in memory only, and grows at its end. */
export interface Transcript {
  systemPrompt: string;
  messages: Message[];
  evidence: Evidence;
  /** A digest of each file in `evidence`, as it was when it was first seen. */
  versions: Map<string, string>;
}

export function newTranscript(systemPrompt: string): Transcript {
  return { systemPrompt, messages: [], evidence: new Map(), versions: new Map() };
}

/** A copy to go on in. What was seen of the `changed` files is no longer evidence. */
export function copyOf({ systemPrompt, messages, ...seen }: Transcript, changed: readonly string[]): Transcript {
  const { evidence, versions } = structuredClone(seen);
  for (const name of changed) for (const record of [evidence, versions]) record.delete(name);
  return { systemPrompt, messages: [...messages], evidence, versions };
}

/** Adds text in the user's role. It joins a user message that has had no reply. */
export function tell({ messages }: Transcript, text: string): void {
  const unanswered = messages.at(-1)?.role === "user" ? messages.pop() : undefined;
  const content = unanswered ? `${textOf(unanswered)}\n\n${text}` : text;
  messages.push({ role: "user", content, timestamp: 0 });
}

export function textOf({ content }: Message): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

export function hasToolResults({ messages }: Transcript): boolean {
  return messages.some(({ role }) => role === "toolResult");
}

/**
 * Rewrites the transcript as one user message of plain text within `mostTokens`, for a model that cannot take it as it
 * is. The longest parts are cut first.
 */
export function condense(transcript: Transcript, mostTokens: number): void {
  const calls = new Map<string, string>();
  const parts = transcript.messages.flatMap((message) => {
    if (message.role === "assistant") {
      for (const block of message.content) {
        if (block.type === "toolCall") calls.set(block.id, `${block.name} ${JSON.stringify(block.arguments)}\n`);
      }
    }
    const isResult = message.role === "toolResult";
    const text = (isResult ? (calls.get(message.toolCallId) ?? "") : "") + textOf(message);
    return text ? [{ tag: isResult ? "tool_result" : message.role === "assistant" && "your_message", text }] : [];
  });
  let room = mostTokens * BYTES_PER_TOKEN;
  for (const [index, part] of parts.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    part.text = clip(part.text, Math.floor(room / (parts.length - index)), "\n[cut]");
    room = Math.max(0, room - part.text.length);
  }
  transcript.messages = [];
  tell(transcript, parts.map(({ tag, text }) => (tag ? asData(tag, text) : text)).join("\n\n"));
}
