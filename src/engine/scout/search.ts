// BM25F over words and pairs of neighbouring words. Libraries that score each field apart recall less here.
import { ends } from "./excerpt.ts";
import { terms } from "./words.ts";

export interface Tuning {
  /** BM25's k1: how soon more occurrences stop counting. */
  saturation: number;
  /** What an occurrence in the body is worth, against one in the description. */
  bodyWeight: number;
  /** What a pair of words is worth, against a word. */
  pairWeight: number;
  /** The `margin` from which a ranking is trusted without a model. */
  gate: number;
}

export interface Ranking<T> {
  best: T[];
  /** How far the best match stands above the first one left out of `best`. */
  margin: number;
  confident: boolean;
  /** More candidates than `best`, for a model to choose from. Some may share no word with the prompt. */
  shortlist(size: number): T[];
}

export const TUNING: Tuning = { saturation: 1.4, bodyWeight: 0.3, pairWeight: 0.25, gate: 2.4 };

const FIELDS = ["name", "description", "body"] as const;
const QUERY_CHARS = 4000;
const NAME_WEIGHT = 2;
/** BM25's b for each field. A long description mostly lists more uses, so its length counts for less. */
const LENGTH_EFFECT = [0.5, 0.5, 0.75];
/** A skill that has a word only in its body makes the word less common than one that is about it. */
const BODY_MENTION = 0.4;
/** A match below this share of the best score is not worth its tokens. */
const WEAKEST_PICK = 0.3;
/** The shortlist favours skills that resemble this many of the best matches, by this share of their scores. */
const NEIGHBOURS = { of: 5, share: 0.1 };
/** The number of terms at which a prompt gives the previous one half its weight. */
const FOLLOW_UP_TERMS = 3;

export class SkillIndex<T extends { name: string; description: string }> {
  readonly #tuning: Tuning;
  readonly #skills: T[] = [];
  /** For each term: a skill's position, then its count in each field, and so on for the next skill. */
  readonly #postings = new Map<string, number[]>();
  readonly #vocabulary = new Map<string, string[]>();
  readonly #lengths: number[] = [];
  readonly #totalLengths = [0, 0, 0];

  constructor(tuning = TUNING) {
    this.#tuning = tuning;
  }

  add(skill: T, body: string): void {
    const position = this.#skills.push(skill) - 1;
    const text = { name: skill.name, description: skill.description, body };
    FIELDS.forEach((name, field) => {
      const words = terms(text[name], this.#vocabulary);
      this.#lengths.push(words.length);
      this.#totalLengths[field]! += words.length;
      // Pairs from the body would take four times the memory, and do not raise recall.
      for (const term of name === "body" ? words : [...words, ...pairs(words)]) {
        const posting = this.#postings.get(term) ?? [];
        if (posting.length === 0) this.#postings.set(term, posting);
        if (posting.at(-4) !== position) posting.push(position, 0, 0, 0);
        posting[posting.length - 3 + field]!++;
      }
    });
  }

  rank(prompt: string, previous: string, most: number): Ranking<T> {
    const words = terms(ends(prompt, QUERY_CHARS));
    const scores = this.#score(words);
    let order = leaders(scores, most + 1);
    const scoreAt = (rank: number): number => scores[order[rank] ?? -1] ?? 0;
    // The spread of scores grows with their size, roughly as its root.
    const margin = (scoreAt(0) - scoreAt(most)) / Math.sqrt(scoreAt(0) || 1);
    const confident = margin >= this.#tuning.gate;
    if (!confident && previous) {
      this.#carryOver(scores, this.#score(terms(ends(previous, QUERY_CHARS))), scoreAt(0), words.length);
      order = leaders(scores, most);
    }
    const best = order.slice(0, most).filter((position) => scores[position]! >= WEAKEST_PICK * scoreAt(0));
    return {
      best: this.#at(best),
      margin,
      confident,
      shortlist: (size) => {
        const related = leaders(this.#withNeighbours(scores), size);
        return this.#at([...new Set([...best, ...related, ...this.#skills.slice(0, size).keys()])].slice(0, size));
      },
    };
  }

  #at(positions: readonly number[]): T[] {
    return positions.map((position) => this.#skills[position]!);
  }

  #score(words: readonly string[]): Float64Array {
    const scores = new Float64Array(this.#skills.length);
    for (const word of new Set(words)) this.#addTerm(scores, word, 1);
    for (const pair of new Set(pairs(words))) this.#addTerm(scores, pair, this.#tuning.pairWeight);
    return scores;
  }

  #addTerm(scores: Float64Array, term: string, weight: number): void {
    const posting = this.#postings.get(term);
    if (!posting) return;
    const { saturation, bodyWeight } = this.#tuning;
    const total = this.#skills.length;
    const fieldWeights = [NAME_WEIGHT, 1, bodyWeight];
    let spread = 0;
    for (let at = 0; at < posting.length; at += 4) spread += posting[at + 1] || posting[at + 2] ? 1 : BODY_MENTION;
    const rarity = Math.log(1 + (total - spread + 0.5) / (spread + 0.5));
    for (let at = 0; at < posting.length; at += 4) {
      const position = posting[at]!;
      let frequency = 0;
      for (let field = 0; field < FIELDS.length; field++) {
        const count = posting[at + 1 + field]!;
        if (count === 0) continue;
        const length = (this.#lengths[position * FIELDS.length + field]! * total) / this.#totalLengths[field]!;
        frequency += (fieldWeights[field]! * count) / (1 + LENGTH_EFFECT[field]! * (length - 1));
      }
      scores[position]! += (weight * rarity * frequency * (saturation + 1)) / (frequency + saturation);
    }
  }

  /** The less a prompt says, the more it leans on the one before. The power keeps all but that one's leaders out. */
  #carryOver(scores: Float64Array, earlier: Float64Array, top: number, termCount: number): void {
    const earlierTop = earlier.reduce((a, b) => Math.max(a, b), 0) || 1;
    const weight = (2 * (top || 1) * FOLLOW_UP_TERMS) / (FOLLOW_UP_TERMS + termCount);
    earlier.forEach((score, position) => (scores[position]! += weight * (score / earlierTop) ** 4));
  }

  #withNeighbours(scores: Float64Array): Float64Array {
    const widened = scores.slice();
    for (const leader of leaders(scores, NEIGHBOURS.of)) {
      const { name, description } = this.#skills[leader]!;
      const likeness = this.#score(terms(`${name} ${description}`));
      const weight = (NEIGHBOURS.share * scores[leader]!) / (likeness[leader] || Infinity);
      likeness.forEach((score, position) => (widened[position]! += weight * score));
    }
    return widened;
  }
}

/** Neighbouring words, in either order. */
function pairs(words: readonly string[]): string[] {
  return words
    .slice(1)
    .map((word, index) => (word < words[index]! ? `${word} ${words[index]}` : `${words[index]} ${word}`));
}

/** The positions of the highest scores above zero, best first. It spares sorting the whole catalogue. */
function leaders(scores: Float64Array, most: number): number[] {
  const found: number[] = [];
  scores.forEach((score, position) => {
    if (score <= (scores[found[most - 1] ?? -1] ?? 0)) return;
    found.splice(found.findLastIndex((other) => scores[other]! >= score) + 1, 0, position);
    if (found.length > most) found.pop();
  });
  return found;
}
