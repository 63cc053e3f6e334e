import { type Goal, isLive, NOTHING } from "../goal.ts";
import { TURN_CAPS } from "../input/settings.ts";
import type { GoalOptions, Totals } from "../schema.ts";
import { BudgetTotals } from "../storage/budget-totals.ts";
import { Journal } from "../storage/journal.ts";
import { asOpened, readGoal, type Stored } from "../storage/restore.ts";
import type { GoalHost } from "./ports.ts";
import { Recorder } from "./recorder.ts";

/** Counts what the goal spends, and keeps the goal in two places: on the session's branch, and in the store. */
export class GoalStorage {
  readonly record: Recorder;
  readonly #host: GoalHost;
  readonly #totals: BudgetTotals;
  readonly #journal: Journal;

  constructor(host: GoalHost) {
    this.#host = host;
    this.record = new Recorder(host);
    this.#totals = new BudgetTotals(host.transcript);
    this.#journal = new Journal((data) => host.append(data));
  }

  /** The totals up to this moment. `spending` says whether the entries since the last call were the goal's. */
  totals(spending: boolean): Totals {
    this.#totals.readClock(this.#host.now());
    // A side thread may yet be deleted and its cost entered again, so it is read when it has closed.
    if (!this.#host.coordinator.held) this.#totals.readEntries(spending);
    return this.#totals.sum;
  }

  startAtZero(): void {
    this.#totals.reset(NOTHING, this.#host.now());
  }

  /** Takes in what the goal has spent on other branches, in forks and in other Pis. */
  catchUp({ id }: Goal): void {
    this.#totals.raiseTo(this.#host.store.folder(id).totals());
  }

  /** Writes what is lacking. With `totals`, a stopped goal also stores in the session what it has used. */
  save(goal: Goal | undefined, totals: boolean): void {
    this.#totals.runClock(isLive(goal) && !this.#host.coordinator.held);
    this.#journal.record(goal, this.#totals.sum);
    if (totals) this.#journal.recordTotals(this.#totals.sum);
    this.record.save(goal, this.#totals.sum);
  }

  /** The goal as the branch has it. */
  stored(): Stored | undefined {
    return readGoal(this.#host.transcript.getBranch(), defaultOptions(this.#host.settings.maxTurns));
  }

  /** Takes the branch's goal. One that was running there is interrupted, for the given reason. */
  open(reason: string): Goal | undefined {
    const stored = this.stored();
    const goal = stored && this.#host.store.folder(stored.goal.id).withSessions(asOpened(stored.goal, reason));
    this.#totals.reset(stored?.totals ?? NOTHING, this.#host.now());
    if (goal) this.catchUp(goal);
    this.#journal.adopt(goal, isLive(stored?.goal) ? undefined : this.#totals.sum);
    this.record.adopt(goal, this.#totals.sum);
    return goal;
  }

  /** Catches up with a side thread that has closed, and may have been deleted. False if it was left for another branch. */
  rejoinBranch(): boolean {
    const position = this.#totals.position();
    if (position === "deleted") {
      const before = this.#totals.sum;
      this.#totals.reset({ ...(this.stored()?.totals ?? NOTHING), ms: before.ms }, this.#host.now());
      this.#totals.raiseTo(before);
    }
    return position !== "elsewhere";
  }
}

export function defaultOptions(turns: number): GoalOptions {
  return { limits: { ...NOTHING, turns }, retry: false, defaultTurns: Object.values(TURN_CAPS).includes(turns) };
}
