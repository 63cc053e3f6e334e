import { setTimeout as sleep } from "node:timers/promises";
import { errorText } from "../../../text/plain.ts";
import { say } from "../../../host/output.ts";
import type { Suite } from "../../../host/suite.ts";
import { navigateToLeaf, renewMessages } from "../../../host/session-edit/resync.ts";
import { deleteEntries, type EditResult, rewind } from "../../../host/session-edit/edit-branch.ts";
import { planDeletion } from "./plan.ts";

/** Drops threads and failed questions, and sees to it that no run starts on Pi's old copy of the messages. */
export class Deleter {
  readonly #suite: Suite;
  readonly #toldObstacles = new Set<string>();
  #stale = false;
  /** Whether a tree event is the echo of a drop, and not the user's own move. */
  navigating = false;
  /** Settles when Pi has caught up with the last drop. */
  done: Promise<void> = Promise.resolve();

  constructor(suite: Suite) {
    this.#suite = suite;
  }

  /** Returns why it failed, in which case the thread is still on the branch. */
  drop(how: "delete" | "rewind", rootId: string): string | undefined {
    const { session } = this.#suite;
    if (!session.ctx.isIdle()) return "Pi is busy";
    const manager = session.ctx.sessionManager;
    const root = manager.getBranch().find(({ id }) => id === rootId);
    if (!root) return undefined;
    const plan = planDeletion(manager.getEntries(), root, manager.getLeafId());
    const result = (how === "delete" ? deleteEntries : rewind)(manager, plan);
    if (result.kind === "failed") return result.reason;
    this.#stale = true;
    const release = session.coordinator.hold();
    this.done = this.done
      .then(() => this.#resync())
      .then(() => (how === "delete" ? this.#report(result) : undefined))
      .catch((error: unknown) => {
        if (!session.closed.aborted) say(session.ctx, `The screen is out of date: ${errorText(error)}`, "error");
      })
      .finally(release);
    return undefined;
  }

  /** For a prompt that arrives before the navigation could happen. */
  resyncNow(): void {
    if (!this.#stale) return;
    this.#stale = false;
    renewMessages(this.#suite);
  }

  async #resync(): Promise<void> {
    const { closed } = this.#suite.session;
    // Pi refuses to navigate until the input hook that asked for the drop has returned.
    await sleep(0);
    if (closed.aborted || !this.#stale) return;
    this.navigating = true;
    if (await navigateToLeaf(this.#suite).finally(() => (this.navigating = false))) this.#stale = false;
    if (!closed.aborted) this.resyncNow();
  }

  /** Comes after the navigation, which clears the screen's notices. */
  #report(result: EditResult): void {
    const { ctx, closed } = this.#suite.session;
    if (closed.aborted) return;
    if (result.kind === "rewound" && result.obstacle && !this.#toldObstacles.has(result.obstacle)) {
      this.#toldObstacles.add(result.obstacle);
      const where = "It is out of the context, and stays in the file as a dead branch that /tree shows.";
      say(ctx, `The side thread was rewound, not deleted: ${result.obstacle}. ${where}`, "warning");
    } else if (ctx.hasUI) say(ctx, result.kind === "deleted" ? "Side thread deleted." : "Side thread dismissed.");
  }
}
