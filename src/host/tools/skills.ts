// Pi expands /skill:name only at the start of a prompt, and exports no function for it. Written for Pi 0.99.1 to 1.10.0.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { type ExtensionAPI, stripFrontmatter } from "@earendil-works/pi-coding-agent";

const INVOCATION = /(?<!\S)\/skill:([\w-]+)/g;

/** The skills that a text invokes, each with the block that Pi would send for it, if it can be read. */
export function invokedSkills(pi: ExtensionAPI, text: string): { name: string; block?: string }[] {
  const names = new Set([...text.matchAll(INVOCATION)].map(([, name = ""]) => name));
  return [...names].map((name) => {
    const file = pi.getCommands().find((command) => command.source === "skill" && command.name === `skill:${name}`)
      ?.sourceInfo.path;
    if (!file) return { name };
    try {
      const body = stripFrontmatter(readFileSync(file, "utf8")).trim();
      return {
        name,
        block: `<skill name="${name}" location="${file}">\nReferences are relative to ${dirname(file)}.\n\n${body}\n</skill>`,
      };
    } catch {
      return { name };
    }
  });
}
