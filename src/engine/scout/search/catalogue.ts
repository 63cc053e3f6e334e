import { readFile } from "node:fs/promises";
import { stripFrontmatter } from "@earendil-works/pi-coding-agent";
import type { SkillContent } from "../learn/example-request.ts";
import { ExampleStore } from "../learn/example-store.ts";
import { findNamed } from "../../../base/text/names.ts";
import { differ, type Language, languageOf } from "./language.ts";
import { type Ranking, type SearchContext, SkillIndex } from "./search.ts";

export interface SkillCard {
  name: string;
  description: string;
  filePath: string;
}

/** The skills that a model may use, ready to be searched. */
export interface Catalogue {
  skills: readonly SkillCard[];
  named(name: string): SkillCard | undefined;
  search(prompt: string, most: number, context?: SearchContext<SkillCard>): Ranking<SkillCard>;
  /** The skills with no description or examples in the text's language, which a search for its words cannot find. */
  foreignTo(text: string): SkillCard[];
  /** Whether most skills are in another script than the text. */
  isInOtherScript(text: string): boolean;
}

const BODY_CHARS = 2500;
/** Files are read this many at a time, and Pi gets the event loop back between batches. */
const BATCH = 16;

export async function buildCatalogue(
  skills: readonly SkillCard[],
  signal: AbortSignal,
  store = new ExampleStore(),
): Promise<Catalogue> {
  const index = new SkillIndex<SkillCard>();
  /** For each skill, those of its description and its examples. */
  const languages: (Language | undefined)[][] = [];
  for (let start = 0; start < skills.length && !signal.aborted; start += BATCH) {
    const batch = skills.slice(start, start + BATCH).map(async (skill) => [skill, await readContent(skill)] as const);
    for (const [skill, content] of await Promise.all(batch)) {
      const examples = Object.values(store.of(content)).map((prompts) => prompts.join("\n"));
      index.add(skill, content.body, examples.join("\n"));
      languages.push([skill.description, ...examples].map(languageOf));
    }
  }
  return {
    skills,
    named: (name) => findNamed(skills, name, (skill) => skill.name),
    search: (...query) => index.rank(...query),
    foreignTo(text) {
      const language = languageOf(text);
      return skills.filter((_skill, position) => languages[position]?.every((other) => differ(language, other)));
    },
    isInOtherScript(text) {
      const script = languageOf(text)?.script;
      return languages.filter(([other]) => script && other && other.script !== script).length > skills.length / 2;
    },
  };
}

/** A skill whose file has gone or broken is still found by its name and description. */
export async function readContent({ name, description, filePath }: SkillCard): Promise<SkillContent> {
  const body = await readFile(filePath, "utf8")
    .then((file) => openingProse(stripFrontmatter(file)))
    .catch(() => "");
  return { name, description, body };
}

export function openingProse(markdown: string): string {
  return markdown
    .slice(0, 10 * BODY_CHARS)
    .replace(/```[^]*?(```|$)|https?:\/\/\S+/g, " ")
    .slice(0, BODY_CHARS);
}
