// Builds the conversation as the main model has it, so that a /btw request extends the main request's prefix.
import {
  contentText,
  getCurrentSystemMessage,
  type Message,
  type Tool,
  type ToolCall,
  type ToolResultMessage,
} from "@earendil-works/pi-ai";
import {
  type BuildSystemPromptOptions,
  type ContextWithSystemEvent,
  convertToLlm,
  type SessionEntry,
  sessionEntryToContextMessages,
  type ToolExecutionEndEvent,
} from "@earendil-works/pi-coding-agent";

type AgentMessage = ContextWithSystemEvent["messages"][number];

/** References to what the last main request was made from. */
export interface MainRequest {
  /** The messages after other extensions' context hooks, the leaf at that time, and the time. */
  sent?: { messages: AgentMessage[]; leafId: string | null; at: number };
  promptOptions?: Pick<BuildSystemPromptOptions, "forceSystemPrompt" | "hiddenTools">;
  /** The calls of the running batch that have ended, by id. Pi stores their results only when all have. */
  finished: Map<string, Pick<ToolExecutionEndEvent, "result" | "isError">>;
  /** What the calls of that batch have printed so far, by id. A script has the output of its latest call. */
  printed: Map<string, ToolResultMessage["content"]>;
}

export interface Conversation extends MainRequest {
  branch: readonly SessionEntry[];
  /** The messages as the session has them. */
  stored(): AgentMessage[];
  /** Joins notes to their prompts as in a main request. After conversion they could not be told apart. */
  ordered(messages: AgentMessage[]): AgentMessage[];
  /** For a session that has had no turn yet. */
  systemPrompt(): string;
}

const STILL_RUNNING = "This call is still running.";
const LONGEST_OUTPUT = 4000;

/** The conversation up to now, with a result for each call of a batch that is still running. */
export function mainContext(conversation: Conversation): Message[] {
  const messages = asPiSends(conversation.ordered(latestMessages(conversation)), conversation.promptOptions);
  if (!getCurrentSystemMessage(messages)) messages.unshift(systemMessage(conversation.systemPrompt()));
  for (const call of runningCalls(messages)) {
    const { result, isError = false } = conversation.finished.get(call.id) ?? {};
    const content = (result as ToolResultMessage | undefined)?.content;
    messages.push(toolResult(call, content ?? stillRunning(conversation.printed.get(call.id)), isError));
  }
  return messages;
}

function stillRunning(printed: ToolResultMessage["content"] = []): string {
  const end = contentText(printed).slice(-LONGEST_OUTPUT).toWellFormed();
  return end ? `${STILL_RUNNING}\nIts latest output:\n${end}` : STILL_RUNNING;
}

/** Repeats what Pi does to a request after the context hooks: it hides tools, and applies a forced system prompt. */
export function asPiSends(context: AgentMessage[], options: MainRequest["promptOptions"]): Message[] {
  const { forceSystemPrompt, hiddenTools = [] } = options ?? {};
  const messages = convertToLlm(context).map((message) => withoutTools(message, hiddenTools));
  if (forceSystemPrompt === undefined) return messages;
  const head = systemMessage(forceSystemPrompt, getCurrentSystemMessage(messages)?.toolsAdded);
  return [head, ...messages.filter(({ role }) => role !== "system")];
}

function systemMessage(content: string, toolsAdded?: Tool[]): Message {
  return { role: "system", content, toolsAdded, timestamp: 0 };
}

/** The calls of the last response that have no result yet. */
export function runningCalls(messages: readonly AgentMessage[]): ToolCall[] {
  const index = messages.findLastIndex(({ role }) => role !== "toolResult" && role !== "system");
  const response = messages[index];
  if (response?.role !== "assistant" || response.stopReason !== "toolUse") return [];
  const answered = messages.slice(index).map((message) => message.role === "toolResult" && message.toolCallId);
  return response.content.filter((part): part is ToolCall => part.type === "toolCall" && !answered.includes(part.id));
}

export function toolResult(
  call: ToolCall,
  result: string | ToolResultMessage["content"],
  isError: boolean,
): ToolResultMessage {
  const content = typeof result === "string" ? [{ type: "text" as const, text: result }] : result;
  return { role: "toolResult", toolCallId: call.id, toolName: call.name, content, isError, timestamp: 0 };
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
