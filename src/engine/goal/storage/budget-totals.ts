import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { usageOf } from "../../../base/usage.ts";
import { NOTHING, TICK_MS } from "../goal.ts";
import type { Totals } from "../schema.ts";

export interface EntrySource {
  getLeafId(): string | null;
  getEntry(id: string): SessionEntry | undefined;
}

export function isResponse(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role !== "assistant") return false;
  const { stopReason, content, usage } = entry.message;
  // A run that the goal ended itself leaves an empty message, for which no request was sent.
  return stopReason !== "error" && stopReason !== "aborted" && (usage.totalTokens > 0 || content.length > 0);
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

/** Totals only grow, so the highest of each is the latest. */
export function highest(all: readonly Totals[]): Totals {
  const most = (key: keyof Totals): number => all.reduce((max, totals) => Math.max(max, totals[key]), 0);
  return { turns: most("turns"), tokens: most("tokens"), cost: most("cost"), ms: most("ms") };
}

/** Keeps a goal's running totals. It reads each entry once, so a step costs the same however long the session is. */
export class BudgetTotals {
  readonly #source: EntrySource;
  #totals = NOTHING;
  /** The last entry read. */
  #cursor: string | null = null;
  #readAt = 0;
  #clockRuns = false;

  constructor(source: EntrySource) {
    this.#source = source;
  }

  get sum(): Totals {
    return this.#totals;
  }

  /** Starts from `totals`, at the session's leaf. */
  reset(totals: Totals, now: number): void {
    this.#totals = totals;
    this.#cursor = this.#source.getLeafId();
    this.#readAt = now;
  }

  /** Takes in what the goal has spent elsewhere. */
  raiseTo(totals: Totals): void {
    this.#totals = highest([this.#totals, totals]);
  }

  /** Says whether the time from the last reading on is the goal's. */
  runClock(runs: boolean): void {
    this.#clockRuns = runs;
  }

  /** Moves the clock to `now`. A gap in which ticks failed to come is the machine's sleep, and not the goal's time. */
  readClock(now: number): void {
    const gap = Math.max(0, now - this.#readAt);
    if (this.#clockRuns) this.#totals = { ...this.#totals, ms: this.#totals.ms + (gap > 3 * TICK_MS ? TICK_MS : gap) };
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
