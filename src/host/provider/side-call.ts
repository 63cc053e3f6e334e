import {
  type Api,
  type AssistantMessage,
  type AssistantMessageEventStream,
  type Context,
  createAssistantMessageEventStream,
  type Message,
  type Model,
  type ModelThinkingLevel,
  type ProviderResponse,
  type SimpleStreamOptions,
} from "@earendil-works/pi-ai";
import type { Clock } from "../../base/clock.ts";
import { isPhysical } from "../../base/models.ts";
import type { SystemName } from "../../base/systems.ts";
import { noUsage, usageKind } from "../../base/usage.ts";
import type { UsageRecord } from "../session/entries.ts";
import { withHttp } from "./failure.ts";
import { inValidOrder } from "./message-order.ts";

export interface SideCallHost {
  sessionId: string;
  /** Aborts when the Pi session ends. */
  closed: AbortSignal;
  clock: Clock;
  /** The user's Pi settings, as they are now. */
  settings(): Pick<SimpleStreamOptions, "transport" | "thinkingBudgets"> & { images?: { blockImages?: boolean } };
  stream(model: Model<Api>, context: Context, options: SimpleStreamOptions): AssistantMessageEventStream;
  /** Headers by which other extensions named this session in the latest main request to `provider`. */
  sessionHeaders(provider: string): Record<string, string>;
  /** Never throws. A cost that the disk refuses is written later. */
  recordUsage(record: UsageRecord): void;
}

export interface SideCall {
  /** The system that pays. `"caller"` records nothing: the caller returns the usage to Pi in a tool result. */
  billTo: SystemName;
  model: Model<Api>;
  context: Context;
  thinking: ModelThinkingLevel;
  timeoutMs: number;
  signal?: AbortSignal;
  options?: Omit<SimpleStreamOptions, "signal" | "sessionId" | "reasoning" | "onResponse">;
}

/** The `errorMessage` of a response that passed its deadline. */
export const TIMED_OUT = "The side call timed out.";

/**
 * Streams one response outside the conversation, and counts its cost. The stream always ends, even if the provider
 * ignores cancellation, and never throws: a failure is a response whose `stopReason` is `error` or `aborted`.
 */
export function streamSide(host: SideCallHost, call: SideCall): AssistantMessageEventStream {
  const output = createAssistantMessageEventStream();
  const request = new AbortController();
  const cancellation = AbortSignal.any(call.signal ? [host.closed, call.signal] : [host.closed]);
  let latest = emptyResponse(call.model, host.clock.now());
  let http: ProviderResponse | undefined;
  let ended = false;

  const end = (message: AssistantMessage): void => {
    if (ended) return;
    ended = true;
    cancelDeadline();
    cancellation.removeEventListener("abort", cancel);
    const { provider, model, usage, stopReason } = message;
    if (call.billTo !== "caller" && (usage.totalTokens > 0 || usage.cost.total > 0)) {
      host.recordUsage({ kind: usageKind(call.billTo), provider, model, usage });
    }
    if (stopReason === "error" || stopReason === "aborted") {
      output.push({ type: "error", reason: stopReason, error: http ? withHttp(message, http) : message });
    } else {
      output.push({ type: "done", reason: stopReason === "pending" ? "stop" : stopReason, message });
    }
  };
  const fail = (stopReason: "error" | "aborted", errorMessage: string): void => {
    end({ ...latest, stopReason, errorMessage });
    request.abort();
  };
  const cancel = (): void => fail("aborted", "The side call was cancelled.");
  const cancelDeadline = host.clock.after(call.timeoutMs, () => fail("error", TIMED_OUT));

  const forward = async (): Promise<void> => {
    const onResponse = (response: ProviderResponse): void => void (http = response);
    const options = { ...requestOptions(host, call, request.signal), onResponse };
    for await (const event of host.stream(call.model, requestContext(host, call), options)) {
      if (ended) return;
      if (event.type === "done") return end(event.message);
      if (event.type === "error") return end(event.error);
      latest = event.partial;
      output.push(event);
    }
    fail("error", "The provider ended the stream early.");
  };

  if (cancellation.aborted) cancel();
  else {
    cancellation.addEventListener("abort", cancel);
    forward().catch((error: unknown) => fail("error", String(error)));
  }
  return output;
}

function requestContext(host: SideCallHost, { context, model }: SideCall): Context {
  const messages = host.settings().images?.blockImages ? context.messages.map(withoutImages) : context.messages;
  return { ...context, messages: inValidOrder(messages, model) };
}

/** Words and counts the stand-ins as Pi does in a main request, so that /btw keeps that request's prefix. */
function withoutImages(message: Message): Message {
  if ((message.role !== "user" && message.role !== "toolResult") || typeof message.content === "string") return message;
  const content = message.content
    .filter((part, index, parts) => part.type !== "image" || parts[index - 1]?.type !== "image")
    .map((part) => (part.type === "image" ? { type: "text" as const, text: "Image reading is disabled." } : part));
  return { ...message, content };
}

function requestOptions(host: SideCallHost, call: SideCall, signal: AbortSignal): SimpleStreamOptions {
  const affinity = call.options?.cacheRetention === "none" ? affinityHeaders(call.model, host.sessionId) : {};
  const { transport, thinkingBudgets } = host.settings();
  // Codex ignores `disableContinuation`. It would put the call on the main conversation's WebSocket, and after one
  // failure there move the whole session to SSE.
  const mayBeCodex = call.model.api === "openai-codex-responses" || !isPhysical(call.model);
  return {
    transport: mayBeCodex ? "sse" : transport,
    thinkingBudgets,
    maxRetries: 0,
    // A side call must not replace the thread that a provider keeps for the main conversation.
    disableContinuation: true,
    ...call.options,
    // On Bedrock Pi forbids calls by dropping the tools, and Bedrock rejects a history of calls without them.
    toolChoice: call.model.api === "bedrock-converse-stream" ? undefined : call.options?.toolChoice,
    headers: { ...affinity, ...host.sessionHeaders(call.model.provider), ...call.options?.headers },
    reasoning: call.thinking === "off" ? undefined : call.thinking,
    sessionId: host.sessionId,
    signal,
  };
}

/** Pi leaves its session headers out when cache retention is off, and some gateways refuse a request without them. */
function affinityHeaders(model: Model<Api>, sessionId: string): Record<string, string> {
  const compat = (model.compat ?? {}) as { sendSessionAffinityHeaders?: boolean; sessionAffinityFormat?: string };
  const openRouter = model.provider === "openrouter" || model.baseUrl.includes("openrouter.ai");
  const responses = model.api === "openai-responses";
  if (!(compat.sendSessionAffinityHeaders ?? (openRouter || responses))) return {};
  const format = compat.sessionAffinityFormat ?? (openRouter ? "openrouter" : "openai");
  if (format === "openrouter") return { "x-session-id": sessionId };
  if (model.api === "anthropic-messages") return { "x-session-affinity": sessionId };
  const names = responses ? ["x-client-request-id"] : ["x-client-request-id", "x-session-affinity"];
  if (format === "openai") names.push(responses ? "session-id" : "session_id");
  return Object.fromEntries(names.map((name) => [name, sessionId]));
}

function emptyResponse({ api, provider, id }: Model<Api>, timestamp: number): AssistantMessage {
  const usage = noUsage();
  return { role: "assistant", content: [], api, provider, model: id, usage, stopReason: "stop", timestamp };
}
