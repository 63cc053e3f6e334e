import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { appendLine, readLines } from "../../../base/json-lines.ts";
import { type Holder, type Lock, lockHolder, takeLock } from "../../../base/lock.ts";
import { saveFile } from "../../../base/save-file.ts";
import { errorText } from "../../../base/text/plain.ts";
import { Changes } from "../evidence.ts";
import { type Goal, isLive, NOTHING, shortIdOf } from "../goal.ts";
import { EarlierSession, Totals } from "../schema.ts";
import { highest } from "./budget-totals.ts";
import { readStateData } from "./entry.ts";
import { wholeData } from "./journal.ts";
import { applyEntry } from "./restore.ts";

const VERSION = 1;
const OWNER = "owner";
const HANDOFF = "handoff";

const Summary = Type.Object({
  cwd: Type.String(),
  project: Type.String(),
  /** The present session. */
  sessionFile: Type.Optional(Type.String()),
  updatedAt: Type.Number(),
  /** What a running goal is busy with, or waits for. */
  activity: Type.Optional(Type.String()),
  /** Whether the user has dropped or replaced the goal. */
  cleared: Type.Optional(Type.Boolean()),
  /** As they were when the goal stopped. */
  changes: Type.Optional(Changes),
});

const SummaryFile = Type.Object({
  ...Summary.properties,
  version: Type.Literal(VERSION),
  stoppedAt: Type.Optional(Type.Number()),
  /** In the form of a session's entry. */
  goal: Type.Unknown(),
});

/** What is known of a goal without opening a session. */
export type GoalRecord = Static<typeof Summary> & { goal: Goal; totals: Totals };

/** One goal's folder in the store. Reading never throws. Writing throws if the disk fails. */
export class GoalFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** What the user types to name the goal. */
  get shortId(): string {
    return shortIdOf(basename(this.path));
  }

  get summaryFile(): string {
    return join(this.path, "goal.json");
  }

  /** The path for a file that is to be kept with the goal. */
  file(name: string): string {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    return join(this.path, name);
  }

  /** Of the earlier sessions, the record has only the last. `withSessions` adds the rest. */
  read(): GoalRecord | { problem: string } | undefined {
    if (!existsSync(this.summaryFile)) return undefined;
    try {
      const file: unknown = JSON.parse(readFileSync(this.summaryFile, "utf8"));
      if (!Check(SummaryFile, file)) throw new Error("it is damaged, or from a later release");
      const { version: _version, stoppedAt, goal: entry, ...summary } = file;
      const data = readStateData(entry);
      const stored = data && applyEntry(undefined, data, { limits: NOTHING, retry: false }, file.updatedAt);
      if (!stored) throw new Error("it holds no goal");
      const totals = isLive(stored.goal) ? highest([stored.totals, this.totals()]) : stored.totals;
      return { ...summary, goal: { ...stored.goal, stoppedAt }, totals };
    } catch (error) {
      return {
        problem: `The record of goal ${this.shortId} cannot be read: ${errorText(error)} (${this.summaryFile}).`,
      };
    }
  }

  write({ goal, totals, ...summary }: GoalRecord): void {
    const file = { version: VERSION, ...summary, stoppedAt: goal.stoppedAt, goal: wholeData(goal, totals) };
    saveFile(this.file(basename(this.summaryFile)), JSON.stringify(file));
  }

  /** Keeps a record that cannot be read from being written over. */
  setAside(now: number): void {
    renameSync(this.summaryFile, `${this.summaryFile}.${now}.unreadable`);
  }

  /** All that the goal has spent, on any branch or fork. */
  totals(): Totals {
    return highest(readLines(join(this.path, "spend.jsonl"), (line) => Check(Totals, line)));
  }

  addTotals(totals: Totals): void {
    appendLine(join(this.path, "spend.jsonl"), totals);
  }

  /** The goal with all of its earlier sessions. */
  withSessions(goal: Goal): Goal {
    const byIndex = new Map([...this.sessions(), ...goal.earlier].map((session) => [session.index, session]));
    const earlier = [...byIndex.values()].filter(({ index }) => index < goal.sessionIndex);
    return { ...goal, earlier: earlier.toSorted((a, b) => a.index - b.index) };
  }

  sessions(): EarlierSession[] {
    return readLines(join(this.path, "sessions.jsonl"), (line) => Check(EarlierSession, line));
  }

  addSession(session: EarlierSession): void {
    appendLine(join(this.path, "sessions.jsonl"), session);
  }

  /** The Pi that runs the goal, which may be this one. */
  owner(): Holder | undefined {
    return lockHolder(this.path, OWNER);
  }

  own(): Lock {
    return takeLock(this.file(""), OWNER);
  }

  /** The owner, or the Pi that has the goal between two sessions, neither of which owns it then. */
  runner(): Holder | undefined {
    return lockHolder(this.path, HANDOFF) ?? this.owner();
  }

  /** Makes this Pi the runner until `handOff` has ended. A disk that fails blocks nothing. */
  duringHandoff<T>(handOff: () => Promise<T>): Promise<T> {
    let lock: Lock | undefined;
    try {
      lock = takeLock(this.path, HANDOFF);
    } catch {}
    return handOff().finally(() => lock?.ok && lock.release());
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
