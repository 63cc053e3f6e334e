import { contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { clip } from "../../text/plain.ts";
import type { Goal } from "./goal.ts";
import { isBriefing } from "./prompts.ts";

const SECTION_LENGTH = 2500;

/** Puts a handoff together from the session, for a model that would not write one. */
export function salvageHandoff(goal: Goal, entries: readonly SessionEntry[], sessionFile: string | undefined): string {
  const responses = entries.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : [],
  );
  const calls = responses.flatMap(({ content }) => content.filter((block) => block.type === "toolCall"));
  const changed = calls.flatMap(({ name, arguments: { path } }) =>
    (name === "write" || name === "edit") && typeof path === "string" ? [path] : [],
  );
  const remarks = responses.map(({ content }) => contentText(content).trim()).filter(Boolean);
  const prompts = entries
    .flatMap((entry) =>
      entry.type === "message" && entry.message.role === "user" ? contentText(entry.message.content) : [],
    )
    .filter((text) => !isBriefing(text, goal));
  const failed = Object.values(goal.checks).filter((check) => check && !check.passed);
  const sections = {
    "What the user said meanwhile": latest(prompts.slice(-8)),
    "Files changed": [...new Set(changed)].join("\n"),
    "Last tool calls": latest(calls.slice(-8).map((call) => `${call.name} ${JSON.stringify(call.arguments)}`)),
    "Last remarks": latest(remarks.slice(-4)),
    "Failed check": failed.map(({ summary, evidence }) => `${summary}\n${evidence}`).join("\n"),
    "Earlier work": entries.findLast((entry) => entry.type === "compaction")?.summary ?? goal.inherited,
    "Full transcript": sessionFile,
  };
  return [
    "The previous session wrote no handoff. This is taken from its transcript.",
    ...Object.entries(sections).flatMap(([title, text]) => (text ? `${title}:\n${clip(text, SECTION_LENGTH)}` : [])),
  ].join("\n\n");
}

/** Gives each item an equal share, so that a long one does not push out the newest. */
function latest(items: string[]): string {
  return items.map((item) => clip(item, Math.floor(SECTION_LENGTH / items.length) - 1)).join("\n");
}
