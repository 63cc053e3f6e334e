import { isDeepStrictEqual } from "node:util";
import { saveFile } from "../../../base/save-file.ts";
import { errorText } from "../../../base/text/plain.ts";
import type { Changes } from "../evidence.ts";
import { type Goal, isLive, isUnfinished, TICK_MS } from "../goal.ts";
import { describeState, headline } from "../report/status.ts";
import type { EarlierSession, Totals } from "../schema.ts";
import type { GoalFolder, GoalRecord } from "../storage/goal-folder.ts";
import type { GoalHost } from "./ports.ts";

type RecorderHost = Pick<GoalHost, "store" | "cwd" | "project" | "now" | "warn" | "sessionFile">;

/** The projects whose user knows that the store fails. It outlives a handoff. */
const failing = new Set<string>();

/** Keeps the goal's record in the store up to date. A disk that fails gets one line, and the goal goes on. */
export class Recorder {
  readonly #host: RecorderHost;
  /** As the store has them, or need not have them. */
  #saved: { goal: Goal; totals: Totals } | undefined;

  constructor(host: RecorderHost) {
    this.#host = host;
  }

  /** Takes a goal as a session has it, which may be an old state. Only a goal without a record is written. */
  adopt(goal: Goal | undefined, totals: Totals): void {
    this.#saved = goal && { goal, totals };
    if (!goal) return;
    const folder = this.#host.store.folder(goal.id);
    const record = folder.read();
    const problem = record && "problem" in record && record.problem;
    if (folder.owner() || (record && "goal" in record && record.goal.sessionIndex >= goal.sessionIndex)) return;
    if (problem) this.#host.warn(`${problem} It is made anew from this session.`);
    this.#attempt(() => {
      if (problem) folder.setAside(this.#host.now());
      const known = new Set(folder.sessions().map(({ index }) => index));
      for (const session of goal.earlier) if (!known.has(session.index)) folder.addSession(session);
      folder.addTotals(totals);
      this.#write(folder, { goal, totals });
    });
  }

  save(goal: Goal | undefined, totals: Totals): void {
    const { store, project } = this.#host;
    const before = this.#saved;
    if (before && before.goal.id !== goal?.id) {
      if (isUnfinished(before.goal) && (isLive(before.goal) || this.#isLatest(before.goal))) {
        this.amend(before.goal, { cleared: true });
        store.markSeen(project, store.folder(before.goal.id));
      }
      this.#saved = undefined;
    }
    // The next session has the record from here on.
    if (!goal || goal.phase.kind === "moved") return;
    const saved = this.#saved;
    const timePassed = totals.ms - (saved?.totals.ms ?? 0) >= (isLive(goal) ? TICK_MS : 1);
    const spent = timePassed || !isDeepStrictEqual({ ...saved?.totals, ms: 0 }, { ...totals, ms: 0 });
    if (!spent && goal === saved?.goal) return;
    const standsStill = saved && !isLive(saved.goal) && !isLive(goal) && saved.goal.phase.kind !== "checking";
    if (standsStill && !this.#isLatest(saved.goal)) return void (this.#saved = { goal, totals });
    this.#attempt(() => {
      const folder = store.folder(goal.id);
      if (spent) folder.addTotals(totals);
      if (goal !== saved?.goal || !isLive(goal)) this.#write(folder, { goal, totals }, standsStill);
      if (
        isLive(goal) ? !isLive(saved?.goal) : goal.phase.kind === "complete" && saved?.goal.phase.kind === "checking"
      ) {
        store.addNews(project, folder, saved?.totals.cost ?? 0);
      }
      this.#saved = { goal, totals };
    });
  }

  /** Adds to the record of a goal that has stopped, unless it has been set going again or removed since. */
  amend(goal: Goal, addition: { cleared: true } | { changes: Changes }): void {
    const folder = this.#host.store.folder(goal.id);
    const record = folder.read();
    if (!record || "problem" in record || folder.owner()) return;
    this.#attempt(() => folder.write({ ...record, ...addition }));
  }

  /** Keeps a session that hands the goal on, with its transcript if sessions are saved. */
  addSession(goal: Goal, session: EarlierSession, transcript: string): EarlierSession {
    const folder = this.#host.store.folder(goal.id);
    let kept = session;
    this.#attempt(() => {
      if (session.file) {
        const file = folder.file(`session-${session.index}.txt`);
        saveFile(file, transcript);
        kept = { ...session, transcript: file };
      }
      folder.addSession(kept);
    });
    return kept;
  }

  /** Whether no other Pi, fork or branch has taken the goal further than this stopped one, or removed it. */
  #isLatest({ id, phase }: Goal): boolean {
    const folder = this.#host.store.folder(id);
    const record = folder.read();
    if (!record || "problem" in record || folder.owner()) return false;
    return (
      record.sessionFile === this.#host.sessionFile() &&
      (phase.kind === "complete" || record.goal.phase.kind !== "complete")
    );
  }

  #write(folder: GoalFolder, { goal, totals }: Pick<GoalRecord, "goal" | "totals">, keepsChanges = false): void {
    const host = this.#host;
    const before = keepsChanges ? folder.read() : undefined;
    const kept = before && "goal" in before ? before.changes : undefined;
    const activity = isLive(goal) && goal.phase.kind !== "working" ? describeState(headline(goal)) : undefined;
    const place = { cwd: host.cwd, project: host.project, sessionFile: host.sessionFile() };
    folder.write({
      ...place,
      updatedAt: host.now(),
      activity,
      changes: goal.phase.kind === "complete" ? goal.claims.at(-1)?.changes : kept,
      goal,
      totals,
    });
  }

  #attempt(write: () => void): void {
    try {
      write();
      failing.delete(this.#host.project);
    } catch (error) {
      if (!failing.has(this.#host.project))
        this.#host.warn(
          `The goal's record cannot be written: ${errorText(error)}. The goal goes on in its session, and /goals catches up when the disk works.`,
        );
      failing.add(this.#host.project);
    }
  }
}
