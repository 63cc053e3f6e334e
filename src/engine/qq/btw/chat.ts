// A /btw conversation. It lives in memory only.
import { type AssistantMessageEventStream, contentText, type Message } from "@earendil-works/pi-ai";
import { asData, plainText } from "../../../text/plain.ts";
import type { Note } from "../../coordinator.ts";
import { createStore } from "../../store.ts";
import { toolResult } from "./context.ts";
import { blockedReason, POLICIES } from "../policy.ts";

export type Exchange = { question: string; answer: string } & (
  | { status: "streaming" | "answered" }
  | { status: "failed"; reason: string }
);

export interface BtwHost {
  /** The main conversation as it is now. */
  context(): Message[];
  /** With `forbidTools` the provider is told to allow no call. That can cost the cache, so it is the last resort. */
  stream(messages: Message[], forbidTools: boolean): AssistantMessageEventStream;
}

const TRIES = 3;
const FRAME_MS = 50;

export class BtwChat {
  readonly exchanges = createStore<readonly Exchange[]>([]);
  readonly #host: BtwHost;
  /** The questions and answers so far, as the model gets them. */
  #history: Message[] = [];

  constructor(host: BtwHost) {
    this.#host = host;
  }

  /** Resolves with the finished exchange. Never rejects. */
  async ask(question: string): Promise<Exchange> {
    const earlier = this.exchanges.get();
    const show = (exchange: Exchange): Exchange => {
      this.exchanges.set([...earlier, exchange]);
      return exchange;
    };
    const fail = (answer: string, reason: string): Exchange => show({ question, answer, status: "failed", reason });
    show({ question, answer: "", status: "streaming" });

    const note = `This is a side question, apart from the task. Do not continue the task. ${POLICIES.qq.instruction}`;
    const own: Message[] = [
      ...this.#history,
      { role: "user", content: [{ type: "text", text: `btw: ${question}\n\n(${note})` }], timestamp: Date.now() },
    ];
    for (let attempt = 1; attempt <= TRIES; attempt++) {
      // Read anew, since a side thread may have been dismissed since the last attempt.
      const stream = this.#host.stream([...this.#host.context(), ...own], attempt === TRIES);
      await follow(stream, (answer) => show({ question, answer, status: "streaming" }));
      const response = await stream.result();
      const answer = contentText(response.content).trim();
      if (response.stopReason === "error" || response.stopReason === "aborted") {
        return fail(answer, response.errorMessage ?? "The request failed.");
      }
      const calls = response.content.filter((part) => part.type === "toolCall");
      own.push(response, ...calls.map((call) => toolResult(call, blockedReason("qq", call.name), true)));
      if (calls.length > 0) continue;
      if (response.stopReason === "length") return fail(answer, "The answer was cut off at the model's output limit.");
      if (!answer) return fail("", "The model's reply was empty.");
      this.#history = own;
      return show({ question, answer, status: "answered" });
    }
    return fail("", "The model kept calling tools, which /btw does not run. /qqro can read files.");
  }
}

/** Reports the text so far, once a frame: drawing Markdown for every token would slow the main agent down. */
async function follow(stream: AssistantMessageEventStream, onText: (text: string) => void): Promise<void> {
  let frame: NodeJS.Timeout | undefined;
  let text = (): string => "";
  for await (const event of stream) {
    if (event.type !== "text_delta") continue;
    text = () => contentText(event.partial.content);
    frame ??= setTimeout(() => {
      frame = undefined;
      onText(text());
    }, FRAME_MS);
  }
  clearTimeout(frame);
}

/** The exchanges as a message for the main agent. */
export function handOver(exchanges: readonly Exchange[]): Note {
  const answered = exchanges.filter(({ answer }) => answer);
  const pairs = answered.flatMap(({ question, answer }) => [asData("question", question), asData("answer", answer)]);
  const content = ["The user shares a side conversation that they had with you, for context.", ...pairs].join("\n\n");
  return { customType: "btw", content: plainText(content), display: true, details: { exchanges: answered } };
}
