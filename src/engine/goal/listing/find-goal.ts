import { clip, oneLine } from "../../../base/text/plain.ts";
import { type RecordedStatus, recordedStatus } from "../report/recorded-status.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import type { GoalStore } from "../storage/goal-store.ts";

export interface FoundGoal {
  folder: GoalFolder;
  status: RecordedStatus;
}

/** The store, as seen from one project. */
export interface Lookout {
  store: GoalStore;
  project: string;
}

/** Finds the goal that a short id, a whole one or `last` names. */
export function findGoal({ store, project }: Lookout, typed: string): FoundGoal | { problem: string } {
  const wanted = typed.toLowerCase();
  for (const id of store.ids()) {
    if (wanted !== "last" && !isNamedBy(id, wanted)) continue;
    const folder = store.folder(id);
    const status = recordedStatus(folder);
    if (status && "problem" in status && wanted !== "last") return status;
    if (status && "goal" in status && (wanted !== "last" || status.project === project)) return { folder, status };
  }
  const what =
    wanted === "last" ? "This project has no goal yet." : `No goal has the id "${clip(oneLine(typed), 40)}".`;
  return { problem: `${what} /goals lists them all.` };
}

export function isNamedBy(goalId: string, typed: string): boolean {
  return goalId === typed || goalId.endsWith(`_${typed}`);
}
