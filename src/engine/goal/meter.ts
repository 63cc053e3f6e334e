import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { usageOf } from "../usage.ts";
import { NOTHING, type Totals } from "./goal.ts";

export interface EntrySource {
  getLeafId(): string | null;
  getEntry(id: string): SessionEntry | undefined;
}

export function isResponse(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role !== "assistant") return false;
  return entry.message.stopReason !== "error" && entry.message.stopReason !== "aborted";
}

export function addEntry(totals: Totals, entry: SessionEntry): Totals {
  const usage = usageOf(entry);
  if (!usage) return totals;
  return {
    ms: totals.ms,
    turns: totals.turns + Number(isResponse(entry)),
    tokens: totals.tokens + usage.totalTokens,
    cost: totals.cost + usage.cost.total,
  };
}

/** Keeps a goal's running totals. It reads each entry once, so a step costs the same however long the session is. */
export class Meter {
  readonly #source: EntrySource;
  #totals = NOTHING;
  /** The last entry read. */
  #cursor: string | null = null;
  #readAt = 0;

  constructor(source: EntrySource) {
    this.#source = source;
  }

  get totals(): Totals {
    return this.#totals;
  }

  /** Starts from `totals`, at the session's leaf. */
  reset(totals: Totals, now: number): void {
    this.#totals = totals;
    this.#cursor = this.#source.getLeafId();
    this.#readAt = now;
  }

  /** Moves the clock to `now`, and adds the time in between if it was the goal's. */
  readClock(now: number, counts: boolean): void {
    if (counts) this.#totals = { ...this.#totals, ms: this.#totals.ms + Math.max(0, now - this.#readAt) };
    this.#readAt = now;
  }

  /** Moves to the leaf, and adds the entries in between if they were the goal's. */
  readEntries(counts: boolean): void {
    if (counts) this.#totals = (this.#unread() ?? []).reduce(addEntry, this.#totals);
    this.#cursor = this.#source.getLeafId();
  }

  /** What has become of the last entry read. */
  position(): "on-branch" | "elsewhere" | "deleted" {
    if (this.#cursor && !this.#source.getEntry(this.#cursor)) return "deleted";
    return this.#unread() ? "on-branch" : "elsewhere";
  }

  #unread(): SessionEntry[] | undefined {
    const entries: SessionEntry[] = [];
    for (let id = this.#source.getLeafId(); id !== this.#cursor;) {
      const entry = id === null ? undefined : this.#source.getEntry(id);
      if (!entry) return undefined;
      entries.push(entry);
      id = entry.parentId;
    }
    return entries;
  }
}
