import type { Clock } from "../../base/clock.ts";

/**
 * The life of one Pi session. Pi's objects throw once the session has ended, and an exception from a timer or a key
 * listener ends Pi. Work that runs in the scope needs no check of its own: it stops with the session, and its errors
 * become one line on the screen.
 */
export class Scope {
  readonly #ending = new AbortController();
  readonly #cleanUps = new Set<() => void>();
  readonly #clock: Clock;
  readonly #report: (error: unknown) => void;

  constructor(clock: Clock, report: (error: unknown) => void) {
    this.#clock = clock;
    this.#report = report;
  }

  /** Aborts when the session ends. For work that takes a signal. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** Wraps a callback, so that it never throws or rejects, and does nothing after the session's end. */
  guard<Args extends unknown[], Result>(callback: (...args: Args) => Result): (...args: Args) => Result | undefined {
    return (...args) => {
      if (this.signal.aborted) return undefined;
      try {
        const result = callback(...args);
        return result instanceof Promise ? (result.catch(this.#failed) as Result) : result;
      } catch (error) {
        return this.#failed(error);
      }
    };
  }

  /** Starts work that nobody awaits. */
  task(work: () => unknown): void {
    this.guard(work)();
  }

  /** Awaits `work`, and throws if the session ended meanwhile, which silently ends the task, hook or command. */
  async wait<T>(work: Promise<T>): Promise<T> {
    const result = await work;
    this.signal.throwIfAborted();
    return result;
  }

  /** Runs `cleanUp` when the session ends, while Pi's objects still work. Returns the function that drops it. */
  onEnd(cleanUp: () => void): () => void {
    const entry = (): void => cleanUp();
    this.#cleanUps.add(entry);
    return () => void this.#cleanUps.delete(entry);
  }

  /** A timer that ends with the session. Returns the function that cancels it. */
  after(ms: number, fire: () => unknown): () => void {
    if (this.signal.aborted) return () => {};
    const stopTimer = this.#clock.after(ms, () => {
      forget();
      this.task(fire);
    });
    const forget = this.onEnd(stopTimer);
    return () => {
      stopTimer();
      forget();
    };
  }

  every(ms: number, fire: () => unknown): () => void {
    const next = (): (() => void) =>
      this.after(ms, () => {
        cancel = next();
        return fire();
      });
    let cancel = next();
    return () => cancel();
  }

  /** Resolves after `ms`, or as soon as `signal` aborts or the session ends. */
  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    const stop = AbortSignal.any(signal ? [this.signal, signal] : [this.signal]);
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        stop.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = this.after(ms, wake);
      if (stop.aborted) wake();
      else stop.addEventListener("abort", wake);
    });
  }

  end(): void {
    this.#ending.abort();
    for (const cleanUp of this.#cleanUps) {
      try {
        cleanUp();
      } catch (error) {
        this.#report(error);
      }
    }
    this.#cleanUps.clear();
  }

  readonly #failed = (error: unknown): undefined => {
    if (!this.signal.aborted) this.#report(error);
  };
}
