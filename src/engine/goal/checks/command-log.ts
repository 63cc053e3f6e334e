// The shell commands that the model ran, for the auditor. The goal's folder keeps them across handoffs and compactions.
import { join } from "node:path";
import { contentText } from "@earendil-works/pi-ai";
import { appendLine, readLines } from "../../../base/json-lines.ts";
import { isObject } from "../../../base/json.ts";
import { clip } from "../../../base/text/plain.ts";
import type { Execution } from "../progress/progress.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import { lastLines } from "./verify/output-digest.ts";

const FILE = "commands.jsonl";
const COMMAND_LENGTH = 400;
/** How many characters the latest commands get with their output, and how many the ones before them get without. */
const ROOM = 12_000;

interface Logged {
  command: string;
  ending: string;
  output: string;
}

export function logCommand(folder: GoalFolder, { toolName, input, content, isError }: Execution): void {
  if (!/^(?:bash|powershell)$/.test(toolName) || typeof input.command !== "string") return;
  const [output = "", failure] = contentText(content).split(/\s*Command (?=(?:exited|timed out|aborted).*\s*$)/);
  const ending = isError ? (failure?.trim() ?? "failed") : "exited with code 0";
  try {
    appendLine(folder.file(FILE), { command: clip(input.command, COMMAND_LENGTH), ending, output: lastLines(output) });
  } catch {
    // The recorder tells the user of a failing disk.
  }
}

export function loggedCommands(folder: GoalFolder): string {
  const all = readLines(join(folder.path, FILE), (line): line is Logged => isObject(line) && "command" in line);
  const shown: string[] = [];
  let length = 0;
  for (const { command, ending, output } of all.toReversed()) {
    if (length > 2 * ROOM) break;
    const text = [`$ ${command}`, length < ROOM && output, `(${ending})`].filter(Boolean).join("\n");
    length += text.length;
    shown.unshift(text);
  }
  const left = all.length - shown.length;
  return [...(left > 0 ? [`${left} earlier commands are left out.`] : []), ...shown].join("\n\n");
}
