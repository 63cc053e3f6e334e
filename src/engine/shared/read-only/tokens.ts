import { contentText, type Message } from "@earendil-works/pi-ai";

/** Code and numbered lines take more tokens than prose. Counting bytes allows for Chinese, at a token a character. */
export const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;

/** The provider's own count up to the last response, and an estimate of what follows it. */
export function tokensIn({ systemPrompt = "", messages }: { systemPrompt?: string; messages: Message[] }): number {
  let tokens = estimate(systemPrompt);
  for (const message of messages) {
    const hasImage = message.role === "toolResult" && message.content.some(({ type }) => type === "image");
    if (message.role === "assistant" && message.usage.totalTokens > 0) tokens = message.usage.totalTokens;
    else tokens += estimate(contentText(message.content)) + (hasImage ? IMAGE_TOKENS : 0);
  }
  return tokens;
}

function estimate(text: string): number {
  return Buffer.byteLength(text) / BYTES_PER_TOKEN;
}
