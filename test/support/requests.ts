// Reads a request the way a scripted model needs to.
import type { ModelRequest } from "./model-server.ts";

const isPrompt = ({ role, text }) => role === "user" && !text.startsWith("<skills>");

/** The last message in the user's role, leaving aside scout's picks. */
export function lastPrompt({ messages }: ModelRequest) {
  return messages.findLast(isPrompt)?.text ?? "";
}

/** The results of the tools called since that message. */
export function toolResults({ messages }: ModelRequest) {
  return messages.slice(messages.findLastIndex(isPrompt)).filter(({ role }) => role === "tool");
}
