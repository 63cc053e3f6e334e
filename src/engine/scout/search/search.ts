// Ranks skills for a prompt, and keeps those that are worth offering.
import { ends } from "../decide/excerpt.ts";
import type { Closeness } from "../meaning/closeness.ts";
import { evidenceFor } from "./evidence.ts";
import { isRuledOut, splitDescription } from "./exclusions.ts";
import { TermIndex } from "./term-index.ts";
import { terms } from "./words.ts";

/** What the search knows of a prompt beyond its words. */
export interface SearchContext<T> {
  /** The user's earlier prompts, oldest first. */
  earlier?: readonly string[];
  /** Whether the model has been offered the skill, and has not read it. */
  isPassedOver?: (skill: T) => boolean;
  /** The names of the skills that the user has told the model not to use. */
  refused?: ReadonlySet<string>;
  closeness?: Closeness;
  /** In the place of `FLOOR`, for the benchmark that fits it. */
  floor?: number;
}

export interface Match<T> {
  skill: T;
  /** The evidence for it, by words and by meaning. */
  strength: number;
  /** Whether it is strong enough to be worth its description. */
  sure: boolean;
  /** The terms that it shares with the prompt, weightiest first. */
  terms: string[];
  /** Whether it is much closer to the prompt in meaning than chance would have it. */
  isClose: boolean;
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

/**
 * The `strength` that some match needs for a prompt to get picks. Examples give chance more words to match.
 * The benchmark `scout-routing` fits both.
 */
const FLOOR = { withoutExamples: 0.46, withExamples: 0.52 };
/** Chance has less to match in a small catalogue, whose floor is this low. It rises with the logarithm of the size. */
const SMALL_CATALOGUE = { skills: 30, floor: 0.34 };
/** The share of the floor that the matches beside that one need. */
const BESIDE_A_MATCH = 0.5;
/** The `strength` from which a match is sure. A skill that was passed over needs it. */
const SURE = 0.9;
/** A match below this share of the best score is not worth its tokens. */
const WEAKEST_PICK = 0.3;
/** The `margin` from which a ranking is trusted without a model. */
const GATE = 2.4;
const QUERY_CHARS = 4000;
/** The words of this many earlier prompts count as used before. */
const EARLIER_PROMPTS = 50;
/** What one standard deviation of closeness in meaning adds to `strength`. */
const MEANING_WEIGHT = 0.1;
/** A leader is this many standard deviations close by chance, which is no evidence. */
const CHANCE_STANDING = 1.3;
/** Meaning alone is evidence from this multiple of how close small talk comes to a skill. */
const CLOSE = 1.4;
/** Puts the margin of a ranking by words and meaning, a difference of strengths, on the scale of the gate. */
const FUSED_MARGIN = 3.8;
/** The folders of a path say where the project lives, not what is asked. */
const FOLDERS = /(?<![\w.@~/-])(?:[\w.@~-]*\/){2,}(?=[\w.-])/g;
/** The shortlist favours skills that resemble this many of the best matches, by this share of their scores. */
const NEIGHBOURS = { of: 5, share: 0.1 };
/** A prompt of at most this many terms may be a follow-up. */
const FOLLOW_UP_TERMS = 4;

export class SkillIndex<T extends { name: string; description: string }> {
  readonly #skills: T[] = [];
  readonly #index = new TermIndex();
  #withExamples = 0;
  /** The terms of the earlier prompts of the last search, since the next one has nearly the same. */
  #earlierTerms = new Map<string, string[]>();

  add(skill: T, body: string, examples = ""): void {
    this.#skills.push(skill);
    if (examples) this.#withExamples++;
    this.#index.add({ name: skill.name, description: splitDescription(skill.description).uses, examples, body });
  }

