import { stemmer } from "stemmer";

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do
  does doing don each for from had has have having he her here him his how i if in into is it its just let ll m me
  might more most much must my no nor not now of on once only or other our out over own please re s same she should
  so some such t than that the their them then there these they this those through to too until up us ve very was we
  were what when where which while who why will with would you your`.split(/\s+/),
);

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const CAMEL_JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Anything longer is a hash or encoded data. */
const LONGEST_WORD = 40;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** The search terms of a text, in order: stemmed words, without the commonest English ones. `seen` saves repeats. */
export function terms(text: string, seen = new Map<string, string[]>()): string[] {
  const found: string[] = [];
  for (const run of text.normalize("NFKC").match(WORD) ?? []) {
    const stems =
      seen.get(run) ??
      wordsIn(run)
        .map((word) => word.toLowerCase())
        .filter((word) => word.length <= LONGEST_WORD && !STOP_WORDS.has(word))
        .map(stemmer);
    seen.set(run, stems);
    found.push(...stems);
  }
  return found;
}

/** "GitHub" is both one word and two. Chinese, Japanese and Thai put no spaces between theirs. */
function wordsIn(run: string): string[] {
  if (UNSPACED.test(run)) return Array.from(segmenter.segment(run), ({ segment }) => segment);
  return CAMEL_JOINT.test(run) ? [run, ...run.split(CAMEL_JOINT)] : [run];
}
