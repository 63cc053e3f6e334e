// What the models read about skills.
import { asData, clip, oneLine } from "../../text/plain.ts";
import type { Catalogue, SkillCard } from "./catalogue.ts";

/** The limit of the Agent Skills standard, which Pi only warns about. */
const DESCRIPTION_CHARS = 1024;
const COMPACT_DESCRIPTION_CHARS = 80;
const COMPACT_LIST_CHARS = 80_000;
const FOUND_SKILLS = 8;

/** Takes the place of Pi's list. It depends on the number of skills alone, so that the prompt cache holds. */
export function skillsSection(total: number): string {
  return [
    "Skills are instructions for specific tasks. A <skills> note names likely ones.",
    `More exist: find_skills searches all ${total}.`,
    "If one fits the task, read its file. Its relative paths start at its folder.",
  ].join(" ");
}

export function skillEntries(skills: readonly SkillCard[]): string {
  const entry = ({ name, description, filePath }: SkillCard): string =>
    `- ${oneLine(name)} (${filePath}): ${clip(oneLine(description), DESCRIPTION_CHARS)}`;
  return asData("skills", skills.map(entry).join("\n"));
}

/** One line a skill. Descriptions shrink, down to nothing, so that a large catalogue stays within a budget. */
export function briefList(skills: readonly SkillCard[], descriptionChars = COMPACT_DESCRIPTION_CHARS): string {
  const names = skills.reduce((sum, { name }) => sum + name.length + 3, 0);
  const room = Math.min(descriptionChars, Math.floor((COMPACT_LIST_CHARS - names) / skills.length));
  const line = ({ name, description }: SkillCard): string =>
    oneLine(room < 20 ? name : `${name}: ${clip(description, room)}`);
  return asData("skills", skills.map(line).join("\n"));
}

export function wholeList(skills: readonly SkillCard[]): string {
  return `${briefList(skills)}\nThose are all the skills, in brief. Give find_skills a name to get its file.`;
}

/** The result of `find_skills`. */
export function foundSkills(catalogue: Catalogue, query: string): string {
  if (["", "*"].includes(query.trim())) return wholeList(catalogue.skills);
  const named = catalogue.named(query);
  const { best } = catalogue.search(query, "", FOUND_SKILLS);
  const found = [...new Set(named ? [named, ...best] : best)].slice(0, FOUND_SKILLS);
  if (found.length > 0) return skillEntries(found);
  const words = catalogue.isForeign(query) ? "words in the language of the skills" : "other words";
  return `No skill matches. Try ${words}, or "*" to list all ${catalogue.skills.length}.`;
}
