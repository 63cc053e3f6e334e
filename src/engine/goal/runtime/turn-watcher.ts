import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ObservedTurn } from "../machine/state.ts";
import { type Execution, type Memory, ProgressTracker } from "../progress/progress.ts";
import { SlipWatch } from "../progress/slips.ts";
import type { Totals } from "../schema.ts";
import { blindBudgetWarning } from "./blind-budget.ts";
import type { GoalHost } from "./ports.ts";

type WatcherHost = Pick<GoalHost, "cwd" | "hasTool" | "now" | "warn">;

/** What the watcher of the next session begins with. */
export interface Watched {
  memory: Memory;
  warnings: Set<string>;
}

/** Follows one goal's responses and tool calls, and says what each turn came to. */
export class TurnWatcher {
  readonly progress: ProgressTracker;
  readonly #host: WatcherHost;
  readonly #slips: SlipWatch;
  readonly #warnings: Set<string>;
  /** When the response that is awaited last brought something. */
  #heardAt: number | undefined;

  constructor(host: WatcherHost, fingerprint: () => Promise<string | undefined>, earlier?: Watched) {
    this.#host = host;
    this.progress = new ProgressTracker(host.cwd, fingerprint, earlier?.memory);
    this.#slips = new SlipWatch((name) => host.hasTool(name));
    this.#warnings = earlier?.warnings ?? new Set();
  }

  get watched(): Watched {
    return { memory: this.progress.memory, warnings: this.#warnings };
  }

  get silentMs(): number {
    return this.#heardAt === undefined ? 0 : this.#host.now() - this.#heardAt;
  }

  /** A request has gone out, or its response has brought something. */
  heard(): void {
    this.#heardAt = this.#host.now();
  }

  responseEnded(): void {
    this.#heardAt = undefined;
  }

  executed(execution: Execution): void {
    this.progress.executed(execution);
    this.#slips.executed(execution.toolName);
  }

  /** Resolves with the turn that `message` completes, if any. `limits` are given if it counts against them. */
  async observe(message: AgentMessage, limits?: Totals): Promise<ObservedTurn | undefined> {
    const warning = limits && message.role === "assistant" && blindBudgetWarning(limits, message);
    if (warning && this.#warnings.size < this.#warnings.add(warning).size) this.#host.warn(warning);
    this.#slips.observe(message);
    const turn = await this.progress.observe(message);
    return turn && { ...turn, slip: this.#slips.slip };
  }
}
