import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { clip, errorText, oneLine } from "../../../base/text/plain.ts";
import { jsonTasks } from "./json-tasks.ts";
import { markdownTasks } from "./markdown-tasks.ts";
import type { FileTask, TaskFile } from "./task.ts";

const LARGEST_FILE_MIB = 2;

export interface TaskList {
  bytes: Buffer;
  text: string;
  /** In the order in which they are to be done. */
  tasks: FileTask[];
  tag?: string;
}

/** The file's tasks, or a sentence that says why it cannot be read. */
export function readTaskFile(cwd: string, file: Pick<TaskFile, "path" | "tag">): TaskList | { problem: string } {
  const refusal = (why: string): { problem: string } => ({ problem: oneLine(`${file.path} ${why}`) });
  try {
    const path = resolve(cwd, file.path);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return refusal(stats ? "is not a file." : "does not exist.");
    if (stats.size > LARGEST_FILE_MIB * 2 ** 20) return refusal(`is over ${LARGEST_FILE_MIB} MiB. Split it.`);
    const bytes = readFileSync(path);
    if (bytes.includes(0)) return refusal("is UTF-16, or is not text. Save it as UTF-8.");
    const text = bytes.toString();
    return { bytes, text, ...tasksIn(file, text) };
  } catch (error) {
    const what = error instanceof SyntaxError ? "is not valid JSON" : "cannot be read";
    return refusal(`${what}: ${clip(errorText(error), 200)}.`);
  }
}

export function tasksIn({ path, tag }: Pick<TaskFile, "path" | "tag">, text: string): Pick<TaskList, "tasks" | "tag"> {
  const found = /\.json$/i.test(path) ? jsonTasks(text, tag) : { tasks: markdownTasks(text) };
  const counts = new Map<string, number>();
  const tasks = found.tasks.map((task) => {
    const name = `${task.heading}\n${task.title}`;
    const twins = counts.get(name) ?? 0;
    counts.set(name, twins + 1);
    return { ...task, twins };
  });
  return { ...found, tasks };
}