  rank(prompt: string, most: number, context: SearchContext<T> = {}): Ranking<T> {
    const { earlier = [], isPassedOver, refused, closeness } = context;
    const previous = earlier.at(-1) ?? "";
    const words = queryTerms(prompt);
    const byWords = this.#index.scores(words);
    const unit = this.#index.unit * Math.sqrt(new Set(words).size || 1);
    const scores = closeness
      ? byWords.map((score, at) => score + unit * MEANING_WEIGHT * closeness.standing[at]!)
      : byWords;
    const order = leaders(scores, most + 1);
    const scoreAt = (rank: number): number => scores[order[rank] ?? -1] ?? 0;
    const top = order.slice(0, most).filter((position) => scores[position]! >= WEAKEST_PICK * scoreAt(0));
    const own = this.#worthOffering(top, words, context);
    // The spread of word scores grows with their size, roughly as its root.
    const spread = closeness ? unit / FUSED_MARGIN : Math.sqrt(scoreAt(0));
    // The lead of a skill that may not be offered says nothing for the next one.
    const margin =
      own.length > 0 && !isBarred(this.#skills[top[0]!]!, words, context) ? (scoreAt(0) - scoreAt(most)) / spread : 0;
    const confident = margin >= GATE;
    const followsUp = previous && !confident && !own[0]?.sure && words.length <= FOLLOW_UP_TERMS;
    const inherited = (followsUp ? this.rank(previous, most, { isPassedOver, refused }).best : [])
      .filter(({ skill }) => !own.some((match) => match.skill === skill))
      .map((match) => ({ ...match, inherited: true }));
    const best = [...own, ...inherited].slice(0, most);
    return {
      leaders: this.#at(top),
      best,
      margin,
      confident,
      shortlist: (size) => {
        const both = this.#withPrevious(scores, this.#index.scores(queryTerms(previous)), scoreAt(0), words.length);
        const related = this.#at(leaders(this.#withNeighbours(both), size));
        const picks = best.map(({ skill }) => skill);
        return [...new Set([...picks, ...related, ...this.#skills.slice(0, size)])].slice(0, size);
      },
    };
  }

  #worthOffering(positions: readonly number[], words: readonly string[], context: SearchContext<T>): Match<T>[] {
    const { earlier = [], isPassedOver, closeness, floor = this.#floor } = context;
    const prompt = { words, usedBefore: this.#termsOf(earlier.slice(-EARLIER_PROMPTS)) };
    const matches = positions.flatMap((position) => {
      const skill = this.#skills[position]!;
      const byWords = evidenceFor(prompt, { name: skill.name, position }, this.#index);
      const byMeaning = closeness ? MEANING_WEIGHT * (closeness.standing[position]! - CHANCE_STANDING) : 0;
      const strength = byWords.strength + byMeaning;
      const sure = byWords.strength >= SURE;
      const isClose = (closeness?.overSmallTalk[position] ?? 0) >= CLOSE;
      const isEnough = isPassedOver?.(skill) ? sure : isClose || strength >= BESIDE_A_MATCH * floor;
      return isEnough && !isBarred(skill, words, context)
        ? { skill, strength, sure, isClose, terms: byWords.terms }
        : [];
    });
    return matches.some(({ strength, isClose }) => isClose || strength >= floor) ? matches : [];
  }

  get #floor(): number {
    const { length } = this.#skills;
    const full = FLOOR.withoutExamples + ((FLOOR.withExamples - FLOOR.withoutExamples) * this.#withExamples) / length;
    const { skills, floor } = SMALL_CATALOGUE;
    return Math.min(full, floor * Math.max(1, Math.log(length) / Math.log(skills)));
  }

  #termsOf(prompts: readonly string[]): Set<string> {
    this.#earlierTerms = new Map(prompts.map((text) => [text, this.#earlierTerms.get(text) ?? queryTerms(text)]));
    return new Set([...this.#earlierTerms.values()].flat());
  }

  #at(positions: readonly number[]): T[] {
    return positions.map((position) => this.#skills[position]!);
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
      const likeness = this.#index.scores(terms(`${name} ${splitDescription(description).uses}`));
      const weight = (NEIGHBOURS.share * scores[leader]!) / (likeness[leader] || Infinity);
      likeness.forEach((score, position) => (widened[position]! += weight * score));
    }
    return widened;
  }
}

function isBarred<T extends { name: string; description: string }>(
  skill: T,
  words: readonly string[],
  { refused }: SearchContext<T>,
): boolean {
  return refused?.has(skill.name) === true || isRuledOut(skill, words);
}

function queryTerms(prompt: string): string[] {
  return terms(ends(prompt, QUERY_CHARS).replace(FOLDERS, " "));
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
