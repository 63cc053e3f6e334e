// The skills that the user has told the model not to use.
import { ends } from "../decide/excerpt.ts";
import type { SkillCard } from "../search/catalogue.ts";

/** To the end of its sentence, or to where it turns to what is wanted. "I don't use it yet" refuses nothing. */
const REFUSAL = new RegExp(
  [
    String.raw`(?:(?<!\b(?:i|we|they|you) )\b(?:do not|don['’]?t|never|stop|without|avoid|no need to) (?:us|load|read|invok|apply|follow)(?:e|ing)?\b`,
    String.raw`|\b(?:without|skip|ignore|not|no need for)(?= (?:the )?(?:\S+ ){1,3}skills?\b)|不要用|不要使用|别用)`,
    String.raw`.*?(?=[.!?;:](?:\s|$)|[。，\n]|, (?:use|just)\b|\b(?:but|instead|and use)\b|$)`,
  ].join(""),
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
