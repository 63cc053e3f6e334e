import { statSync } from "node:fs";
import { join } from "node:path";
import { appendLine, readLines } from "./json-lines.ts";
import { isObject } from "./json.ts";
import type { Spend } from "./usage.ts";

/** What one request of the suite's cost. */
export interface Spending extends Spend {
  /** In epoch milliseconds. */
  at: number;
  system: string;
  project: string;
}

export const DAY_MS = 86_400_000;

/** All that the suite has spent, in every Pi, with a file for each day in UTC. A request is entered once, as it ends. */
export class SpendLedger {
  readonly #folder: string;
  readonly #days = new Map<string, { size: number; lines: Spending[] }>();

  constructor(agentDir: string) {
    this.#folder = join(agentDir, "sidekicks", "spend");
  }

  /** Throws if the disk fails. */
  add(spending: Spending): void {
    if (spending.tokens > 0 || spending.cost > 0) appendLine(this.#file(spending.at), spending);
  }

  between(from: number, to: number): Spending[] {
    const days = Array.from(
      { length: Math.floor(to / DAY_MS) - Math.floor(from / DAY_MS) + 1 },
      (_, day) => from + day * DAY_MS,
    );
    return days.flatMap((day) => this.#read(this.#file(day))).filter(({ at }) => at > from);
  }

  #file(at: number): string {
    return join(this.#folder, `${new Date(at).toISOString().slice(0, 10)}.jsonl`);
  }

  #read(file: string): Spending[] {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (this.#days.get(file)?.size !== size) this.#days.set(file, { size, lines: readLines(file, isSpending) });
    return this.#days.get(file)?.lines ?? [];
  }
}

function isSpending(line: unknown): line is Spending {
  if (!isObject(line) || typeof line.system !== "string" || typeof line.project !== "string") return false;
  return [line.at, line.tokens, line.cost].every((amount) => typeof amount === "number" && amount >= 0);
}
