import { setTimeout as sleep } from "node:timers/promises";
import { type Lock, takeLock } from "../../../base/lock.ts";
import { errorText } from "../../../base/text/plain.ts";
import { describeUncovered, type Snapshot, type Uncovered } from "../../shared/git/snapshot.ts";
import { coveredChange, type TreeChange } from "../../shared/git/trees.ts";
import type { Folders, WorkTree } from "../../shared/git/work-tree.ts";
import type { Goal } from "../goal.ts";
import { openSteps, type Plan, planProgress } from "../plan.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import type { GoalStore } from "../storage/goal-store.ts";
import { type CheckpointCause, History } from "./history.ts";
import { lostWorkFlags } from "./lost-work.ts";

export interface KeeperHost {
  store: GoalStore;
  folders: Folders;
  now: () => number;
  warn: (text: string) => void;
}

/** What the goal has changed, without the user's edits while it stood still. */
export interface OwnWork extends TreeChange {
  workTree: WorkTree;
  /** What the comparison cannot see. */
  uncovered: Uncovered[];
  /** What it cannot see, but knows to have changed. */
  skipped: Uncovered[];
  /** A flag for uncommitted work of the user's that is gone. */
  lost: () => Promise<string[]>;
}

/** Steps have been taken out of the files in `cwd`, or put back. */
export type UndoListener = (event: { goal: Goal; cwd: string; steps: number[]; undone: boolean }) => unknown;

const LOCK_ATTEMPTS = 300;
const LOCK_POLL_MS = 100;

/** Takes a session's checkpoints, one after the other. One that fails gets a line, and the goal goes on. */
export class CheckpointKeeper {
  readonly undoListeners: UndoListener[] = [];
  readonly #host: KeeperHost;
  readonly #said = new Set<string>();
  /** The goals that have gone on without a checkpoint, so that their work and the user's cannot be told apart. */
  readonly #unrecordedResumes = new Set<string>();
  #queue = Promise.resolve();

  constructor(host: KeeperHost) {
    this.#host = host;
  }

  /** Resolves once all that was asked for so far is done. */
  get settled(): Promise<void> {
    return this.#queue;
  }

  /** Lends a goal's history, while no other work or Pi adds to it. */
  with<T>({ id }: Pick<Goal, "id">, cwd: string, use: (history: History) => Promise<T>): Promise<T> {
    const { store, folders, now } = this.#host;
    const folder = store.folder(id);
    const result = this.#queue.then(async () => {
      const lock = await waitForLock(folder);
      try {
        return await use(await History.open(folder, { ...folders, cwd }, now));
      } finally {
        lock.release();
      }
    });
    this.#queue = Promise.allSettled([result]).then(() => {});
    return result;
  }

  starts(goal: Goal): Promise<void> {
    return this.#record(goal, () => ({ by: "user", running: true }));
  }

  resumes(goal: Goal): Promise<void> {
    return this.#record(
      goal,
      ({ idleCause, last }) => ({ ...idleCause, running: true, base: last ? undefined : releasedBase(goal) }),
      { onFailure: () => this.#unrecordedResumes.add(goal.id) },
    );
  }

  stops(goal: Goal): Promise<void> {
    return this.#record(goal, ({ last }) => last && { by: "goal", running: false, steps: currentStep(goal.plan) });
  }

  /** The user sends a prompt of their own, in which the model may yet work on the paused goal. */
  prompted(goal: Goal): Promise<void> {
    return this.#record(goal, (history) => history.last && history.idleCause);
  }

  /** The model has changed these steps of the goal's plan, which `goal` does not show yet. */
  async planned(goal: Goal, changed: Plan): Promise<void> {
    const was = (id: number): string | undefined => goal.plan.find((step) => step.id === id)?.status;
    const steps = changed
      .filter(({ id, status }) => status !== was(id) && (status === "done" || was(id) === "doing"))
      .map(({ id }) => id);
    // What was done after the last step belongs to none, even if the model now adds another.
    if (steps.length > 0 || (goal.plan.length > 0 && openSteps(goal.plan).length === 0))
      await this.#record(goal, ({ last }) => last && { by: "goal", running: last.running, steps });
  }

  /** Makes a change that is nobody's work. */
  async aside<T>(goal: Goal, change: () => T | Promise<T>, cwd?: string): Promise<T> {
    const steps = currentStep(goal.plan);
    const before = ({ last }: History): CheckpointCause | undefined =>
      last && { by: last.running ? "goal" : "user", running: last.running, steps };
    await this.#record(goal, before, { cwd });
    try {
      return await change();
    } finally {
      await this.#record(goal, ({ last }) => last && { by: "suite", running: last.running }, { cwd });
    }
  }

  onUndo(listener: UndoListener): void {
    this.undoListeners.push(listener);
  }

  /** Until the goal stopped. If it runs or makes a `claim`, until now. */
  async ownWork(goal: Goal, options: { claim?: boolean; cwd?: string; signal?: AbortSignal } = {}): Promise<OwnWork> {
    const { store, folders, now } = this.#host;
    await this.#queue;
    const history = await History.open(store.folder(goal.id), { ...folders, cwd: options.cwd ?? folders.cwd }, now);
    const { workTree, last } = history;
    const base = history.base ?? releasedBase(goal);
    if (!base) throw new Error(goal.baseline?.unknown ?? "nothing was recorded when the goal began");
    const files = last && !last.running && !options.claim ? last.files : await workTree.capture(options.signal);
    const change = await coveredChange(history.repository, base, files);
    const uncovered = [...new Map([...files.uncovered, ...change.skipped].map((each) => [each.path, each])).values()];
    return { ...change, workTree, uncovered, lost: () => lostWorkFlags(history, files) };
  }

  async #record(
    goal: Goal,
    causeIn: (history: History) => CheckpointCause | undefined,
    { cwd = this.#host.folders.cwd, onFailure }: { cwd?: string; onFailure?: () => void } = {},
  ): Promise<void> {
    // The start has said why the files are not tracked.
    if (!goal.baseline?.tree) return;
    try {
      await this.with(goal, cwd, async (history) => {
        if (history.last && this.#unrecordedResumes.has(goal.id))
          await history.record({ by: "unknown", running: true });
        this.#unrecordedResumes.delete(goal.id);
        const cause = causeIn(history);
        if (!cause) return;
        const isFirst = !history.last;
        const { uncovered } = await history.record(cause);
        if (isFirst && uncovered.length > 0)
          this.#host.warn(`The checks and undo do not cover ${describeUncovered(uncovered)}.`);
      });
    } catch (error) {
      onFailure?.();
      const text = `No checkpoint could be taken: ${errorText(error)}.`;
      if (this.#said.size < this.#said.add(text).size) this.#host.warn(text);
    }
  }
}

/** The start of a goal that has worked without checkpoints, as those of version 0.2 did. */
function releasedBase({ baseline }: Goal): Snapshot | undefined {
  return baseline?.tree ? { tree: baseline.tree, uncovered: [], ignored: [] } : undefined;
}

function currentStep(plan: Plan): number[] {
  const { now } = planProgress(plan);
  return now && now.status !== "blocked" ? [now.id] : [];
}

async function waitForLock(folder: GoalFolder): Promise<Lock & { ok: true }> {
  for (let attempt = 1; ; attempt++) {
    const lock = takeLock(folder.file(""), "checkpoints");
    if (lock.ok) return lock;
    if (attempt === LOCK_ATTEMPTS) throw new Error(`${lock.holder.label} is busy with this goal's files`);
    await sleep(LOCK_POLL_MS);
  }
}
