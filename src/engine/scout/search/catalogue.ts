import { readFile } from "node:fs/promises";
import { stripFrontmatter } from "@earendil-works/pi-coding-agent";
import { ends } from "../decide/excerpt.ts";
import { findNamed } from "../../../base/text/names.ts";
import { differ, type Language, languageOf } from "./language.ts";
import type { Closeness } from "../meaning/closeness.ts";
import { type Ranking, SkillIndex } from "./search.ts";

export interface SkillCard {
  name: string;
  description: string;
  filePath: string;
}

/** The skills that a model may use, ready to be searched. */
export interface Catalogue {
  skills: readonly SkillCard[];
  named(name: string): SkillCard | undefined;
  search(prompt: string, previous: string, most: number, closeness?: Closeness): Ranking<SkillCard>;
  /** The skills in another language than the text, which a search for its words cannot find. */
  foreignTo(text: string): SkillCard[];
  /** Whether most skills are in another script than the text. */
  isInOtherScript(text: string): boolean;
}

const BODY_CHARS = 2500;
const LANGUAGE_SAMPLE_CHARS = 2000;
/** Files are read this many at a time, and Pi gets the event loop back between batches. */
const BATCH = 16;

export async function buildCatalogue(skills: readonly SkillCard[], signal: AbortSignal): Promise<Catalogue> {
  const index = new SkillIndex<SkillCard>();
  const languages: (Language | undefined)[] = [];
  for (let start = 0; start < skills.length && !signal.aborted; start += BATCH) {
    const batch = skills.slice(start, start + BATCH).map(async (skill) => ({ skill, body: await readBody(skill) }));
    for (const { skill, body } of await Promise.all(batch)) {
      index.add(skill, body);
      languages.push(languageOf(ends(skill.description, LANGUAGE_SAMPLE_CHARS)));
    }
  }
  return {
    skills,
    named: (name) => findNamed(skills, name, (skill) => skill.name),
    search: (...query) => index.rank(...query),
    foreignTo(text) {
      const language = languageOf(ends(text, LANGUAGE_SAMPLE_CHARS));
      return skills.filter((_skill, position) => differ(language, languages[position]));
    },
    isInOtherScript(text) {
      const script = languageOf(ends(text, LANGUAGE_SAMPLE_CHARS))?.script;
      return languages.filter((other) => script && other && other.script !== script).length > skills.length / 2;
    },
  };
}

/** The opening prose of a skill. One whose file has gone or broken is still found by its name and description. */
async function readBody({ filePath }: SkillCard): Promise<string> {
  try {
    const markdown = stripFrontmatter(await readFile(filePath, "utf8")).slice(0, 10 * BODY_CHARS);
    return markdown.replace(/```[^]*?(```|$)|https?:\/\/\S+/g, " ").slice(0, BODY_CHARS);
  } catch {
    return "";
  }
}
