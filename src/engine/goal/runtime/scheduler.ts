import { duration } from "../../../base/text/format.ts";
import type { Event } from "../machine/state.ts";
import type { GoalHost } from "./ports.ts";

const DISK_WAIT_MS = 16 * 60_000;
const DISK_POLL_MS = 5000;

type SchedulerHost = Pick<GoalHost, "scope" | "coordinator" | "canWrite" | "now">;

/** Keeps pending what the machine asks for: a `tick` after a time, and a `due` once Pi is free and can record a run. */
export class Scheduler {
  readonly #host: SchedulerHost;
  readonly #dispatch: (event: Event) => void;
  #cancelTick: (() => void) | undefined;
  #cancelDue: (() => void) | undefined;
  #diskFailedAt: number | undefined;

  constructor(host: SchedulerHost, dispatch: (event: Event) => void) {
    this.#host = host;
    this.#dispatch = dispatch;
  }

  get waitsForDisk(): boolean {
    return this.#diskFailedAt !== undefined;
  }

  set(due: boolean, tickInMs: number | undefined): void {
    this.#cancelTick?.();
    this.#cancelTick =
      tickInMs === undefined ? undefined : this.#host.scope.after(tickInMs, () => this.#dispatch({ type: "tick" }));
    if (due === (this.#cancelDue !== undefined)) return;
    this.#cancelDue?.();
    this.#cancelDue = this.#diskFailedAt = undefined;
    if (due) this.#offerRun();
  }

  #offerRun(): void {
    this.#cancelDue = this.#host.coordinator.offer("continuation", () => this.#serve());
  }

  /** A run that Pi cannot record fails at once, so the goal waits for a disk that is away. */
  #serve(): void {
    const host = this.#host;
    const failedAt = host.canWrite() ? undefined : (this.#diskFailedAt ?? host.now());
    if (failedAt !== undefined && host.now() - failedAt < DISK_WAIT_MS) {
      this.#diskFailedAt = failedAt;
      this.#cancelDue = host.scope.after(DISK_POLL_MS, () => this.#offerRun());
      return this.#dispatch({ type: "hold-changed" });
    }
    this.#cancelDue = this.#diskFailedAt = undefined;
    const reason = `the session file could not be written for ${duration(DISK_WAIT_MS)}`;
    this.#dispatch(failedAt === undefined ? { type: "due" } : { type: "pause", cause: "error", reason });
  }
}
