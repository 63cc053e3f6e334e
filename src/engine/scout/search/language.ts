// Tells the language of a prompt or a description, well enough to know whether a search for its words can work.
import { findNamed } from "../../../base/text/names.ts";
import { ends } from "../decide/excerpt.ts";
import { isCommonEnglish } from "./words.ts";

/** `name` is absent if the words do not tell, or if the script is taken to have one language. */
export interface Language {
  script: string;
  name?: string;
}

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

/** The commonest function words of languages that share a script. */
const FUNCTION_WORDS = Object.entries({
  Spanish:
    "el la los las un una unos de del al y que qué en con por para es está esta este esto estas estos mi mis su se lo sin como cómo pero muy más hay tengo quiero necesito",
  Portuguese:
    "o os as um uma de do da dos das e que em no na nos nas com por para é está esta este isso meu minha se sem como mas muito mais não ao preciso quero",
  French:
    "le la les un une des du de et que qui en dans avec pour sur est ce cet cette ces mon ma mes se sans pas ne au aux je il nous vous plus moi",
  Italian:
    "il lo la gli le un una di del della dei delle e che in nel nella con per è questo questa questi mio mia si senza come ma molto più non alla sono",
  German:
    "der die das den dem des ein eine einen einem einer und ist sind nicht mit für von zu zum zur im in auf aus bei ich mir mich mein meine meinen meinem diese dieser dieses diesen wie bitte ohne nach warum wenn oder dann",
  Dutch: "de het een en van is zijn niet met voor naar op in uit ik mijn deze dit dat die hoe zonder waarom te om",
  Swedish: "och att det den en ett är inte med för på av till jag min mitt denna hur som og ikke er til jeg af",
  Polish: "i w z na do nie się jest że ten ta tę tego dla jak mój moje mi czy oraz aby bez po",
  Turkish: "bir bu şu ve ile için mi mı nasıl neden çok daha gibi de da olan lütfen",
  Indonesian: "yang dan di ke dari untuk dengan ini itu saya tidak pada adalah bagaimana tolong buat",
  Vietnamese: "và của cho là các một này không tôi với trong được để hãy",
  Russian: "и что это этот эту как мне или чтобы для из с он его нужно почему при",
  Ukrainian: "і й що це цей цю як мені або щоб для із з він його потрібно чому та",
}).map(([name, words]) => [name, new Set(words.split(" "))] as const);

const LANGUAGE_OF_SCRIPT: Record<string, string> = {
  Han: "Chinese",
  Japanese: "Japanese",
  Hangul: "Korean",
  Greek: "Greek",
  Arabic: "Arabic",
  Hebrew: "Hebrew",
  Devanagari: "Hindi",
  Thai: "Thai",
};
/** The share of a user's prompts from which a language beside English counts as theirs. */
const OWN_LANGUAGE_SHARE = 0.2;
const SAMPLE_CHARS = 2000;

/** Code, paths, addresses and identifiers belong to no language. */
const CODE = /```[^]*?(?:```|$)|`[^`\n]*`|(?<!\S)\S*(?:[/\\_=@{}<>\d]|\.\p{L})\S*/gu;
/** This many words in Latin letters, none of them common in English, are not English. */
const UNKNOWN_LANGUAGE_WORDS = 5;

/** The language of a text, or nothing if it has no letters. */
export function languageOf(whole: string): Language | undefined {
  const text = ends(whole, SAMPLE_CHARS);
  const script = scriptOf(text);
  if (script !== "Latin" && script !== "Cyrillic") return script ? { script } : undefined;
  const prose = text.normalize().replace(CODE, " ");
  const words = (prose.match(/\p{L}+/gu) ?? [])
    .filter((word) => !/.\p{Lu}/u.test(word))
    .map((word) => word.toLowerCase());
  const english = script === "Latin" ? words.filter(isCommonEnglish).length : 0;
  const accented = script === "Latin" ? words.filter((word) => /\P{ASCII}/u.test(word)).length : 0;
  const [rival = "", count = 0] =
    FUNCTION_WORDS.map(([name, known]) => [name, words.filter((word) => known.has(word)).length] as const).sort(
      (a, b) => b[1] - a[1],
    )[0] ?? [];
  // One stray word, such as "per" or "die", makes no text foreign unless it is a large part of it.
  const signs = count + accented;
  if (signs > english && (signs > 1 || (words.length > 2 && words.length < 8)))
    return { script, name: count > 0 ? rival : "other" };
  if (english > 0) return { script, name: "English" };
  const unknown = script === "Latin" && words.length >= UNKNOWN_LANGUAGE_WORDS && !/[,:;]/.test(prose);
  return unknown ? { script, name: "other" } : { script };
}

/** Whether two texts are known to be in different languages. */
export function differ(a: Language | undefined, b: Language | undefined): boolean {
  if (!a || !b) return false;
  return a.script !== b.script || (a.name !== undefined && b.name !== undefined && a.name !== b.name);
}

/** The English name of the language beside English that these prompts are in. Without any, the system's locale tells. */
export function languageOfUser(prompts: readonly string[]): string | undefined {
  if (prompts.length === 0)
    return languageNamed(new Intl.Locale(new Intl.Collator().resolvedOptions().locale).language);
  const names = prompts
    .map(languageOf)
    .flatMap((language) => language?.name ?? LANGUAGE_OF_SCRIPT[language?.script ?? ""] ?? [])
    .filter((name) => name !== "English" && name !== "other");
  const uses = (name: string): number => names.filter((other) => other === name).length;
  const [commonest] = [...new Set(names)].sort((a, b) => uses(b) - uses(a));
  return commonest && uses(commonest) >= OWN_LANGUAGE_SHARE * prompts.length ? commonest : undefined;
}

/** The English name of a language, given that name or a code such as "zh" or "pt-BR". */
export function languageNamed(given: string): string | undefined {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  if (/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(given)) return names.of(given);
  const letters = Array.from("abcdefghijklmnopqrstuvwxyz");
  return findNamed(
    letters.flatMap((first) => letters.flatMap((second) => names.of(first + second) ?? [])),
    given,
  );
}

function scriptOf(text: string): string | undefined {
  let best = { name: "Latin", size: (text.match(/\p{sc=Latin}/gu)?.length ?? 0) * LATIN_DISCOUNT };
  for (const [name, letters, weight] of /\P{ASCII}/u.test(text) ? SCRIPTS : []) {
    const size = (text.match(letters)?.length ?? 0) * weight;
    if (size > best.size) best = { name, size };
  }
  if (best.name === "Han" && /\p{sc=Hiragana}|\p{sc=Katakana}/u.test(text)) return "Japanese";
  return best.size > 0 ? best.name : undefined;
}
