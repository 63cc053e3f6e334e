// Gets the answer to one /btw question, outside the conversation.
import {
  type Api,
  type AssistantMessage,
  type AssistantMessageEventStream,
  contentText,
  getCurrentTools,
  type Message,
  type Model,
  type ToolCall,
  type ToolResultMessage,
} from "@earendil-works/pi-ai";
import { describeFailure, readFailure } from "../../../host/provider/failure.ts";
import { asData } from "../../../base/text/plain.ts";
import type { Clock } from "../../../base/clock.ts";
import { READ_ONLY_TOOLS } from "../../shared/read-only/names.ts";
import { toolFor } from "../../shared/read-only/run-call.ts";
import { describeCall } from "../../shared/read-only/tools.ts";
import { noUsage } from "../../../base/usage.ts";
import { conversationOf, type SideExchange } from "../history.ts";
import { blockedReason, NO_TOOLS, POLICIES } from "../policy.ts";
import { type Reader, readingInstruction } from "../reading.ts";
import { toolResult } from "./context.ts";
import { fitted, roomAfter } from "./window.ts";

export interface BtwHost {
  model: Model<Api>;
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
  clock: Clock;
  /** The main conversation as it is now. It stops being current when a side thread in it is dismissed. */
  context(): { messages: Message[]; isCurrent(): boolean };
  openReader(userWords: string): Promise<Reader>;
  /** With `forbidTools` the provider is told to allow no call. That can cost the cache, so it is the last resort. */
  stream(messages: Message[], forbidTools: boolean): AssistantMessageEventStream;
}

type Asked = Pick<SideExchange, "question" | "reads" | "follows">;

const FRAME_MS = 50;
const EXCHANGES_AS_TURNS = 3;
const WINDOW_FULL = "The context window is full. Use /compact, and ask again.";
const ENOUGH = "That was the last round of reading. Answer now, in text, from what you have seen.";

/** Reports the exchange as it grows, and resolves with the finished one. `asked.reads` being set allows reading. */
export async function answer(
  host: BtwHost,
  asked: Asked,
  report: (exchange: SideExchange) => void,
): Promise<SideExchange> {
  let { reads } = asked;
  const show = (text: string): void => report({ ...asked, reads, answer: text, status: "streaming" });
  const fail = (text: string, reason: string): SideExchange => ({
    ...asked,
    reads,
    answer: text,
    status: "failed",
    reason,
  });

  const earlier = conversationOf(asked.follows).filter(({ status }) => status === "answered");
  const reader = reads && (await host.openReader([...earlier, asked].map(({ question }) => question).join("\n")));
  let context = host.context();
  const { tools, declaration } = readingTools(context.messages, reader);
  const instruction = reader ? readingInstruction(tools) : NO_TOOLS;
  let own = [...declaration, ...earlierTurns(host.model, earlier), prompt(asked.question, instruction)];
  const room = (): number => roomAfter([...context.messages, ...own], host.model);
  const run = async (call: ToolCall): Promise<ToolResultMessage> => {
    if (!reader || !toolFor(call, reader.tools)) return toolResult(call, blockedReason(call.name, instruction), true);
    return reader.run(call, host.signal, (name, input) => {
      reads = [...(reads ?? []), describeCall(name, input)];
      show("");
    });
  };

  let requests = reader ? POLICIES.qqro.toolRounds + 1 : POLICIES.qq.toolRounds;
  for (let request = 1; ; request++) {
    if (!context.isCurrent()) [context, own] = [host.context(), own.map(withoutThinking)];
    const response = await follow(host.stream([...context.messages, ...own], request === requests), host.clock, show);
    own.push(response);
    const text = contentText(response.content).trim();
    const calls = response.content.filter((part) => part.type === "toolCall");
    if (response.stopReason === "aborted") return fail(text, "The answer was stopped.");
    if (response.stopReason === "error")
      return fail(text, describeFailure(readFailure(response, host.clock.now()), host.clock.now()));
    if (response.stopReason === "length")
      return fail(text, room() < 0 ? WINDOW_FULL : "The answer was cut off at the model's output limit.");
    if (calls.length === 0) {
      return text ? { ...asked, reads, answer: text, status: "answered" } : fail("", "The model's reply was empty.");
    }
    if (request === requests) {
      const reason = reader
        ? `The model was still reading after ${requests - 1} rounds. Ask a narrower question.`
        : "The model kept calling tools. Only /btw --read may look at files.";
      return fail(text, reason);
    }
    let wasCut = false;
    for (const [index, call] of calls.entries()) {
      const whole = await run(call);
      const result = reader ? fitted(whole, room()) : whole;
      wasCut ||= result !== whole;
      const endsReading = reader && index === calls.length - 1 && (wasCut || request === requests - 1);
      if (endsReading) result.content.push({ type: "text", text: ENOUGH });
      own.push(result);
    }
    // The model gets one request in which to answer unforced, since forbidding calls can cost the cache.
    if (wasCut) requests = Math.min(requests, request + 2);
  }
}

/** The reading tools that the model is offered. Only a conversation that declares no `read` has ours added. */
function readingTools(messages: Message[], reader: Reader | undefined): { tools: string[]; declaration: Message[] } {
  const declared = getCurrentTools(messages).map(({ name }) => name);
  if (!reader || declared.includes("read")) {
    return { tools: READ_ONLY_TOOLS.filter((name) => declared.includes(name)), declaration: [] };
  }
  const toolsAdded = reader.tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return { tools: [...READ_ONLY_TOOLS], declaration: [{ role: "system", content: "", toolsAdded, timestamp: 0 }] };
}

/**
 * Earlier answers go back as text alone: their thinking was signed over a conversation that has since grown. All but
 * the latest share one block, since Anthropic looks for the cached main request only 20 blocks back.
 */
function earlierTurns(model: Model<Api>, earlier: SideExchange[]): Message[] {
  const older = earlier
    .slice(0, -EXCHANGES_AS_TURNS)
    .flatMap((exchange) => [asData("earlier_question", exchange.question), asData("your_answer", exchange.answer)]);
  return earlier
    .slice(-EXCHANGES_AS_TURNS)
    .flatMap((exchange, index) => [
      prompt([...(index === 0 ? older : []), exchange.question].join("\n\n")),
      reply(model, exchange.answer),
    ]);
}

function prompt(question: string, instruction?: string): Message {
  const note =
    instruction && `(This is a side question, apart from the task. Do not continue the task. ${instruction})`;
  const text = [`btw: ${question}`, note].filter(Boolean).join("\n\n");
  return { role: "user", content: [{ type: "text", text }], timestamp: 0 };
}

function reply({ api, provider, id }: Model<Api>, text: string): Message {
  const content = [{ type: "text" as const, text }];
  return { role: "assistant", content, api, provider, model: id, usage: noUsage(), stopReason: "stop", timestamp: 0 };
}

function withoutThinking(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "thinking") };
}

/** Reports the text so far, once a frame: drawing Markdown for every token would slow the main agent down. */
async function follow(
  stream: AssistantMessageEventStream,
  clock: Clock,
  onText: (text: string) => void,
): Promise<AssistantMessage> {
  let cancelFrame: (() => void) | undefined;
  let text = (): string => "";
  for await (const event of stream) {
    if (event.type !== "text_delta") continue;
    text = () => contentText(event.partial.content);
    cancelFrame ??= clock.after(FRAME_MS, () => {
      cancelFrame = undefined;
      onText(text());
    });
  }
  cancelFrame?.();
  return stream.result();
}
