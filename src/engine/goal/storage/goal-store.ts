import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readLines } from "../../../base/json-lines.ts";
import { newsFolder } from "../../../base/project.ts";
import { GoalFolder } from "./goal-folder.ts";

/** An id holds the time of the goal's start, so the folders' names sort by it. */
const GOAL_ID = /^goal_[\da-z]{1,12}_[\da-z]{1,12}$/;

/** Every goal of every Pi that shares an agent folder. */
export class GoalStore {
  readonly #agentDir: string;
  readonly #root: string;

  constructor(agentDir: string) {
    this.#agentDir = agentDir;
    this.#root = join(agentDir, "sidekicks", "goals");
  }

  /** An id comes from a session file, and may be any text. */
  folder(goalId: string): GoalFolder {
    return new GoalFolder(
      join(this.#root, GOAL_ID.test(goalId) ? goalId : `goal_0_${hash("sha256", goalId).slice(0, 6)}`),
    );
  }

  /** The ids of all goals, newest first. No record is read. */
  ids(): string[] {
    return idsIn(this.#root);
  }

  /** The project's goals that are running, or have stopped since the user last looked, with what each had cost by then. */
  news(project: string): { goalId: string; folder: GoalFolder; costBefore: number }[] {
    const news = newsFolder(this.#agentDir, project);
    return idsIn(news).map((id) => ({
      goalId: id,
      folder: this.folder(id),
      costBefore: readLines(join(news, id), (line) => typeof line === "number")[0] ?? 0,
    }));
  }

  addNews(project: string, folder: GoalFolder, costBefore: number): void {
    const news = newsFolder(this.#agentDir, project);
    const file = join(news, basename(folder.path));
    mkdirSync(news, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, String(costBefore), { mode: 0o600 });
  }

  markSeen(project: string, folder: GoalFolder): void {
    const news = newsFolder(this.#agentDir, project);
    try {
      rmSync(join(news, basename(folder.path)));
      // While the folder is missing, start-up loads nothing for it.
      rmdirSync(news);
    } catch {}
  }
}

function idsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => GOAL_ID.test(name))
      .sort()
      .reverse();
  } catch {
    return [];
  }
}
