import { existsSync } from "node:fs";
import { someOf } from "../../../../base/text/format.ts";
import { clip, errorText, oneLine } from "../../../../base/text/plain.ts";
import { runnerOf } from "../../background/worker.ts";
import { readCheckpoints } from "../../checkpoints/checkpoint.ts";
import { entriesNamed, titleOf, type WorkEntry, workEntries } from "../../checkpoints/entries.ts";
import type { History } from "../../checkpoints/history.ts";
import type { Goal } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { sharingObstacle } from "../../listing/news.ts";
import type { Connection } from "../connection.ts";

/** Lends a stored goal's history. One that is only read may have lost its folder, while its repository is still there. */
export async function withHistory<T>(
  { runtime }: Connection,
  { folder, status }: FoundGoal,
  purpose: "read" | "write",
  use: (history: History) => Promise<T>,
): Promise<T> {
  const { checkpoints, scope, store } = runtime.host;
  await scope.wait(checkpoints.settled);
  const last = readCheckpoints(folder).at(-1);
  const unknown = status.goal.baseline?.unknown;
  if (!last && unknown)
    throw new Error(`this needs checkpoints in a git repository, and the goal has none: ${unknown}`);
  if (!last) throw new Error("the goal has no checkpoints. They are missing, or an earlier release ran it");
  const isGone = !existsSync(last.cwd);
  const lent = checkpoints.with(
    status.goal,
    isGone && purpose === "read" ? status.project : last.cwd,
    async (history) => {
      // A goal that has just stopped may still have a tool at work.
      const isServing = runtime.goal?.id === status.goal.id && runtime.state.run?.role === "serving";
      const running = isServing || runnerOf(folder) !== undefined;
      if (running && purpose === "write") throw new Error("the goal is running. Pause it first");
      const obstacle =
        purpose === "write" && sharingObstacle({ store, project: status.project }, last.cwd, status.goal.id);
      if (obstacle) throw new Error(obstacle);
      if (!running && !isGone && history.last?.running) await history.record(history.idleCause);
      return use(history);
    },
  );
  return scope.wait(lent);
}

/** Resolves with why `work` did nothing, if it throws. */
export async function refusalOf(lead: string, work: () => Promise<void>): Promise<string | void> {
  try {
    await work();
  } catch (error) {
    return `${lead}: ${errorText(error)}.`;
  }
}

/** Throws, with the names that there are, if `word` names no work. */
export function findEntries(history: History, goal: Goal, word: string): WorkEntry[] {
  const entries = workEntries(history.checkpoints);
  const named = entriesNamed(entries, word);
  // A step that was undone and done anew has an entry for each time.
  const kept = named.filter(({ undone }) => !undone);
  if (named.length > 0) return kept.length > 0 ? kept : named;
  if (goal.plan.some(({ id }) => id === Number(word)))
    throw new Error(`step ${word} has changed no file that is covered`);
  const choices = entries.map((entry) => `${entry.name} (${clip(titleOf(entry, goal), 40)})`);
  const fault = word ? `there is no step "${clip(oneLine(word), 20)}"` : "a step is needed";
  throw new Error(`${fault}. Give one of these: ${someOf(["all", ...choices], 30)}`);
}
