// Keeps a /btw answer's reading within the model's context window.
import { type Api, contentText, type Message, type Model, type ToolResultMessage } from "@earendil-works/pi-ai";
import { clip } from "../../../base/text/plain.ts";
import { tokensIn } from "../../shared/read-only/tokens.ts";

/** Pi lets no response use the window's last 4,096 tokens, and the answer needs as many again. */
const KEPT_TOKENS = 2 * 4096;

/** How many tokens can follow `messages` and still leave room for an answer. */
export function roomAfter(messages: Message[], { contextWindow }: Model<Api>): number {
  return contextWindow - KEPT_TOKENS - tokensIn({ messages });
}

/** The result itself if it fits in `room` tokens, and otherwise the start of its text. */
export function fitted(result: ToolResultMessage, room: number): ToolResultMessage {
  const tokens = tokensIn({ messages: [result] });
  if (tokens <= room) return result;
  const whole = contentText(result.content);
  const start = clip(whole, Math.floor((whole.length * Math.max(0, room)) / tokens), "");
  return { ...result, content: [{ type: "text", text: `${start}\n[Cut here: the context window is full.]` }] };
}
