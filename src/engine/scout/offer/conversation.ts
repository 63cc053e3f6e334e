// What scout reads from the conversation. Nothing of it is kept, so a rewind or a compaction needs no bookkeeping.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type ExtensionContext, parseSkillBlock, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../../host/session/queued-prompts.ts";
import type { SkillCard } from "../search/catalogue.ts";

/** What the user asked. Pi expands `/skill:name` into the skill's whole text, which would drown the request. */
export function requestOf(prompt: string): string {
  const block = parseSkillBlock(prompt);
  return block ? (block.userMessage ?? block.name) : prompt;
}

/** The file of the skill that `/skill:name` has put in this prompt. */
export function loadedSkill(prompt: string): string | undefined {
  return parseSkillBlock(prompt)?.location;
}

/** What the user has asked on this branch, oldest first. */
export function requestsOn(branch: readonly SessionEntry[]): string[] {
  return branch.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "user" ? requestOf(textOf(entry.message)) || [] : [],
  );
}

/** Those of `skills` whose files the model has given to `read` or `bash` on this branch. */
export function skillsRead<T extends SkillCard>(
  skills: readonly T[],
  branch: readonly SessionEntry[],
  cwd: string,
): T[] {
  const messages = branch.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const failed = new Set(
    messages.flatMap((message) => (message.role === "toolResult" && message.isError ? message.toolCallId : [])),
  );
  const mentions = messages
    .flatMap((message) => (message.role === "assistant" ? message.content : []))
    .flatMap((block) => {
      if (block.type !== "toolCall" || failed.has(block.id)) return [];
      const given = block.name === "read" ? block.arguments.path : block.name === "bash" && block.arguments.command;
      if (typeof given !== "string" || !given.includes(".md")) return [];
      const expanded = given.replaceAll("~/", `${homedir()}/`);
      return block.name === "read" ? resolve(cwd, expanded) : expanded;
    })
    .join("\n");
  return skills.filter(({ filePath }) => mentions.includes(filePath));
}

export function contextMessages({ sessionManager }: ExtensionContext): AgentMessage[] {
  return sessionManager.buildSessionProjection().messages;
}

export function holdsImage(message: AgentMessage): boolean {
  return "content" in message && Array.isArray(message.content) && message.content.some(({ type }) => type === "image");
}
