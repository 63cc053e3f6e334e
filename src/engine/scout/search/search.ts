// BM25F over words and pairs of neighbouring words. Libraries that score each field apart recall less here.
import { ends } from "../decide/excerpt.ts";
import type { Closeness } from "../meaning/closeness.ts";
import { isEveryday, terms } from "./words.ts";

export interface Tuning {
  /** BM25's k1: how soon more occurrences stop counting. */
  saturation: number;
  /** What an occurrence in the body is worth, against one in the description. */
  bodyWeight: number;
  /** What a pair of words is worth, against a word. */
  pairWeight: number;
  /** The `margin` from which a ranking is trusted without a model. */
  gate: number;
  /** The `strength` below which a match is not offered. */
  floor: number;
  /** What one standard deviation of closeness in meaning adds to `strength`. */
  meaningWeight: number;
}

export interface Match<T> {
  skill: T;
  /** The score against that of one word which no other skill has, over the root of the prompt's length. */
  strength: number;
  /** Whether it is strong enough to be worth its description. */
  sure: boolean;
  /** The terms that it shares with the prompt, rarest first. */
  terms: string[];
  /** Whether it is much closer to the prompt in meaning than chance would have it. */
  isClose: boolean;
  /** Whether it shows that the prompt is about a skill at all. Other matches are offered only beside such a one. */
  isTelling: boolean;
  /** Whether it matched the previous prompt, and not this one. */
  inherited?: boolean;
}

export interface Ranking<T> {
  /** The highest scores, even if all are weak. */
  leaders: T[];
  /** Those of them for which there is real evidence, and after them a short prompt's inherited ones. */
  best: Match<T>[];
  /** How far the best match stands above the first one left out of `leaders`. */
  margin: number;
  confident: boolean;
  /** More candidates than `best`, for a model to choose from. Some may share no word with the prompt. */
  shortlist(size: number): T[];
}

export const TUNING: Tuning = {
  saturation: 1.4,
  bodyWeight: 0.3,
  pairWeight: 0.25,
  gate: 2.4,
  floor: 0.47,
  meaningWeight: 0.1,
};

