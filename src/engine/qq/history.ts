// The side answers that /btw can show again. They live in memory only.

export type Exchange = {
  question: string;
  answer: string;
  /** What the answer has looked at, in a few words each. Absent if it may not read. */
  reads?: readonly string[];
  /** The exchange that this one is a follow-up to. */
  follows?: Exchange;
} & ({ status: "streaming" | "answered" } | { status: "failed"; reason: string });

export interface AnswerHistory {
  /** Oldest first. */
  exchanges: readonly Exchange[];
  /** Whether the /btw panel is showing them. */
  shown?: boolean;
}

const KEPT = 20;

/** An exchange with no answer at all is not kept. */
export function remember(history: AnswerHistory, exchange: Exchange): void {
  if (exchange.answer) history.exchanges = [...history.exchanges, exchange].slice(-KEPT);
}

/** An exchange and those that led to it, oldest first, without the unanswered. */
export function conversationOf(exchange: Exchange | undefined): Exchange[] {
  return exchange ? [...conversationOf(exchange.follows), ...(exchange.answer ? [exchange] : [])] : [];
}
