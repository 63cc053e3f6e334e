// What a line means while a side thread is open.
import { existsSync } from "node:fs";
import { isOneTypoFrom } from "../../../base/text/typo.ts";

const THREAD_COMMANDS = ["/ro", "/sub", "/merge", "/nvm"] as const;

/** A second slash or an extension, as in `/home/me` and `/notes.md`. */
const PATH = /^\/.*(?:\/|\.\w)/;

export type ThreadCommand = (typeof THREAD_COMMANDS)[number];

export type Typed =
  | { kind: "command"; command: ThreadCommand }
  | { kind: "near-miss"; command: ThreadCommand }
  | { kind: "slash" }
  | { kind: "text" };

export function threadCommand(line: string): ThreadCommand | undefined {
  return THREAD_COMMANDS.find((command) => command === line.trim());
}

/** `piCommands` are the names of Pi's skills and templates, which are never typos. */
export function classify(line: string, piCommands: readonly string[]): Typed {
  const command = threadCommand(line);
  if (command) return { kind: "command", command };
  const [word = ""] = line.trim().split(/\s/, 1);
  if (!word.startsWith("/")) return { kind: "text" };
  if (piCommands.includes(word.slice(1))) return { kind: "slash" };
  const lower = word.toLowerCase();
  const isPath = PATH.test(word) || existsSync(word);
  const meant = THREAD_COMMANDS.find((name) => isOneTypoFrom(lower, name) || (!isPath && lower.startsWith(name)));
  if (meant) return { kind: "near-miss", command: meant };
  return { kind: isPath ? "text" : "slash" };
}
