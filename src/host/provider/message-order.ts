// Some chat templates, such as Mistral's, reject a request unless its user and assistant turns alternate. Tool calls and
// their results do not count as turns. This file is part of dist/session.js, and so imports only types from Pi.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, AssistantMessage, Model, UserMessage } from "@earendil-works/pi-ai";
import { noUsage } from "../../base/usage.ts";

/** Stands for the assistant's turn between two of the user's. Changing it would break every session's cached prefix. */
export const NO_REPLY = "(no reply yet)";

/** These take turns in any order, and some sign their thinking against the messages before it. */
const ANY_ORDER_API = /^(?:anthropic|bedrock|google)-|-responses$|^pi-messages$/;

type Prompt = Extract<AgentMessage, { role: "user" | "custom" }>;

/**
 * Gives `messages` alternating turns. A note joins the prompt that it was sent with, and any other gap gets a fixed
 * line. Nothing depends on later requests, so a request still extends the one before it, and ordering twice changes
 * nothing. A note whose type is in `standalone` arrives by itself, after a prompt that may have been sent already.
 */
export function inValidOrder<M extends AgentMessage>(
  messages: M[],
  model: Model<Api> | undefined,
  standalone?: ReadonlySet<string>,
): (M | AssistantMessage)[] {
  // Pi does not tell a hook where a virtual model sends the request, so its messages are always ordered.
  if (!model || ANY_ORDER_API.test(model.api) || /claude/i.test(model.id)) return messages;
  const ordered: (M | AssistantMessage)[] = [];
  let awaitsReply = false;
  /** The place of the last prompt, until a response shows that it has been sent. */
  let unsent: number | undefined;
  const isAttachment = (message: M): boolean => message.role === "custom" && !standalone?.has(message.customType);
  for (const message of afterTheirPrompts(messages, isAttachment)) {
    if (message.role === "assistant") {
      unsent = undefined;
      if (!reachesProvider(message)) continue;
      if (message.content.every(({ type }) => type !== "toolCall")) awaitsReply = false;
    } else if (message.role !== "system" && message.role !== "toolResult") {
      if (isBlank(message)) continue;
      if (unsent !== undefined && message.role === "custom" && isAttachment(message)) {
        ordered[unsent] = joined(ordered[unsent] as M & Prompt, message);
        continue;
      }
      if (awaitsReply) ordered.push(noReply(model, message.timestamp));
      awaitsReply = true;
      unsent = message.role === "user" || message.role === "custom" ? ordered.length : undefined;
    }
    ordered.push(message);
  }
  return ordered;
}

/** A note for a queued prompt is stored just before it, and is the younger of the two. */
function afterTheirPrompts<M extends AgentMessage>(messages: M[], isAttachment: (message: M) => boolean): M[] {
  const moved = [...messages];
  for (const [index, note] of messages.entries()) {
    const next = messages[index + 1];
    if (isAttachment(note) && next?.role === "user" && next.timestamp < note.timestamp)
      moved.splice(index, 2, next, note);
  }
  return moved;
}

/** Pi's providers leave out a response that failed, was aborted, or holds neither text nor a call. */
function reachesProvider({ stopReason, content }: AssistantMessage): boolean {
  if (stopReason === "error" || stopReason === "aborted") return false;
  return content.some((part) => part.type === "toolCall" || (part.type === "text" && part.text.trim() !== ""));
}

function isBlank(message: AgentMessage): boolean {
  if (message.role === "bashExecution") return message.excludeFromContext === true;
  if (message.role !== "user" && message.role !== "custom") return false;
  return partsOf(message).every((part) => part.type === "text" && part.text === "");
}

function joined<P extends Prompt>(prompt: P, note: Prompt): P {
  // Servers join a message's parts in their own ways, some with nothing between.
  const parts = partsOf(note).map((part) => (part.type === "text" ? { ...part, text: `\n\n${part.text}` } : part));
  return { ...prompt, content: [...partsOf(prompt), ...parts] };
}

function partsOf({ content }: Prompt): Exclude<UserMessage["content"], string> {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function noReply({ api, provider, id }: Model<Api>, timestamp: number): AssistantMessage {
  const content = [{ type: "text" as const, text: NO_REPLY }];
  return { role: "assistant", content, api, provider, model: id, usage: noUsage(), stopReason: "stop", timestamp };
}
