import { contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isBriefing } from "./prompts.ts";
import { type Quote, quote } from "../user-words.ts";

/** The last reply on the branch and the prompt that it answers, to which an objective such as "do that" refers. */
export function lastExchange(branch: readonly SessionEntry[]): Quote[] {
  const said = branch.flatMap((entry) => {
    if (entry.type !== "message" || (entry.message.role !== "user" && entry.message.role !== "assistant")) return [];
    const text = contentText(entry.message.content).trim();
    return text ? [{ byUser: entry.message.role === "user", text }] : [];
  });
  const replyAt = said.findLastIndex(({ byUser }) => !byUser);
  const prompt = said.slice(0, Math.max(0, replyAt)).findLast(({ byUser }) => byUser);
  const reply = said[replyAt];
  return [
    ...(prompt && !isBriefing(prompt.text) ? [quote("prompt", prompt.text)] : []),
    ...(reply ? [quote("reply", reply.text)] : []),
    ...said.slice(replyAt + 1).flatMap(({ text }) => (isBriefing(text) ? [] : [quote("message", text)])),
  ];
}
