// What the next session is told of this one.
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { clip } from "../../../base/text/plain.ts";
import type { Note } from "../../../host/coordinator.ts";
import { isResponse } from "../storage/budget-totals.ts";
import type { Changes } from "../evidence.ts";
import type { Goal } from "../goal.ts";
import { WRITTEN_HANDOFF } from "../machine/handoff-rules.ts";

export const MAX_HANDOFF_BYTES = 32 * 1024;
const MOST_NAMED_FILES = 60;
const SECTION_LENGTH = 2500;

/** `remarks` is what the model said once it was asked for a handoff. `entries` are the goal's in this session. */
export function handoffNotes(goal: Goal, remarks: readonly string[], entries: readonly SessionEntry[]): string {
  const { handoff } = goal;
  // A short handoff may only point to what was said beside it.
  const least = handoff !== undefined && handoff.length < WRITTEN_HANDOFF ? 0 : WRITTEN_HANDOFF;
  const written = [...new Set(remarks)].filter((text) => text.length >= least && !handoff?.includes(text));
  const asText = clip(written.join("\n\n"), 2 * MAX_HANDOFF_BYTES);
  return [asText, handoff].filter(Boolean).join("\n\n") || fallbackHandoff(goal, entries);
}

/** Messages that came after the model's last response, such as the oracle's report. No handoff can tell of them. */
export function unreadNotes(branch: readonly SessionEntry[]): Note[] {
  return branch.slice(branch.findLastIndex(isResponse) + 1).flatMap((entry) => {
    if (entry.type !== "custom_message" || entry.customType.startsWith("pi-goal:")) return [];
    const { customType, content, display, details } = entry;
    return [{ customType, content: contentText(content), display, details }];
  });
}

/** Outside git, the model's own edits are all that is known. */
export function changedFiles(goal: Goal, changes: Changes, entries: readonly SessionEntry[]): string[] {
  const edited = responseBlocks(entries).flatMap((block) =>
    block.type === "toolCall" && /^(?:write|edit)$/.test(block.name) && typeof block.arguments.path === "string"
      ? block.arguments.path
      : [],
  );
  const paths = "files" in changes ? changes.files.map(({ path }) => path) : [...edited, ...(goal.changedFiles ?? [])];
  const names = [...new Set(paths)];
  return names.length > MOST_NAMED_FILES ? [...names.slice(0, MOST_NAMED_FILES), "and more"] : names;
}

function responseBlocks(entries: readonly SessionEntry[]): AssistantMessage["content"] {
  return entries.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "assistant" ? entry.message.content : [],
  );
}

/** Puts a handoff together from the session, for a model that would not write one. */
function fallbackHandoff(goal: Goal, entries: readonly SessionEntry[]): string {
  const blocks = responseBlocks(entries);
  const calls = blocks.filter((block) => block.type === "toolCall");
  const remarks = blocks.flatMap((block) => (block.type === "text" && block.text.trim()) || []);
  const sections = {
    "Last tool calls": latest(calls.slice(-8).map((call) => `${call.name} ${JSON.stringify(call.arguments)}`)),
    "Last remarks": latest(remarks.slice(-4)),
    "Earlier work": entries.findLast((entry) => entry.type === "compaction")?.summary ?? goal.inherited,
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
