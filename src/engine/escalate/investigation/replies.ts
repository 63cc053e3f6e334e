// Tells a final message from a slip.
import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { CORRECTIONS } from "./prompts.ts";
import { textOf } from "./transcript.ts";

export type UnusableReply = keyof typeof CORRECTIONS;

/** Some servers leave the thinking in the text, and some templates write its opening tag themselves. */
const THINKING = /^\s*<think>.*?(?:<\/think>|$)|^(?:(?!<think>)[^`])*?<\/think>/s;
const INTENTION =
  /^(?:(?:ok(?:ay)?|now|next|first|then|so|finally),? )*(?:let me(?! know)|let's|I(?:'ll| will|'m going to| am going to| (?:still |also |now )?(?:need|want) to| should))\b/i;
const TOOL_CALL_AS_TEXT = /^(?:<tool_call>|<function[=_ ]|\[TOOL_CALLS\])/m;
const CITATION = /\w(?::|#L)\d/;
const LONGEST_ANNOUNCEMENT = 600;
const SHORTEST_UNCITED_REPORT = 200;

export function wordsOf(reply: AssistantMessage): string {
  return textOf(reply).replace(THINKING, "").trim();
}

export function callsOf(reply: AssistantMessage): ToolCall[] {
  return reply.content.filter((block) => block.type === "toolCall");
}

/** Whether the text only says what the model will do next. Intentions are recognised in English only. */
export function isAnnouncement(text: string): boolean {
  if (text.length > LONGEST_ANNOUNCEMENT) return false;
  const lastSentence = text.split(/\n|(?<=[.!?])\s+/).at(-1) ?? "";
  return /[:：]$/.test(text) || TOOL_CALL_AS_TEXT.test(text) || INTENTION.test(lastSentence.replaceAll("’", "'"));
}

/** Whether text that came with a tool call is a report, and not a remark on the way to one. */
export function readsAsReport(text: string): boolean {
  return !isAnnouncement(text) && (text.length >= SHORTEST_UNCITED_REPORT || CITATION.test(text));
}

/** Whether the text only adds a word to a report that came with the last tool call. */
export function isAfterword(text: string, report: string): boolean {
  return text.length < SHORTEST_UNCITED_REPORT && 2 * text.length < report.length;
}
