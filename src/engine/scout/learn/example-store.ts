// The example prompts on disk, by the content of their skill, so that they hold in every project and outlast a move.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { appendLine, readLines } from "../../../base/json-lines.ts";
import { isObject } from "../../../base/json.ts";
import { type Examples, shownText, type SkillContent } from "./example-request.ts";

interface ExamplesLine {
  /** A digest of what the model was shown of the skill. */
  skill: string;
  examples: Examples;
}

export class ExampleStore {
  readonly #file: string;
  readonly #examples = new Map<string, Examples>();

  constructor(file = join(getAgentDir(), "sidekicks", "skill-examples.jsonl")) {
    this.#file = file;
    for (const line of readLines(file, isExamplesLine)) this.#remember(line);
  }

  of(skill: SkillContent): Examples {
    return (this.#examples.size > 0 && this.#examples.get(digest(skill))) || {};
  }

  /** Throws if the disk refuses. It only appends, so that several Pis can share the file. */
  add(skill: SkillContent, examples: Examples): void {
    const line = { skill: digest(skill), examples };
    appendLine(this.#file, line);
    this.#remember(line);
  }

  #remember({ skill, examples }: ExamplesLine): void {
    this.#examples.set(skill, { ...this.#examples.get(skill), ...examples });
  }
}

function digest(skill: SkillContent): string {
  return createHash("sha256").update(shownText(skill)).digest("base64url").slice(0, 22);
}

function isExamplesLine(line: unknown): line is ExamplesLine {
  const isPrompts = (prompts: unknown): boolean =>
    Array.isArray(prompts) && prompts.every((prompt) => typeof prompt === "string");
  return (
    isObject(line) &&
    typeof line.skill === "string" &&
    isObject(line.examples) &&
    Object.values(line.examples).every(isPrompts)
  );
}
