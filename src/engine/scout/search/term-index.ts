// BM25F over words and pairs of neighbouring words. Libraries that score each field apart recall less here.
import { terms } from "./words.ts";

/** `lengthEffect` is BM25's b. A long description mostly lists more uses, so its length counts for less. */
const FIELDS = [
  { name: "name", weight: 2, lengthEffect: 0.5 },
  { name: "description", weight: 1, lengthEffect: 0.5 },
  { name: "examples", weight: 0.7, lengthEffect: 0.5 },
  { name: "body", weight: 0.3, lengthEffect: 0.75 },
] as const;
const STRIDE = 1 + FIELDS.length;
/** BM25's k1: how soon more occurrences stop counting. */
const SATURATION = 1.4;
/** What a pair of words is worth, against a word. */
const PAIR_WEIGHT = 0.25;
/** A skill that has a word outside its name and description makes the word less common than one that is about it. */
const MENTION = 0.4;

/** Skills are known here by their positions, in the order in which they were added. */
export class TermIndex {
  /** For each term: a skill's position, then its count in each field, and so on for the next skill. */
  readonly #postings = new Map<string, number[]>();
  readonly #vocabulary = new Map<string, string[]>();
  readonly #fields = FIELDS.map((field) => ({ ...field, lengths: [] as number[], totalLength: 0, filled: 0 }));
  #size = 0;

  add(text: Record<(typeof FIELDS)[number]["name"], string>): void {
    const position = this.#size++;
    this.#fields.forEach((field, column) => {
      const words = terms(text[field.name], this.#vocabulary);
      field.lengths.push(words.length);
      field.totalLength += words.length;
      if (words.length > 0) field.filled++;
      // Pairs from the body would take four times the memory, and do not raise recall.
      for (const term of field.name === "body" ? words : [...words, ...pairs(words)]) {
        const posting = this.#postings.get(term) ?? [];
        if (posting.length === 0) this.#postings.set(term, posting);
        if (posting.at(-STRIDE) !== position) posting.push(position, 0, 0, 0, 0);
        posting[posting.length - FIELDS.length + column]!++;
      }
    });
  }

  /** The score of one word of a description, if no other skill has it. */
  get unit(): number {
    return this.#rarity(1);
  }

  /** Each skill's score for these words. */
  scores(words: readonly string[]): Float64Array {
    const scores = new Float64Array(this.#size);
    for (const term of new Set([...words, ...pairs(words)])) {
      const posting = this.#postings.get(term) ?? [];
      const worth = this.#worth(term, posting);
      for (let at = 0; at < posting.length; at += STRIDE) scores[posting[at]!]! += worth * this.#presence(posting, at);
    }
    return scores;
  }

  /** What one word or pair adds to one skill's score, if anything. */
  part(term: string, position: number): { term: string; score: number; isInBodyAlone: boolean } | undefined {
    const posting = this.#postings.get(term) ?? [];
    let at = 0;
    while (at < posting.length && posting[at]! < position) at += STRIDE;
    if (posting[at] !== position) return undefined;
    const isInBodyAlone = !posting[at + 1] && !posting[at + 2] && !posting[at + 3];
    return { term, score: this.#worth(term, posting) * this.#presence(posting, at), isInBodyAlone };
  }

  #worth(term: string, posting: readonly number[]): number {
    let spread = 0;
    for (let at = 0; at < posting.length; at += STRIDE) spread += posting[at + 1] || posting[at + 2] ? 1 : MENTION;
    return (term.includes(" ") ? PAIR_WEIGHT : 1) * this.#rarity(spread);
  }

  #presence(posting: readonly number[], at: number): number {
    let frequency = 0;
    for (let column = 0; column < FIELDS.length; column++) {
      const count = posting[at + 1 + column]!;
      if (count === 0) continue;
      const { weight, lengthEffect, lengths, totalLength, filled } = this.#fields[column]!;
      frequency += (weight * count) / (1 + lengthEffect * ((lengths[posting[at]!]! * filled) / totalLength - 1));
    }
    return (frequency * (SATURATION + 1)) / (frequency + SATURATION);
  }

  /** BM25's inverse document frequency, for a term that `spread` skills have. */
  #rarity(spread: number): number {
    return Math.log(1 + (this.#size - spread + 0.5) / (spread + 0.5));
  }
}

/** Neighbouring words, in either order, with a space between them. */
export function pairs(words: readonly string[]): string[] {
  return words
    .slice(1)
    .map((word, index) => (word < words[index]! ? `${word} ${words[index]}` : `${words[index]} ${word}`));
}
