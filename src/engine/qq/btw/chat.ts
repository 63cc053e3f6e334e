// The answers in one /btw panel: those from before it opened, and those that are asked in it.
import { asData, errorText, plainText } from "../../../base/text/plain.ts";
import type { Note } from "../../../host/coordinator.ts";
import { createStore, type WritableStore } from "../../../base/store.ts";
import { type AnswerHistory, conversationOf, type SideExchange, remember } from "../history.ts";
import { answer, type BtwHost } from "./answer.ts";

export interface BtwQuestion {
  text: string;
  read: boolean;
  follows?: SideExchange;
}

export interface BtwEnding {
  handOver?: SideExchange;
}

export class BtwChat {
  readonly exchanges: WritableStore<readonly SideExchange[]>;
  readonly #history: AnswerHistory;
  readonly #host: () => BtwHost;

  /** `host` throws if there is no model to ask. */
  constructor(history: AnswerHistory, host: () => BtwHost) {
    this.exchanges = createStore(history.exchanges);
    this.#history = history;
    this.#host = host;
  }

  /** Resolves with the finished exchange. Never rejects. */
  async ask({ text, read, follows }: BtwQuestion): Promise<SideExchange> {
    const earlier = this.exchanges.get();
    const show = (exchange: SideExchange): void => this.exchanges.set([...earlier, exchange]);
    const asked = { question: text, reads: read ? [] : undefined, follows };
    show({ ...asked, answer: "", status: "streaming" });
    let exchange: SideExchange;
    try {
      exchange = await answer(this.#host(), asked, show);
    } catch (error) {
      exchange = { ...asked, answer: "", status: "failed", reason: errorText(error) };
    }
    show(exchange);
    remember(this.#history, exchange);
    return exchange;
  }
}

/** An exchange and those that led to it, as a message for the main agent. */
export function handOver(last: SideExchange): Note {
  const exchanges = conversationOf(last).map((exchange) => ({ ...exchange, follows: undefined }));
  const pairs = exchanges.flatMap((exchange) => [
    asData("question", exchange.question),
    asData("answer", exchange.answer),
  ]);
  const content = ["The user shares a side conversation that they had with you, for context.", ...pairs].join("\n\n");
  return { customType: "btw", content: plainText(content), display: true, details: { exchanges } };
}
