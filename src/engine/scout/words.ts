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
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** The search terms of a text, in order: stemmed words, without the commonest English ones. */
export function terms(text: string): string[] {
  return (text.normalize("NFKC").toLowerCase().match(WORD) ?? [])
    .flatMap((run) => (UNSPACED.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run))
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemmer);
}
