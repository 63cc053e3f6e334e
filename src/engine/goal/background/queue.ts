import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { queueFolder } from "../../../base/project.ts";
import { GoalStore } from "../storage/goal-store.ts";
import { workerOf } from "./worker.ts";

interface QueueEntry {
  number: number;
  goalId: string;
  file: string;
}

/**
 * The background goals in the order of their starts, the working ones included. A goal may work once few enough are
 * ahead of it. Only a living worker counts, so nothing has to be given back after a crash.
 */
export class GoalQueue {
  readonly #folder: string;
  readonly #store: GoalStore;

  constructor(agentDir: string) {
    this.#folder = queueFolder(agentDir);
    this.#store = new GoalStore(agentDir);
  }

  /** Puts a goal last. Its worker must be reserved. */
  join(goalId: string, now: number): void {
    const places = this.#places();
    for (const place of places) if (place.goalId === goalId) rmSync(place.file, { force: true });
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, `${Math.max(now, (places.at(-1)?.number ?? 0) + 1)}.${goalId}`), "");
  }

  aheadOf(goalId: string): number {
    const places = this.#places();
    const own = places.findIndex((place) => place.goalId === goalId);
    return own < 0 ? places.length : own;
  }

  #places(): QueueEntry[] {
    const places = (existsSync(this.#folder) ? readdirSync(this.#folder) : []).flatMap((name) => {
      const [, number, goalId] = /^(\d+)\.(goal_\w+)$/.exec(name) ?? [];
      const file = join(this.#folder, name);
      if (!goalId) return [];
      if (workerOf(this.#store.folder(goalId))) return [{ number: Number(number), goalId, file }];
      rmSync(file, { force: true });
      return [];
    });
    return places.sort((a, b) => a.number - b.number || a.goalId.localeCompare(b.goalId));
  }
}
