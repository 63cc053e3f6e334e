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
  // A name mostly begins with its subject.
  if (subjects.length === 0 || words.includes(terms(name)[0] ?? "")) return false;
  const own = new Set(terms(`${name} ${splitDescription(description).uses}`));
  return subjects
    .map((subject) => terms(subject))
    .some(
      (subject) =>
        subject.every((term) => words.includes(term)) && subject.some((term) => !own.has(term) && !isEveryday(term)),
    );
}
