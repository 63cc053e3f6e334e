// Builds the conversation as the main model has it, so that a /btw request extends the main request's prefix.
import {
  getCurrentSystemMessage,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  type UserMessage,
} from "@earendil-works/pi-ai";
import {
  type BuildSystemPromptOptions,
  type ContextWithSystemEvent,
  convertToLlm,
  type SessionEntry,
  sessionEntryToContextMessages,
} from "@earendil-works/pi-coding-agent";

type AgentMessage = ContextWithSystemEvent["messages"][number];

/** References to what the last main request was made from. */
export interface MainRequest {
  /** The messages after other extensions' context hooks, and the leaf at that time. */
  sent?: { messages: AgentMessage[]; leafId: string | null };
  promptOptions?: Pick<BuildSystemPromptOptions, "forceSystemPrompt" | "hiddenTools">;
}

export interface Conversation extends MainRequest {
  branch: readonly SessionEntry[];
  /** The messages as the session has them. */
  stored(): AgentMessage[];
  /** For a session that has had no turn yet. */
  systemPrompt(): string;
  blockImages: boolean;
}

const BLOCKED_IMAGE = "Image reading is disabled.";

/** Pi changes a request in three ways after the context hooks, and each is repeated here. */
export function mainContext(conversation: Conversation): Message[] {
  const { forceSystemPrompt, hiddenTools = [] } = conversation.promptOptions ?? {};
  let messages = convertToLlm(latestMessages(conversation)).map((message) => withoutTools(message, hiddenTools));
  const system = getCurrentSystemMessage(messages);
  if (!system || forceSystemPrompt !== undefined) {
    const content = forceSystemPrompt ?? conversation.systemPrompt();
    const head: Message = { role: "system", content, toolsAdded: system?.toolsAdded, timestamp: Date.now() };
    messages = [head, ...messages.filter(({ role }) => role !== "system")];
  }
  if (conversation.blockImages) messages = messages.map(withoutImages);
  const running = runningCalls(messages).map((call) => toolResult(call, "This call is still running.", false));
  return [...messages, ...running];
}

/** The calls of the last response that have no result yet. */
export function runningCalls(messages: readonly AgentMessage[]): ToolCall[] {
  const index = messages.findLastIndex(({ role }) => role !== "toolResult" && role !== "system");
  const response = messages[index];
  if (response?.role !== "assistant" || response.stopReason !== "toolUse") return [];
  const answered = messages.slice(index).map((message) => message.role === "toolResult" && message.toolCallId);
  return response.content.filter((part): part is ToolCall => part.type === "toolCall" && !answered.includes(part.id));
}

export function toolResult(call: ToolCall, text: string, isError: boolean): ToolResultMessage {
  const content = [{ type: "text" as const, text }];
  return { role: "toolResult", toolCallId: call.id, toolName: call.name, content, isError, timestamp: Date.now() };
}

function latestMessages(conversation: Conversation): AgentMessage[] {
  const { sent, branch } = conversation;
  const index = branch.findLastIndex(({ id }) => id === sent?.leafId);
  const since = branch.slice(index + 1);
  const rewritten = since.some(({ type }) => type === "compaction" || type === "context_edit");
  if (!sent || index < 0 || rewritten) return conversation.stored();
  return [...sent.messages, ...since.flatMap(sessionEntryToContextMessages)];
}

function withoutTools(message: Message, hidden: readonly string[]): Message {
  if (message.role !== "system" || hidden.length === 0) return message;
  const shown = ({ name }: { name: string }): boolean => !hidden.includes(name);
  return {
    ...message,
    toolsAdded: message.toolsAdded?.filter(shown),
    toolsRemoved: message.toolsRemoved?.filter(shown),
  };
}

function withoutImages(message: Message): Message {
  if ((message.role !== "user" && message.role !== "toolResult") || typeof message.content === "string") return message;
  const content: Exclude<UserMessage["content"], string> = message.content
    .filter((part, index, parts) => part.type !== "image" || parts[index - 1]?.type !== "image")
    .map((part) => (part.type === "image" ? { type: "text", text: BLOCKED_IMAGE } : part));
  return { ...message, content };
}