const FIELDS = ["name", "description", "body"] as const;
const QUERY_CHARS = 4000;
const NAME_WEIGHT = 2;
/** BM25's b for each field. A long description mostly lists more uses, so its length counts for less. */
const LENGTH_EFFECT = [0.5, 0.5, 0.75];
/** A skill that has a word only in its body makes the word less common than one that is about it. */
const BODY_MENTION = 0.4;
/** A match below this share of the best score is not worth its tokens. */
const WEAKEST_PICK = 0.3;
/** The `strength` from which a match is sure. */
const SURE = 1;
/** A leader is this many standard deviations close by chance, which is no evidence. */
const CHANCE_STANDING = 1.3;
/** Meaning alone is evidence from this multiple of how close small talk comes to a skill. */
const CLOSE = 1.4;
/** Puts the margin of a ranking by words and meaning, a difference of strengths, on the scale of the gate. */
const FUSED_MARGIN = 3.8;
/** What a shared word says for a skill, up to 1: by where the skill first has it, and for each further time. */
const SUPPORT = { name: 1, description: 0.5, body: 0.25, again: 0.15 };
/** A skill of fewer terms than this has no room to repeat a word, so each says twice as much. */
const TERSE_TERMS = 60;
/** An everyday word says this share of that. */
const EVERYDAY_SUPPORT = 0.3;
/** A match needs support of 1 in all. This much makes it telling, as a name or a rare word with full support does. */
const TELLING_SUPPORT = 1.3;
const RARE_IN_SKILLS = 2;
/** The folders of a path say where the project lives, not what is asked. */
const FOLDERS = /(?<![\w.@~/-])(?:[\w.@~-]*\/){2,}(?=[\w.-])/g;
/** The shortlist favours skills that resemble this many of the best matches, by this share of their scores. */
const NEIGHBOURS = { of: 5, share: 0.1 };
/** A prompt of at most this many terms may be a follow-up. */
const FOLLOW_UP_TERMS = 4;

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

  rank(prompt: string, previous: string, most: number, closeness?: Closeness): Ranking<T> {
    const words = queryTerms(prompt);
    const byWords = this.#score(words);
    const unit = rarity(1, this.#skills.length) * Math.sqrt(new Set(words).size || 1);
    const meaningWeight = closeness ? this.#tuning.meaningWeight : 0;
    const scores = closeness
      ? byWords.map((score, at) => score + unit * meaningWeight * closeness.standing[at]!)
      : byWords;
    const order = leaders(scores, most + 1);
    const scoreAt = (rank: number): number => scores[order[rank] ?? -1] ?? 0;
    const top = order.slice(0, most).filter((position) => scores[position]! >= WEAKEST_PICK * scoreAt(0));
    const matches = top.flatMap(
      (position) =>
        this.#match(words, position, {
          strength: scores[position]! / unit - meaningWeight * CHANCE_STANDING,
          sure: byWords[position]! / unit >= SURE,
          isClose: (closeness?.overSmallTalk[position] ?? 0) >= CLOSE,
        }) ?? [],
    );
    const own = matches.some(({ isTelling }) => isTelling) ? matches : [];
    // The spread of word scores grows with their size, roughly as its root.
    const spread = closeness ? unit / FUSED_MARGIN : Math.sqrt(scoreAt(0));
    const margin = own.length > 0 ? (scoreAt(0) - scoreAt(most)) / spread : 0;
    const confident = margin >= this.#tuning.gate;
    const followsUp = previous && !confident && !own[0]?.sure && words.length <= FOLLOW_UP_TERMS;
    const inherited = (followsUp ? this.rank(previous, "", most).best : [])
      .filter(({ skill }) => !own.some((match) => match.skill === skill))
      .map((match) => ({ ...match, inherited: true }));
    const best = [...own, ...inherited].slice(0, most);
    return {
      leaders: this.#at(top),
      best,
      margin,
      confident,
      shortlist: (size) => {
        const both = this.#withPrevious(scores, this.#score(queryTerms(previous)), scoreAt(0), words.length);
        const related = this.#at(leaders(this.#withNeighbours(both), size));
        const picks = best.map(({ skill }) => skill);
        return [...new Set([...picks, ...related, ...this.#skills.slice(0, size)])].slice(0, size);
      },
    };
  }

  /** The skill at `position`, if the prompt gives real evidence for it. */
  #match(
    words: readonly string[],
    position: number,
    scored: Pick<Match<T>, "strength" | "sure" | "isClose">,
  ): Match<T> | undefined {
    const skill = this.#skills[position]!;
    const distinct = [...new Set(words)];
    const shared = distinct
      .flatMap((term) => this.#shared(term, position) ?? [])
      .sort((a, b) => b.support - a.support || a.skills - b.skills);
    const support = sum(shared.map((word) => word.support));
    const ofRareWord = Math.max(0, ...shared.map((word) => (word.skills <= RARE_IN_SKILLS ? word.support : 0)));
    const named = isNamed(words, skill.name);
    const supported = named || support >= 1;
    // A skill that has every word of the prompt fits, however low it scores, unless it merely mentions them.
    const hasEveryWord = shared.length === distinct.length && (supported || ofRareWord >= SUPPORT.description);
    if (!scored.isClose && !hasEveryWord && !(supported && scored.strength >= this.#tuning.floor)) return undefined;
    const isTelling = scored.isClose || named || hasEveryWord || ofRareWord >= 1 || support >= TELLING_SUPPORT;
    return { ...scored, skill, isTelling, terms: shared.map(({ term }) => term) };
  }

  /** If the skill has the term: what that says for it, and how many skills have it. */
  #shared(term: string, position: number): { term: string; support: number; skills: number } | undefined {
    const posting = this.#postings.get(term) ?? [];
    let at = 0;
    while (at < posting.length && posting[at]! < position) at += 4;
    if (posting[at] !== position) return undefined;
    const counts = posting.slice(at + 1, at + 4);
    const first = SUPPORT[FIELDS[counts.findIndex((count) => count > 0)]!];
    // A skill repeats the words of its subject, and has any other word once or twice.
    const length = sum(this.#lengths.slice(position * FIELDS.length, (position + 1) * FIELDS.length));
    const support = Math.min(1, (first + SUPPORT.again * (sum(counts) - 1)) * (length < TERSE_TERMS ? 2 : 1));
    return { term, support: support * (isEveryday(term) ? EVERYDAY_SUPPORT : 1), skills: posting.length / 4 };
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
    const worth = weight * rarity(spread, total);
    for (let at = 0; at < posting.length; at += 4) {
      const position = posting[at]!;
      let frequency = 0;
      for (let field = 0; field < FIELDS.length; field++) {
        const count = posting[at + 1 + field]!;
        if (count === 0) continue;
        const length = (this.#lengths[position * FIELDS.length + field]! * total) / this.#totalLengths[field]!;
        frequency += (fieldWeights[field]! * count) / (1 + LENGTH_EFFECT[field]! * (length - 1));
      }
      scores[position]! += (worth * frequency * (saturation + 1)) / (frequency + saturation);
    }
  }

  /** The less a prompt says, the more it leans on the one before. The power keeps all but that one's leaders out. */
  #withPrevious(scores: Float64Array, earlier: Float64Array, top: number, termCount: number): Float64Array {
    const earlierTop = earlier.reduce((a, b) => Math.max(a, b), 0) || 1;
    const weight = (2 * (top || 1) * FOLLOW_UP_TERMS) / (FOLLOW_UP_TERMS + termCount);
    return scores.map((score, position) => score + weight * (earlier[position]! / earlierTop) ** 4);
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

function queryTerms(prompt: string): string[] {
  return terms(ends(prompt, QUERY_CHARS).replace(FOLDERS, " "));
}

/** Whether the prompt has two neighbouring words of the name, or half of it in words that are not everyday ones. */
function isNamed(words: readonly string[], name: string): boolean {
  const inName = terms(name);
  const inPrompt = pairs(words);
  const said = inName.filter((term) => words.includes(term) && !isEveryday(term));
  return pairs(inName).some((pair) => inPrompt.includes(pair)) || said.length / inName.length >= 0.5;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

/** BM25's inverse document frequency, for a term that `spread` skills of `total` have. */
function rarity(spread: number, total: number): number {
  return Math.log(1 + (total - spread + 0.5) / (spread + 0.5));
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
