// How much a prompt says for a skill. Some skill leads every ranking, so the rank alone says nothing.
import { pairs, type TermIndex } from "./term-index.ts";
import { isCharacter, isEveryday, terms } from "./words.ts";

export interface PromptTerms {
  /** In order, with repeats. */
  words: readonly string[];
  /** Those of the conversation's earlier prompts. */
  usedBefore: ReadonlySet<string>;
}

export interface WordEvidence {
  /** In rare words of a description, over the root of the prompt's length. */
  strength: number;
  /** The words that the prompt shares with the skill, weightiest first. */
  terms: string[];
}

/**
 * One shared word is mostly chance, and a second one seldom is. So the weightiest counts as at most half of a rare
 * word, unless it is the whole prompt or the skill's whole name.
 */
const FIRST_WORD = 0.5;
/** What counts of a word that the user has used before. It names the work in hand, which has had its picks. */
const USED_BEFORE = 0.5;
/** What counts of an everyday word. Such words alone are no evidence. */
const EVERYDAY = 0.7;
/** If this many words, and half of the prompt, are the skill's own, everyday ones count as any others. */
const MANY_WORDS = 4;
/** A body mentions many things in passing, so its words are evidence only among this many shared ones. */
const BODY_WORDS = 3;
const NO_EVIDENCE: WordEvidence = { strength: 0, terms: [] };

export function evidenceFor(
  { words, usedBefore }: PromptTerms,
  skill: { name: string; position: number },
  index: TermIndex,
): WordEvidence {
  const distinct = [...new Set(words)];
  const partsOf = (wanted: readonly string[]) => wanted.flatMap((term) => index.part(term, skill.position) ?? []);
  const shared = partsOf(distinct);
  const ownWords = shared.filter(({ term, isInBodyAlone }) => !isInBodyAlone && !isCharacter(term)).length;
  const isTelling = (word: string): boolean =>
    ownWords >= Math.max(MANY_WORDS, distinct.length / 2) || !isEveryday(word);
  const weightOf = (word: string): number =>
    (isTelling(word) ? 1 : EVERYDAY) * (usedBefore.has(word) ? USED_BEFORE : 1);
  const weigh = ({ term, score }: { term: string; score: number }): number =>
    (score / index.unit) * Math.max(...term.split(" ").map(weightOf));

  const [first, ...others] = shared.toSorted((a, b) => weigh(b) - weigh(a));
  const hasSubject = shared.some(
    ({ term, isInBodyAlone }) => isTelling(term) && (!isInBodyAlone || shared.length >= BODY_WORDS),
  );
  if (!first || !hasSubject) return NO_EVIDENCE;
  const name = terms(skill.name);
  const isWhole = !first.isInBodyAlone && [distinct, name].some((all) => all.join() === first.term);
  // "Flow" is in the name of a skill for power grids.
  if (!isWhole && others.length === 0 && name.includes(first.term)) return NO_EVIDENCE;
  const total = [...others, ...partsOf([...new Set(pairs(words))])].reduce(
    (sum, part) => sum + weigh(part),
    isWhole ? weigh(first) : FIRST_WORD * Math.min(1, weigh(first)),
  );
  return { strength: total / Math.sqrt(distinct.length), terms: [first, ...others].map(({ term }) => term) };
}
