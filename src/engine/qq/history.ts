// The side answers that /btw can show again. They live in memory only.

export type SideExchange = {
  question: string;
  answer: string;
  /** What the answer has looked at, in a few words each. Absent if it may not read. */
  reads?: readonly string[];
  /** The exchange that this one is a follow-up to. */
  follows?: SideExchange;
} & ({ status: "streaming" | "answered" } | { status: "failed"; reason: string });

export interface AnswerHistory {
  /** Oldest first. */
  exchanges: readonly SideExchange[];
  /** Whether the /btw panel is showing them. */
  shown?: boolean;
}

const KEPT = 20;

/** An exchange with no answer at all is not kept. */
export function remember(history: AnswerHistory, exchange: SideExchange): void {
  if (exchange.answer) history.exchanges = [...history.exchanges, exchange].slice(-KEPT);
}

/** An exchange and those that led to it, oldest first, without the unanswered. */
export function conversationOf(exchange: SideExchange | undefined): SideExchange[] {
  return exchange ? [...conversationOf(exchange.follows), ...(exchange.answer ? [exchange] : [])] : [];
}
