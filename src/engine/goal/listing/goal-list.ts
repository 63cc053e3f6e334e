import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { createStore } from "../../../base/store.ts";
import { dollars, duration } from "../../../base/text/format.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import { type RecordedStatus, recordedStatus, shortState } from "../report/recorded-status.ts";
import { describeState, type GoalStatus } from "../report/status.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import type { Lookout } from "./find-goal.ts";

const GROUPS = ["needs you", "running", "done"] as const;
type Group = (typeof GROUPS)[number];

export interface GoalRow {
  id: string;
  /** The group, and whether it is this project's. Rows with the same heading are neighbours. */
  heading: string;
  state: string;
  /** The state with its reason. */
  detail: string;
  /** What a running goal is busy with. */
  activity?: string;
  /** Of a worktree in this project, where it says more than the path. */
  branch?: string;
  mood: GoalStatus["mood"];
  flagged: boolean;
  objective: string;
  /** Such as "2/4". */
  steps: string;
  cost: string;
  age: string;
  cwd: string;
}

export interface Listing {
  rows: readonly GoalRow[];
  /** Whether some records have yet to be read. */
  partial: boolean;
}

interface Known {
  /** Changes whenever the record does. */
  stamp: number;
  running: boolean;
  startedAt: number;
  rank: number;
  row: Omit<GoalRow, "age">;
}

/** The rows of /goals. It reads a few records at a time, newest first, so that thousands do not hold up a frame. */
export class GoalList {
  readonly listing = createStore<Listing>({ rows: [], partial: true });
  readonly #lookout: Lookout;
  readonly #known = new Map<string, Known | undefined>();
  #next = 0;

  constructor(lookout: Lookout) {
    this.#lookout = lookout;
  }

  /** Reads up to `most` new records, and looks again at those that may have changed. */
  scan(most: number, now: number): void {
    const { store, project } = this.#lookout;
    const ids = store.ids();
    const unread = ids.filter((id) => !this.#known.has(id));
    const present = new Set(ids);
    for (const id of this.#known.keys()) if (!present.has(id)) this.#known.delete(id);
    // The running goals and this project's news every time, and the others in turn.
    const inTurn = unread.length > 0 ? unread.slice(0, most) : ids.slice(this.#next, this.#next + most);
    if (unread.length === 0) this.#next = this.#next + most < ids.length ? this.#next + most : 0;
    const running = ids.filter((id) => this.#known.get(id)?.running);
    for (const id of new Set([...inTurn, ...running, ...store.news(project).map((news) => news.goalId)])) {
      if (present.has(id)) this.#known.set(id, this.#read(store.folder(id), this.#known.get(id)));
    }
    const known = ids.flatMap((id) => this.#known.get(id) ?? []).sort((a, b) => a.rank - b.rank);
    const rows = known.map(({ row, startedAt }) => ({ ...row, age: describeAge(now - startedAt) }));
    const listing = { rows, partial: unread.length > most };
    // A frame costs far more than a look.
    if (!isDeepStrictEqual(listing, this.listing.get())) this.listing.set(listing);
  }

  #read(folder: GoalFolder, before: Known | undefined): Known | undefined {
    const stamp = statSync(folder.summaryFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (before?.stamp === stamp && !before.running) return before;
    const status = recordedStatus(folder);
    if (!status) return undefined;
    if ("problem" in status) {
      const texts = { heading: "Cannot be read", state: "damaged", detail: status.problem, objective: status.problem };
      const row = {
        ...texts,
        id: folder.shortId,
        mood: "failed" as const,
        flagged: false,
        steps: "",
        cost: "",
        cwd: "",
      };
      return { stamp, running: false, startedAt: stamp, rank: 2 * GROUPS.length, row };
    }
    const { id, goal, progress, running, mood, cwd } = status;
    const [group, here] = [groupOf(status), status.project === this.#lookout.project];
    const flagged = mood === "done" && status.warnings.length > 0;
    const row = {
      id,
      mood,
      flagged,
      cwd,
      branch: here ? goal.worktree?.branch : undefined,
      heading: here ? group.replace(/./, (first) => first.toUpperCase()) : `Other projects: ${group}`,
      state: shortState(status),
      detail: describeState(status) + (flagged ? ", with warnings" : ""),
      activity: running ? oneLine(status.reason) : undefined,
      objective: clip(oneLine(goal.objective), 300),
      steps: progress.total > 0 ? `${progress.done}/${progress.total}` : "",
      cost: dollars(status.totals.cost),
    };
    return { stamp, running, startedAt: goal.startedAt, rank: GROUPS.indexOf(group) + (here ? 0 : GROUPS.length), row };
  }
}

export function groupOf({ running, cleared, goal }: RecordedStatus): Group {
  return running ? "running" : cleared || goal.phase.kind !== "paused" ? "done" : "needs you";
}

export function describeListing({ rows }: Listing): string {
  if (rows.length === 0) return "There is no goal yet. Start one with /goal <objective>.";
  const line = ({ id, detail, objective, steps, cost, age, state }: GoalRow): string =>
    state === "damaged"
      ? `  ${detail}`
      : `  ${[id, clip(objective, 80), clip(detail, 120), steps, cost, age].filter(Boolean).join(" · ")}`;
  return [...Map.groupBy(rows, ({ heading }) => heading)]
    .flatMap(([heading, group]) => [heading, ...group.map(line)])
    .join("\n");
}

function describeAge(ms: number): string {
  const days = Math.floor(ms / 86_400_000);
  return days > 1 ? `${days}d` : duration(Math.max(0, ms)).replace(/(?<=[hm]).+/, "");
}
