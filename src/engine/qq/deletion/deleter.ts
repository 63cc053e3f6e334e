import { say } from "../../../host/screen/output.ts";
import { backdate } from "../../../host/session-edit/backdate.ts";
import { deleteEntries, type EditResult, rewind } from "../../../host/session-edit/edit-branch.ts";
import { navigateToLeaf, renewMessages } from "../../../host/session-edit/resync.ts";
import type { Suite } from "../../../host/suite.ts";
import type { MainRequest } from "../btw/context.ts";
import { exchangesFrom, holdsConversation } from "../thread/markers.ts";
import { planDeletion } from "./plan.ts";
import { resumeWarming } from "./resume-warming.ts";

/** Drops threads and failed questions, and sees to it that no run starts on Pi's old copy of the messages. */
export class Deleter {
  readonly #suite: Suite;
  readonly #main: MainRequest;
  readonly #toldObstacles = new Set<string>();
  #stale = false;
  #keepsBackdating = false;
  /** Whether a tree event is the echo of a drop, and not the user's own move. */
  navigating = false;
  /** Settles when Pi has caught up with the last drop. */
  done: Promise<void> = Promise.resolve();

  constructor(suite: Suite, main: MainRequest) {
    this.#suite = suite;
    this.#main = main;
  }

  /** Returns why it failed, in which case the thread is still on the branch. */
  drop(how: "delete" | "rewind", rootId: string): string | undefined {
    const { session } = this.#suite;
    const { ctx, coordinator, scope } = session;
    if (!ctx.isIdle()) return "Pi is busy";
    const { sessionManager } = ctx;
    const branch = sessionManager.getBranch();
    const root = branch.find(({ id }) => id === rootId);
    if (!root) return undefined;
    const plan = planDeletion(sessionManager.getEntries(), root, sessionManager.getLeafId());
    const result = how === "delete" ? deleteEntries(session, plan) : rewind(session, plan);
    if (result.kind === "failed") return result.reason;
    this.#stale = true;
    const release = coordinator.hold();
    const finish = scope.guard(async () => {
      await this.#resync();
      this.#backdateIfEmpty();
      if (how === "delete") this.#report(result, exchangesFrom(branch, rootId).length > 0);
      scope.task(() => resumeWarming(this.#suite, this.#main, branch));
    });
    this.done = this.done.then(finish).finally(release);
    return undefined;
  }

  /** For a prompt that arrives before the navigation could happen. */
  resyncNow(): void {
    if (!this.#stale) return;
    this.#stale = false;
    renewMessages(this.#suite);
  }

  async #resync(): Promise<void> {
    const { scope } = this.#suite.session;
    // Pi refuses to navigate until the input hook that asked for the drop has returned.
    await scope.wait(scope.sleep(0));
    if (!this.#stale) return;
    this.navigating = true;
    if (await navigateToLeaf(this.#suite).finally(() => (this.navigating = false))) this.#stale = false;
    this.resyncNow();
  }

  /** Pi would not have stored a session that has only had side questions. The file stays for their cost. */
  #backdateIfEmpty(): void {
    const { ctx, scope } = this.#suite.session;
    if (holdsConversation(ctx.sessionManager.getBranch(), () => ctx.sessionManager.getEntries())) return;
    backdate(ctx);
    // A change of model, say, writes to the file again.
    if (!this.#keepsBackdating) scope.onEnd(() => this.#backdateIfEmpty());
    this.#keepsBackdating = true;
  }

  /** Comes after the navigation, which clears the screen's notices. */
  #report(result: EditResult, answered: boolean): void {
    const { ctx } = this.#suite.session;
    if (result.kind === "rewound" && result.obstacle && !this.#toldObstacles.has(result.obstacle)) {
      this.#toldObstacles.add(result.obstacle);
      const where = "It is out of the context, and stays in the file as a dead branch that /tree shows.";
      say(ctx, `The side thread was rewound, not deleted: ${result.obstacle}. ${where}`, "warning");
    } else if (ctx.hasUI) {
      const again = ctx.mode === "tui" && answered ? " /btw shows the answer again." : "";
      say(ctx, `Side thread ${result.kind === "deleted" ? "deleted" : "dismissed"}.${again}`);
    }
  }
}
