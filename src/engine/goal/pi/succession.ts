import type { Note } from "../../../host/coordinator.ts";
import type { Arrival } from "../../../host/handoff/transfer.ts";
import { isLive } from "../goal.ts";
import { STOP } from "../machine/machine.ts";
import type { Streaks } from "../machine/state.ts";
import { unreadNotes } from "../prompts/handoff-notes.ts";
import type { GoalRuntime } from "../runtime/runtime.ts";
import type { Watched } from "../runtime/turn-watcher.ts";

/** What the next session needs besides its first entry. */
export interface HandoffPayload<Home> {
  from: Succession<Home>;
  streaks: Streaks;
  watched: Watched;
  unread: Note[];
}

/** Takes the goal from one session to the next, and follows it there for a command that waits for its end. */
export class Succession<Home> {
  readonly #runtime: GoalRuntime;
  readonly #home: () => Home;
  #left = false;
  #awaited = false;
  #next: Succession<Home> | undefined;

  /** `home` gives what stands for this session. */
  constructor(runtime: GoalRuntime, home: () => Home) {
    this.#home = home;
    this.#runtime = runtime;
  }

  /** Whether the session is being replaced for this goal's sake. */
  get handsOff(): boolean {
    return this.#left && this.#runtime.host.isBetweenSessions();
  }

  /** Whether a command keeps Pi open until the goal stops. */
  get awaited(): boolean {
    return this.#awaited;
  }

  /** What goes along to the next session, if this handoff is the goal's. */
  leave(): HandoffPayload<Home> | undefined {
    const { goal, state, turns, host } = this.#runtime;
    this.#left = goal?.phase.kind === "switching";
    if (!this.#left) return undefined;
    return {
      from: this,
      streaks: state.streaks,
      watched: turns.watched,
      unread: unreadNotes(host.transcript.getBranch()),
    };
  }

  arrive({ from, streaks, watched, unread }: HandoffPayload<Home>, arrival: Arrival): void {
    const runtime = this.#runtime;
    from.#next = this;
    this.#awaited = from.#awaited;
    runtime.reorient(watched);
    for (const message of unread) runtime.host.coordinator.deliver(message);
    runtime.dispatch({ type: "arrived", streaks });
    // The line that said so went with the last session's screen.
    const change = runtime.goal?.fallback && runtime.goal.modelChanges?.at(-1);
    if (change) runtime.messenger.sayModelChange(change);
    if (arrival.stopped) runtime.dispatch(STOP);
    if (!arrival.sameModel)
      runtime.dispatch({ type: "pause", cause: "error", reason: "its model is no longer available" });
  }

  /** Waits until the goal has stopped and Pi is at rest. Resolves with the session that has it then, if Pi stays open. */
  async ending(): Promise<Home | undefined> {
    const runtime = this.#runtime;
    const { coordinator, scope } = runtime.host;
    this.#awaited = true;
    while (isLive(runtime.goal) || runtime.state.beforeAbort) await runtime.nextEvent();
    if (runtime.goal?.phase.kind !== "moved") return scope.wait(coordinator.atRest().then(this.#home));
    await runtime.work.result;
    return this.#next?.ending();
  }
}
