import { type Static, Type } from "typebox";
import { clip } from "../../base/text/plain.ts";

/** A message that the goal passes on verbatim. */
export const Quote = Type.Object({
  /** `prompt` and `reply` are the exchange just before the goal, and `report` is the oracle's. `message` is what the user typed during it, and `question` what such a message answers. */
  kind: Type.Enum(["prompt", "reply", "report", "question", "message"]),
  text: Type.String(),
});
export type Quote = Static<typeof Quote>;

export interface UserWords {
  quotes: readonly Quote[];
  /** How many of the user's messages no longer fit. */
  omitted: number;
}

export const NO_WORDS: UserWords = { quotes: [], omitted: 0 };

/** In characters: for one quote, and for all that the user typed during the goal. */
export const LONGEST_QUOTE = 12_000;
const LONGEST_MESSAGES = 24_000;
const CUT = "\n[Cut here. The transcript has the rest.]";

const LABELS: Record<Quote["kind"], string> = {
  prompt: "The user, just before the goal",
  reply: "The model's last reply before the goal",
  report: "The oracle's report before the goal, which is a model's word",
  question: "The model paused",
  message: "The user, during the goal",
};

export function quote(kind: Quote["kind"], text: string): Quote {
  return { kind, text: clip(text, LONGEST_QUOTE, CUT) };
}

/** Past the bound, the longest message goes first: a pasted log must not push out a short constraint. */
export function withQuotes(words: UserWords, added: readonly Quote[]): UserWords {
  let { quotes, omitted } = words;
  for (const newest of added) {
    quotes = [...quotes, newest];
    if (!isDuring(newest)) continue;
    const older = quotes.filter((each) => isDuring(each) && each !== newest);
    let length = older.reduce((sum, { text }) => sum + text.length, newest.text.length);
    for (const longest of older.toSorted((a, b) => b.text.length - a.text.length)) {
      if (length <= LONGEST_MESSAGES) break;
      length -= longest.text.length;
      quotes = quotes.filter((each) => each !== longest);
      if (longest.kind === "message") omitted++;
    }
  }
  return { quotes, omitted };
}

function isDuring({ kind }: Quote): boolean {
  return kind === "message" || kind === "question";
}

/** The words as a model reads them, oldest first. Empty if there are none. */
export function describeWords({ quotes, omitted }: UserWords): string {
  const gap = omitted > 0 ? [`[${omitted} more of the user's messages are only in the transcripts.]`] : [];
  return [...quotes.map(({ kind, text }) => `${LABELS[kind]}:\n${text}`), ...gap].join("\n\n");
}
