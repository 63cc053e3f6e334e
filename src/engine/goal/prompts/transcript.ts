// A session as plain text in short lines, so that a search of it returns little more than what was sought.
import { contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { plainText } from "../../../base/text/plain.ts";

/** Up to 200 characters, ending between two words where it can. */
const SHORT_LINE = /.{1,200}(?=\s|$)|.{1,200}/gu;

export function plainTranscript(entries: readonly SessionEntry[]): string {
  return `${(plainText(entries.flatMap(partsOf).join("\n")).match(SHORT_LINE) ?? []).join("\n")}\n`;
}

function partsOf(entry: SessionEntry): string[] {
  if (entry.type === "custom_message") return ["## note", contentText(entry.content)];
  if (entry.type !== "message") return [];
  const { message } = entry;
  if (message.role === "user") return ["## user", contentText(message.content)];
  if (message.role === "toolResult") return [`## result of ${message.toolName}`, contentText(message.content)];
  if (message.role === "bashExecution" && !message.excludeFromContext)
    return ["## the user ran", message.command, message.output];
  if (message.role !== "assistant") return [];
  const calls = message.content
    .filter((block) => block.type === "toolCall")
    .flatMap(({ name, arguments: args }) => [
      `## call of ${name}`,
      ...Object.entries(args).map(
        ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
      ),
    ]);
  return ["## model", contentText(message.content), ...calls];
}
