import { basename } from "node:path";
import { readTaskFile, tasksIn } from "../task-files/read.ts";
import { findAgain, SAME_OR_REWORDED } from "../task-files/steps.ts";
import { isOpen, type NamedFile } from "../task-files/task.ts";
import type { Check } from "./check.ts";
import { shortList } from "./flags/flag.ts";

const REASON = "a file that the objective names has open tasks";
const ADVICE = `${REASON}. Do those that the objective asks for. If it asks for none of them, claim again.`;

/** Sends a claim back once, since an objective may name a file and mean only part of it. */
export const openBoxes: Check = {
  id: "open-boxes",

  async run({ goal: { objective, namedFiles = [], claims }, deps }) {
    if (claims.some(({ reason }) => reason === REASON)) return undefined;
    const open = namedFiles
      .filter(({ path }) => objective.includes(basename(path)))
      .flatMap((file) => stillOpen(deps.folders.cwd, file).map((text) => `${file.path}: ${text}`));
    return open.length > 0 ? { reason: REASON, advice: ADVICE, evidence: shortList(open).join("\n") } : undefined;
  },
};

/** A task that has been deleted is still open. */
function stillOpen(cwd: string, file: NamedFile): string[] {
  const open = tasksIn(file, file.text).tasks.filter(isOpen);
  const now = readTaskFile(cwd, file);
  const found = findAgain(open, "tasks" in now ? now.tasks : [], SAME_OR_REWORDED);
  return open.filter((task) => !found.get(task)?.done).map(({ text }) => text);
}
