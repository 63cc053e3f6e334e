// The skills that the user has told the model not to use.
import { ends } from "../decide/excerpt.ts";
import type { SkillCard } from "../search/catalogue.ts";

const USING = String.raw`(?:us|load|read|invok|apply|follow)(?:e|ing)?\b`;
const A_SKILL = String.raw`(?:\S+ ){1,3}skills?\b`;
/** "Don't skip it" and "never push without it" ask for a skill. */
const NOT_NEGATED = String.raw`(?<!(?:\bnot|n['’]t|\bdont|\bnever)\b[^.!?,;\n]{0,80})`;
const OPENING = [
  `(?:do not|don['’]?t|never|no need to) ${USING}`,
  `(?:without|stop|avoid)${NOT_NEGATED} ${USING}`,
  `(?:without|skip|ignore|no need for)${NOT_NEGATED}(?= (?:the )?${A_SKILL})`,
  `not the(?= ${A_SKILL})`,
].join("|");
/** The end of the sentence, or of the list of what is refused. */
const END = String.raw`[.!?;:](?:\s|$)|[。，\n]|, (?!(?:the|n?or|and) |\w+-\w)| (?:but|instead|and use|when|while|if|because|in|with|for) |$`;
/** "I don't use it yet" and "why did you ignore it?" refuse nothing. */
const REFUSAL = new RegExp(
  String.raw`(?:\b(?<!\b(?:i|we|they|you) )(?:${OPENING})|不要用|不要使用|别用).*?(?=${END})`,
  "gi",
);
const PROMPT_CHARS = 4000;

/** The names that these prompts refuse. A later prompt that names a skill in any other way takes that back. */
export function refusedSkills(prompts: readonly string[], skills: readonly SkillCard[]): Set<string> {
  const refused = new Set<string>();
  for (const prompt of prompts.map((text) => ends(text, PROMPT_CHARS))) {
    for (const name of refused) if (mentions(prompt, name)) refused.delete(name);
    for (const refusal of prompt.match(REFUSAL) ?? []) for (const name of namesIn(refusal, skills)) refused.add(name);
  }
  return refused;
}

/** The prompt without its refusals of skills, whose words would find those skills' look-alikes. */
export function withoutRefusals(prompt: string, skills: readonly SkillCard[]): string {
  return ends(prompt, PROMPT_CHARS).replace(REFUSAL, (refusal) => (namesIn(refusal, skills).length > 0 ? "" : refusal));
}

/** Plain words, as in "do not use git", mean a skill only beside the word "skill". */
function namesIn(refusal: string, skills: readonly SkillCard[]): string[] {
  const saysSkill = /\bskills?\b|技能/i.test(refusal);
  return skills
    .map(({ name }) => name)
    .filter((name) =>
      saysSkill
        ? mentions(refusal, name) || mentions(refusal, name.replaceAll("-", " "))
        : name.includes("-") && mentions(refusal, name),
    );
}

function mentions(text: string, name: string): boolean {
  const parts = text.toLowerCase().split(name.toLowerCase());
  return parts.slice(1).some((after, index) => !/^[\w-]/.test(after) && !/[\w-]$/.test(parts[index]!));
}
