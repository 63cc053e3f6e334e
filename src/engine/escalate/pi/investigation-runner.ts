import { say } from "../../../host/screen/output.ts";
import type { Suite } from "../../../host/suite.ts";
import { type Consulting, consult, type Result } from "../investigation/consult.ts";
import type { History } from "../report/history.ts";
import type { Progress } from "../investigation/investigate.ts";
import { showProgress } from "../investigation/progress.ts";
import { describeOracle } from "../settings.ts";

export const ALREADY_INVESTIGATING = "The oracle is already investigating. Wait for it, or run /oracle cancel.";

/** Runs the investigations that the user is watching, for one command at a time. */
export class InvestigationRunner {
  readonly #suite: Suite;
  readonly #history: History;
  #running: AbortController | undefined;

  constructor(suite: Suite, history: History) {
    this.#suite = suite;
    this.#history = history;
  }

  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  /** Is busy until `work` ends. Its signal aborts at `cancel`, and with the session. */
  occupy<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { handoff, scope } = this.#suite.session;
    this.#running = new AbortController();
    const signal = AbortSignal.any([this.#running.signal, scope.signal]);
    return handoff.delay("the oracle", () => work(signal).finally(() => (this.#running = undefined)));
  }

  /** Returns whether there was anything to cancel. */
  cancel(): boolean {
    this.#running?.abort();
    return this.isBusy;
  }

  /** Runs the jobs side by side, and hands on each result as it comes. */
  async consultAll<T>(jobs: readonly [Consulting, ...Consulting[]], onResult: (result: Result) => T): Promise<T[]> {
    const { session } = this.#suite;
    const { ctx, scope } = session;
    const display = showProgress(session, jobs[0].policy);
    // The TUI has the progress row. pi-escalate promises the notice there too, for the main model's call.
    if (ctx.mode === "rpc" || (ctx.hasUI && jobs[0].billTo === "caller")) {
      say(ctx, `Oracle: investigating with ${jobs.map(({ oracle }) => describeOracle(oracle)).join(", ")}`);
    }
    const run = async (job: Consulting, index: number): Promise<T> => {
      const onProgress = (progress: Progress): void => {
        job.onProgress?.(progress);
        display.update(index, progress);
      };
      const result = await scope.wait(consult(this.#suite, { ...job, onProgress }));
      display.update(index);
      this.#history.add(result.consultation);
      return onResult(result);
    };
    return Promise.all(jobs.map(run)).finally(display.close);
  }
}
