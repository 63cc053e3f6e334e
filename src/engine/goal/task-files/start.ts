// What a new goal takes from the task files that the user points at.
import { statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { counted } from "../../../base/text/format.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import { nameFrom } from "../../shared/git/files.ts";
import { createBoundary, realPathOf } from "../../shared/read-only/boundary.ts";
import { mentionedPaths } from "../../shared/read-only/mentions.ts";
import type { Goal } from "../goal.ts";
import type { Flags } from "../input/flags.ts";
import type { GoalHost } from "../runtime/ports.ts";
import { readTaskFile, type TaskList } from "./read.ts";
import { stepsForTasks } from "./steps.ts";
import { isOpen, MOST_TASKS } from "./task.ts";

const MOST_NAMED_FILES = 3;
const LONGEST_PATH = 1000;
const QUOTED = /^(@?)(["'`])(.*)\2$/;
/** Source code can hold boxes too, in its strings and comments. */
const TASK_FILE_NAME = /(?:\.(?:mdx?|markdown|txt|json)|(?:^|\/)[^./]+)$/i;

interface StartingTasks {
  fields: Pick<Goal, "objective" | "plan" | "taskFile" | "namedFiles">;
  /** What the user is told. */
  notice?: string;
}

/**
 * An objective that is only the path of a file with tasks stands for `--tasks`, where the goal can have steps.
 * The files that an oracle's findings name are their places, and hold no tasks of the goal's.
 */
export async function startingTasks(
  host: Pick<GoalHost, "cwd" | "hasTool">,
  objective: string,
  { tasks, plan }: Pick<Flags, "tasks" | "plan">,
  isFindings = false,
): Promise<StartingTasks | { reason: string }> {
  const { cwd } = host;
  const canPlan = plan !== false && host.hasTool("goal_plan");
  if (tasks && !canPlan) return { reason: "--tasks needs the tool goal_plan. Add it to the list after --tools." };
  if (tasks) return fromTaskFile(cwd, (await pathOf(cwd, tasks)) ?? clip(tasks, LONGEST_PATH), objective);
  if (isFindings) return { fields: { objective, plan: [] } };
  const path = canPlan && objective.length < LONGEST_PATH && (await pathOf(cwd, objective.replace(QUOTED, "$1$3")));
  if (!path || !TASK_FILE_NAME.test(path) || !statSync(resolve(cwd, path)).isFile()) return namedTasks(cwd, objective);
  const list = readTaskFile(cwd, { path });
  if ("tasks" in list && list.tasks.length > 0) return fromTaskFile(cwd, path, "");
  return { fields: { objective, plan: [] }, notice: "problem" in list ? `No tasks were read: ${list.problem}` : "" };
}

/** From the goal's folder, so that the path holds in another checkout too. */
async function pathOf(cwd: string, written: string): Promise<string | undefined> {
  const path = await realPathOf(cwd, written);
  return path && (nameFrom(await realpath(cwd), path) || ".");
}

function fromTaskFile(cwd: string, path: string, objective: string): StartingTasks | { reason: string } {
  const list = readTaskFile(cwd, { path });
  if ("problem" in list) return { reason: list.problem };
  const open = list.tasks.filter(isOpen);
  const done = list.tasks.filter((task) => task.done && !task.isParent).length;
  const name = oneLine(list.tag && list.tag !== "master" ? `${path} (tag ${list.tag})` : path);
  if (open.length > MOST_TASKS)
    return { reason: `${name} has ${open.length} open tasks, and a goal takes at most ${MOST_TASKS}. Split the file.` };
  if (open.length === 0) {
    const forms = 'Write each as "- [ ] task", or name a prd.json or Taskmaster\'s tasks.json.';
    return { reason: done > 0 ? `${name} has no open task: ${done} done already.` : `${name} has no tasks. ${forms}` };
  }
  return {
    fields: {
      objective: objective || `Do the open tasks in ${oneLine(path)}.`,
      plan: stepsForTasks([], open),
      taskFile: { path, tag: list.tag, notTheUsers: [] },
    },
    notice: `${counted(open.length, "step")} from ${name}${done > 0 ? `, ${done} done already` : ""}.${encodingNote(list)}`,
  };
}

function encodingNote({ text }: TaskList): string {
  return text.includes("\ufffd") ? " The file is not UTF-8, so some of its letters are misread." : "";
}

/** Records the files with open tasks that an objective merely names. They make no steps. */
export async function namedTasks(cwd: string, objective: string): Promise<StartingTasks> {
  const boundary = await createBoundary(cwd).catch(() => undefined);
  const paths = boundary ? (await mentionedPaths(objective, boundary)).inside : [];
  const named = paths
    .filter((path) => TASK_FILE_NAME.test(path))
    .flatMap((path) => {
      const list = readTaskFile(cwd, { path });
      const open = "tasks" in list ? list.tasks.filter(isOpen).length : 0;
      return "tasks" in list && open > 0 ? [{ path, text: list.text, open }] : [];
    })
    .slice(0, MOST_NAMED_FILES);
  const notices = named.map(({ path, open }) => {
    const line = `/goal --tasks ${/\s/.test(path) ? `"${path}"` : path}`;
    return oneLine(`${path} has ${counted(open, "open task")}. To make them the goal's steps, use ${line}`);
  });
  const namedFiles = named.length > 0 ? named.map(({ path, text }) => ({ path, text })) : undefined;
  return { fields: { objective, plan: [], namedFiles }, notice: notices.join("\n") };
}
