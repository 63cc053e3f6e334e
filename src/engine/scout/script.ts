/** Each script with the number of Latin letters that one of its characters is worth. */
const SCRIPTS: readonly (readonly [name: string, letters: RegExp, weight: number])[] = [
  ["Han", /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, 3],
  ["Hangul", /\p{sc=Hangul}/gu, 3],
  ...["Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Thai"].map(
    (name) => [name, new RegExp(`\\p{sc=${name}}`, "gu"), 1] as const,
  ),
  ["other", /(?!\p{sc=Latin}|\p{sc=Common})\p{L}/gu, 0.9],
];

/** Prose in any language quotes Latin names and code, so another script wins with less than half. */
const LATIN_DISCOUNT = 0.4;

/** The script that a text is written in, or nothing if it has no letters. */
export function scriptOf(text: string): string | undefined {
  let best = { name: "Latin", size: (text.match(/\p{sc=Latin}/gu)?.length ?? 0) * LATIN_DISCOUNT };
  for (const [name, letters, weight] of /\P{ASCII}/u.test(text) ? SCRIPTS : []) {
    const size = (text.match(letters)?.length ?? 0) * weight;
    if (size > best.size) best = { name, size };
  }
  if (best.name === "Han" && /\p{sc=Hiragana}|\p{sc=Katakana}/u.test(text)) return "Japanese";
  return best.size > 0 ? best.name : undefined;
}

/** The script that most of the texts are written in. */
export function commonScript(texts: readonly string[]): string | undefined {
  return [...Map.groupBy(texts, scriptOf)].toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0];
}
