// Skills and prompts for scout's benchmarks. They are not part of this repository: see docs/dev/benchmarks.md.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ExampleStore } from "../../src/engine/scout/learn/example-store.ts";
import { openingProse } from "../../src/engine/scout/search/catalogue.ts";

export interface Skill {
  name: string;
  description: string;
  source: string;
  body: string;
}

/** A model's answers to the requests of `/scout learn` for those skills, as that command stores them. */
export const EXAMPLES_FILE = join(import.meta.dirname, "skill-examples.jsonl");
const examples = new ExampleStore(EXAMPLES_FILE);

export function examplesOf(skill: Skill, languages: string[]): string {
  const written = languages.length > 0 ? examples.of({ ...skill, body: openingProse(skill.body) }) : {};
  return languages.flatMap((language) => written[language] ?? []).join("\n");
}

export function readLines(file: string): any[] {
  const lines = new TextDecoder().decode(readFileSync(file)).split("\n");
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [JSON.parse(line)] : [];
    } catch {
      throw new Error(`Line ${index + 1} of ${file} is not JSON.`);
    }
  });
}

export function readSkills(folder: string): Skill[] {
  const bodies = new Map(readLines(join(folder, "skill-bodies.jsonl")).map(({ name, body }) => [name, body]));
  return readLines(join(folder, "skills.jsonl")).map((skill) => ({ ...skill, body: bodies.get(skill.name) ?? "" }));
}

/** The prompts of one of Pi's session files, or of a file with a `prompt` on each line. Commands are left out. */
export function readPrompts(file: string): string[] {
  return readLines(file)
    .map(
      ({ prompt, message }) =>
        prompt ?? (message?.role === "user" ? (message.content[0]?.text ?? message.content) : ""),
    )
    .filter((prompt) => typeof prompt === "string" && prompt.trim() && !prompt.startsWith("/"));
}

export function shuffled(skills: Skill[], seed = ""): Skill[] {
  const places = new Map(skills.map((skill) => [skill, hash(seed + skill.name)]));
  return skills.toSorted((a, b) => places.get(a)! - places.get(b)!);
}

export function hash(text: string): number {
  return createHash("sha256").update(text).digest().readUInt32BE();
}
