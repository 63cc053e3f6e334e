// The suite's ticks in a goal's task file.
import { accessSync, constants } from "node:fs";
import { resolve } from "node:path";
import { saveFile } from "../../../base/save-file.ts";
import { errorText } from "../../../base/text/plain.ts";
import type { Plan } from "../plan.ts";
import { readTaskFile, tasksIn } from "./read.ts";
import { findAgain, SAME_OR_REWORDED, tasksOf } from "./steps.ts";
import type { TaskFile } from "./task.ts";

/** Ticks or unticks some tasks in the content of a task file, and changes no other byte. */
type TickEdit = (bytes: Buffer) => Buffer;

/** Returns why the file could not be changed. */
export function writeTicks(cwd: string, file: TaskFile, edit: TickEdit): string | undefined {
  const list = readTaskFile(cwd, file);
  if ("problem" in list) return list.problem;
  const bytes = edit(list.bytes);
  if (bytes.equals(list.bytes)) return undefined;
  try {
    const path = resolve(cwd, file.path);
    accessSync(path, constants.W_OK);
    saveFile(path, bytes);
    return undefined;
  } catch (error) {
    return `${file.path} cannot be written: ${errorText(error)}.`;
  }
}

export function tickEdit(file: TaskFile, plan: Plan, ids: readonly number[], ticked: boolean): TickEdit {
  return (bytes) => {
    const text = bytes.toString();
    const found = findAgain(tasksOf(plan), tasksIn(file, text).tasks, SAME_OR_REWORDED);
    const edits = tasksOf(plan.filter(({ id }) => ids.includes(id))).flatMap((task) => {
      const now = found.get(task);
      if (!now?.box || now.done === ticked || (!ticked && now.mark === task.mark)) return [];
      return [{ at: now.box.at, from: now.mark, to: ticked ? now.box.tick : task.mark }];
    });
    // Latin-1 has one character for each byte, so what is not valid UTF-8 is written back as it was.
    let edited = bytes.toString("latin1");
    const offsetOf = byteOffsets(text, edited);
    for (const { at, from, to } of edits.toSorted((a, b) => b.at - a.at)) {
      const start = offsetOf(at);
      edited =
        edited.slice(0, start) + Buffer.from(to).toString("latin1") + edited.slice(start + Buffer.byteLength(from));
    }
    return Buffer.from(edited, "latin1");
  };
}

/** Decoding changes only the runs outside ASCII, so a place after an ASCII character moves by what those have lost. */
function byteOffsets(decoded: string, raw: string): (at: number) => number {
  const runs = [...decoded.matchAll(/\P{ASCII}+/gu)];
  const rawRuns = raw.match(/\P{ASCII}+/gu) ?? [];
  return (at) =>
    runs.reduce((sum, run, index) => sum + (run.index < at ? (rawRuns[index]?.length ?? 0) - run[0].length : 0), at);
}
