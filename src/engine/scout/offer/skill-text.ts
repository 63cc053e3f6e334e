// What the models read about skills.
import { basename, dirname, sep } from "node:path";
import { asData, clip, oneLine } from "../../../base/text/plain.ts";
import type { Catalogue, SkillCard } from "../search/catalogue.ts";
import { splitDescription } from "../search/exclusions.ts";
import type { Closeness } from "../meaning/closeness.ts";

/** The limit of the Agent Skills standard, which Pi only warns about. */
const DESCRIPTION_CHARS = 1024;
const COMPACT_DESCRIPTION_CHARS = 80;
const COMPACT_LIST_CHARS = 100_000;
const FOUND_SKILLS = 8;
/** A query that is a skill's name mostly asks for its file. It may be a topic too, so a few matches follow. */
const BESIDE_A_NAME = 2;
/** Beyond this many, the names would cost more in every request than they are worth. */
const MOST_NAMES = 1000;
const EXCLUSION_CHARS = 1024;
/** A pick's description says when to use the skill in its first sentences. The file has the rest. */
export const PICK_DESCRIPTION_CHARS = 400;

/** Takes the place of Pi's list. It does not depend on any prompt, so that the prompt cache holds. */
export function skillsSection(skills: readonly SkillCard[]): string {
  const guide = [
    "Skills are instructions for specific tasks. A <skills> note gives likely ones, some by path alone.",
    `find_skills searches all ${skills.length} by topic or name. Use it when any step of a task may have a skill.`,
    "If one fits, read its file. Its relative paths start at its folder.",
  ].join(" ");
  return namesFit(skills)
    ? `${guide} In the paths below, NAME is the skill's name.\n${asData("skill_names", namesOf(skills))}`
    : guide;
}

export function namesFit(skills: readonly SkillCard[]): boolean {
  return skills.length <= MOST_NAMES;
}

/** A line for each place that holds skills: the path of their files with NAME for the name, and then the names. */
function namesOf(skills: readonly SkillCard[]): string {
  const places = new Map<string, string[]>();
  for (const { name, filePath } of skills) {
    const at = Math.max(filePath.lastIndexOf(`${sep}${name}${sep}`), filePath.lastIndexOf(`${sep}${name}.md`)) + 1;
    const place = at > 0 ? `${filePath.slice(0, at)}NAME${filePath.slice(at + name.length)}` : filePath;
    const names = places.get(place) ?? [];
    places.set(place, names);
    names.push(name.includes(" ") ? JSON.stringify(name) : name);
  }
  return Array.from(places, ([place, names]) => oneLine(`${place}: ${names.join(" ")}`)).join("\n");
}

/** A pick that is not sure gets its path alone, which usually names it. */
export function pickEntries(picks: readonly { skill: SkillCard; sure: boolean }[]): string {
  const brief = ({ name, filePath }: SkillCard): string =>
    oneLine(basename(dirname(filePath)) === name ? `- ${filePath}` : `- ${name} (${filePath})`);
  const lines = picks.map(({ skill, sure }) => (sure ? entry(skill, PICK_DESCRIPTION_CHARS) : brief(skill)));
  return asData("skills", lines.join("\n"));
}

function entry({ name, description, filePath }: SkillCard, descriptionChars: number): string {
  return `- ${oneLine(name)} (${filePath}): ${shortened(oneLine(description), descriptionChars)}`;
}

/** What the skill is not for is kept on top of the limit, since the rest would mislead without it. */
function shortened(description: string, limit: number): string {
  if (description.length <= limit) return description;
  const { uses, exclusions } = splitDescription(description);
  return `${clip(uses.trim(), limit)} ${clip(exclusions, EXCLUSION_CHARS)}`.trim();
}

/** One line a skill. Descriptions shrink, down to nothing, so that a large catalogue stays within a budget. */
export function briefList(skills: readonly SkillCard[], descriptionChars = COMPACT_DESCRIPTION_CHARS): string {
  const fixed = skills.reduce(
    (sum, { name, description }) => sum + name.length + 3 + splitDescription(description).exclusions.length,
    0,
  );
  const room = Math.min(descriptionChars, Math.floor((COMPACT_LIST_CHARS - fixed) / skills.length));
  const line = ({ name, description }: SkillCard): string =>
    oneLine(room < 20 ? name : `${name}: ${shortened(description, room)}`);
  return asData("skills", skills.map(line).join("\n"));
}

export function wholeList(skills: readonly SkillCard[]): string {
  return `${briefList(skills)}\nThose are all the skills, in brief. Give find_skills a name to get its file.`;
}

/** The result of `find_skills`. */
export function foundSkills(catalogue: Catalogue, query: string, closeness?: Closeness): string {
  if (["", "*"].includes(query.trim())) return wholeList(catalogue.skills);
  const named = catalogue.named(query);
  const { leaders } = catalogue.search(query, FOUND_SKILLS, { closeness });
  const found = named ? [named, ...leaders.filter((skill) => skill !== named).slice(0, BESIDE_A_NAME)] : leaders;
  if (found.length > 0) return asData("skills", found.map((skill) => entry(skill, DESCRIPTION_CHARS)).join("\n"));
  const words = catalogue.foreignTo(query).length > 0 ? "words in the language of the skills" : "other words";
  return `No skill matches. Try ${words}, or "*" to list all ${catalogue.skills.length}.`;
}
