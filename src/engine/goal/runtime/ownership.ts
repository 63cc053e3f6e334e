import type { Holder } from "../../../base/lock.ts";
import type { GoalStore } from "../storage/goal-store.ts";

interface Held {
  goalId: string;
  release(): void;
}

/** Sees to it that one Pi at a time runs a goal. */
export class Ownership {
  readonly #store: GoalStore;
  #held: Held | undefined;

  constructor(store: GoalStore) {
    this.#store = store;
  }

  /** Owns this goal and no other. Returns the Pi that owns it already. A disk that fails blocks nothing. */
  keep(goalId: string | undefined): Holder | undefined {
    if (goalId === this.#held?.goalId) return undefined;
    let taken: Held | undefined;
    try {
      const lock = goalId === undefined ? undefined : this.#store.folder(goalId).own();
      if (lock && !lock.ok) return lock.holder;
      taken = lock && goalId ? { goalId, release: () => lock.release() } : undefined;
    } catch {
      // The next event tries again.
    }
    this.#held?.release();
    this.#held = taken;
    return undefined;
  }

  otherOwner(goalId: string): Holder | undefined {
    return goalId === this.#held?.goalId ? undefined : this.#store.folder(goalId).owner();
  }
}
