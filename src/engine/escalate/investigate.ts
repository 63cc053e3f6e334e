import { Agent, type AgentTool, type StreamFn } from "@earendil-works/pi-agent-core";
import {
  type AssistantMessage,
  isContextOverflow,
  isRetryableAssistantError,
  type Message,
  type Usage,
} from "@earendil-works/pi-ai";
import { type SideCall, type SideCallHost, streamSide, TIMED_OUT } from "../../host/provider/side-call.ts";
import { sumUsage } from "../usage.ts";
import type { Boundary } from "../read-only/boundary.ts";
import { LIMITS } from "./policy.ts";
import type { Evidence } from "../read-only/tool-output.ts";
import { FINAL_REQUEST } from "./prompts.ts";
import type { Oracle } from "./settings.ts";
import { createConfinedTools } from "../read-only/tools.ts";

export interface Progress {
  requests: number;
  tools: number;
  /** Of every response so far, the one under way included. */
  usage: Usage;
}

export interface Investigation {
  oracle: Oracle;
  boundary: Boundary;
  systemPrompt: string;
  prompt: string;
  billTo: SideCall["billTo"];
  signal: AbortSignal;
  /** May abort `signal`, and the request is then not sent. */
  beforeRequest?: () => void;
  onProgress?: (progress: Progress) => void;
}

export interface Answer {
  kind: "answer";
  text: string;
  /** The limit that cut the work short, in words. */
  limit?: string;
  evidence: Evidence;
}

/** A failure's reason is ours. It never quotes the provider, whose errors can echo the request or a key. */
export type Unanswered = { kind: "failed"; reason: string; transient?: boolean } | { kind: "cancelled" };

const DEADLINE_MS = LIMITS.minutes * 60_000;
const OUT_OF_TIME = failed(`The oracle reached the limit of ${LIMITS.minutes} minutes without a report.`);

/** Runs a fresh read-only agent in memory, to its report or to the first limit. */
export async function investigate(host: SideCallHost, job: Investigation): Promise<Answer | Unanswered> {
  const { model, level } = job.oracle;
  const cancellation = AbortSignal.any([host.closed, job.signal]);
  if (cancellation.aborted) return { kind: "cancelled" };

  const evidence: Evidence = new Map();
  const responses: AssistantMessage[] = [];
  const used = { requests: 0, tools: 0 };
  let limit: string | undefined;
  let stopped: Unanswered | undefined;
  const publish = (): void => job.onProgress?.({ ...used, usage: sumUsage(responses.map(({ usage }) => usage)) });
  const stop = (outcome: Unanswered): void => {
    stopped ??= outcome;
    agent.abort();
  };

  const metered = (tool: AgentTool): AgentTool => ({
    ...tool,
    execute: async (id, input, signal) => {
      if (stopped || used.tools >= LIMITS.tools) throw new Error("Not run: the tool limit has been reached.");
      used.tools++;
      publish();
      return untilAborted(tool.execute(id, input, signal), signal);
    },
  });
  const tools = createConfinedTools(job.boundary, { evidence, seesImages: model.input.includes("image") }).map(metered);

  const streamFn: StreamFn = (_model, transcript, options) => {
    job.beforeRequest?.();
    if (stopped) throw new Error("The investigation has stopped.");
    used.requests++;
    if (used.tools >= LIMITS.tools) limit = `${LIMITS.tools} tool calls`;
    else if (used.requests >= LIMITS.requests) limit = `${LIMITS.requests} model requests`;
    publish();
    const messages: Message[] = transcript.messages.filter(({ role }) => role !== "system");
    if (limit) messages.push({ role: "user", content: FINAL_REQUEST, timestamp: Date.now() });
    // Bedrock rejects a history of tool calls unless the tools are declared. A call to one still fails.
    const declared = limit && model.api !== "bedrock-converse-stream" ? undefined : tools;
    return streamSide(host, {
      billTo: job.billTo,
      model,
      context: { systemPrompt: job.systemPrompt, messages, tools: declared },
      thinking: level,
      timeoutMs: DEADLINE_MS,
      signal: options?.signal,
      options: { maxTokens: Math.min(LIMITS.tokens, model.maxTokens), transport: "sse", cacheRetention: "none" },
    });
  };

  const agent = new Agent({ initialState: { model, tools }, streamFn, toolExecution: "sequential" });
  agent.subscribe((event) => {
    if (!("message" in event) || event.type === "turn_end" || event.message.role !== "assistant") return;
    const response = event.message;
    if (event.type === "message_start") responses.push(response);
    else responses[responses.length - 1] = response;
    publish();
    if (event.type !== "message_end") return;
    // The agent awaits this listener before it runs the response's tools.
    const fault = faultIn(response, limit ? [] : tools, model.contextWindow);
    if (fault) stop(fault);
  });

  const cancel = (): void => stop({ kind: "cancelled" });
  const deadline = setTimeout(() => stop(OUT_OF_TIME), DEADLINE_MS);
  cancellation.addEventListener("abort", cancel);
  try {
    await agent.prompt(job.prompt);
  } finally {
    clearTimeout(deadline);
    cancellation.removeEventListener("abort", cancel);
  }
  if (stopped) return stopped;

  const last = responses.at(-1);
  if (last?.stopReason === "length") limit = `${Math.min(LIMITS.tokens, model.maxTokens)} output tokens`;
  const text = (last?.content ?? []).flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  if (text.trim()) return { kind: "answer", text: text.trim(), limit, evidence };
  return failed(`The oracle wrote no report${limit ? ` within the limit of ${limit}` : ""}.`);
}

function faultIn(response: AssistantMessage, offered: AgentTool[], contextWindow: number): Unanswered | undefined {
  if (response.stopReason === "error" || response.stopReason === "aborted") {
    if (response.errorMessage === TIMED_OUT) return OUT_OF_TIME;
    return {
      kind: "failed",
      reason: requestFailure(response, contextWindow),
      transient: isRetryableAssistantError(response),
    };
  }
  const allowed = new Set(offered.map(({ name }) => name));
  if (response.content.every((block) => block.type !== "toolCall" || allowed.has(block.name))) return undefined;
  return failed(
    allowed.size === 0
      ? "The oracle reached its limits, and asked for more tools instead of reporting."
      : "The oracle asked for a tool other than read, grep, find and ls, and was stopped.",
  );
}

function requestFailure(response: AssistantMessage, contextWindow: number): string {
  if (isContextOverflow(response, contextWindow)) {
    return "The oracle's context window overflowed. Send less context, or choose a larger model with /escalate set.";
  }
  const status = /^[^\d{]{0,40}\b([45]\d\d)\b/.exec(response.errorMessage ?? "")?.[1];
  const advice =
    status === "401" || status === "403"
      ? "Check the provider's credentials with /login."
      : "Try again, or choose another model with /escalate set.";
  return `The oracle's request failed${status ? ` with HTTP ${status}` : ""}. ${advice}`;
}

/** A call into a stalled file system cannot be cancelled, only left behind. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(new Error("Cancelled."));
    signal?.addEventListener("abort", abandon);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abandon));
  });
}

function failed(reason: string): Unanswered {
  return { kind: "failed", reason };
}
