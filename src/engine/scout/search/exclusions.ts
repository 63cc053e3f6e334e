// The sentences of a description that say what the skill is not for.
import { isEveryday, terms } from "./words.ts";

const OPENING = [
  String.raw`\bnot (?:(?:intended|meant|suitable|to be used) )?for\b`,
  String.raw`\b(?:do not|don['’]t|never) (?:use|trigger|invoke|load)(?: it| this)?(?: skill)? (?:for|when|if|to|as|on|with)\b`,
  String.raw`(?<=\. )(?:does not|skip (?:for|when|if))\b`,
  "不适用于|不要用于",
].join("|");
const EXCLUSION = new RegExp(String.raw`(?:${OPENING})([^]*?)(?:(?<!\be\.g|\bi\.e|\bvs)[.!](?=\s|$)|。|$)`, "gi");
/** An exclusion often goes on to name the skill to use instead. */
const REDIRECTION = /\([^()]*\)|(?:[;—→]| - )[^]*/g;
/** A capital inside a sentence marks a product. */
const PRODUCT = /(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu;
const BETWEEN_SUBJECTS = /[,，、或]|\b(?:n?or|and)\b/i;

export function splitDescription(description: string): { uses: string; exclusions: string } {
  return { uses: description.replace(EXCLUSION, " "), exclusions: description.match(EXCLUSION)?.join(" ") ?? "" };
}

/** Whether a prompt with these terms is about something that the skill rules out, and not about the skill's own subject. */
export function isRuledOut(
  { name, description }: { name: string; description: string },
  words: readonly string[],
): boolean {
  const subjects = [...description.matchAll(EXCLUSION)].flatMap(([, list = ""]) =>
    list.replace(REDIRECTION, " ").split(BETWEEN_SUBJECTS),
  );
  if (subjects.length === 0) return false;
  const { uses } = splitDescription(description);
  const own = new Set(terms(`${name} ${uses}`));
  // A name mostly begins with its subject. Against a product that is ruled out, only another product counts.
  const [ownSubject = ""] = terms(name);
  const isOwnProduct = terms(uses.match(PRODUCT)?.join(" ") ?? "").includes(ownSubject);
  return subjects.some((subject) => {
    if (words.includes(ownSubject) && (isOwnProduct || !/\p{Lu}/u.test(subject))) return false;
    // In lower case, "SQLite" is one term, which a prompt has however it is typed.
    const ruledOut = terms(subject.toLowerCase());
    return (
      ruledOut.every((term) => words.includes(term)) && ruledOut.some((term) => !own.has(term) && !isEveryday(term))
    );
  });
}
