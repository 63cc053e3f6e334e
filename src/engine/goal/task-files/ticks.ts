// The suite's ticks in a goal's task file.
import { accessSync, constants } from "node:fs";
import { resolve } from "node:path";
import { saveFile } from "../../../base/save-file.ts";
import { errorText } from "../../../base/text/plain.ts";
import type { Goal } from "../goal.ts";
import type { Plan } from "../plan.ts";
import { readTaskFile, type TaskList } from "./read.ts";
import { findAgain, SAME_OR_REWORDED, tasksOf } from "./steps.ts";

type Planned = Pick<Goal, "taskFile" | "plan">;

/** Ticks or unticks the tasks of these steps. Returns why it could not. */
export function writeTicks({ taskFile, plan }: Planned, cwd: string, steps: Plan, ticked: boolean): string | undefined {
  if (!taskFile) return undefined;
  const list = readTaskFile(cwd, taskFile);
  if ("problem" in list) return list.problem;
  const bytes = withTicks(list, plan, steps, ticked);
  if (bytes.equals(list.bytes)) return undefined;
  try {
    const path = resolve(cwd, taskFile.path);
    accessSync(path, constants.W_OK);
    saveFile(path, bytes);
    return undefined;
  } catch (error) {
    return `${taskFile.path} cannot be written: ${errorText(error)}.`;
  }
}

/** The task file as it would be without the ticks of the steps that are done, which are not the goal's work. */
export function withoutTicks({ taskFile, plan }: Planned, cwd: string): { name: string; bytes: Buffer } | undefined {
  const list = taskFile && readTaskFile(cwd, taskFile);
  if (!taskFile || !list || "problem" in list) return undefined;
  const done = plan.filter(({ status }) => status === "done");
  return { name: taskFile.path, bytes: withTicks(list, plan, done, false) };
}

function withTicks({ bytes, text, tasks }: TaskList, plan: Plan, steps: Plan, ticked: boolean): Buffer {
  const ids = new Set(steps.map(({ id }) => id));
  const found = findAgain(tasksOf(plan), tasks, SAME_OR_REWORDED);
  const edits = tasksOf(plan.filter(({ id }) => ids.has(id))).flatMap((task) => {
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
}

/** Decoding changes only the runs outside ASCII, so a place after an ASCII character moves by what those have lost. */
function byteOffsets(decoded: string, raw: string): (at: number) => number {
  const runs = [...decoded.matchAll(/\P{ASCII}+/gu)];
  const rawRuns = raw.match(/\P{ASCII}+/gu) ?? [];
  return (at) =>
    runs.reduce((sum, run, index) => sum + (run.index < at ? (rawRuns[index]?.length ?? 0) - run[0].length : 0), at);
}
