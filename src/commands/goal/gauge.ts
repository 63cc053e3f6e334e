import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { calculateContextTokens, estimateTokens, SettingsManager } from "@earendil-works/pi-coding-agent";
import { type ContextUse, handoffMark } from "../../engine/goal/context.ts";
import { isPhysical } from "../../engine/models.ts";
import type { Suite } from "../../host/suite.ts";

const HISTORY_LENGTH = 120;

/** Follows the size of the context. Pi's own figure costs a pass over the branch, so responses supply it instead. */
export class ContextGauge {
  use: ContextUse | undefined;
  /** The share in use at each recent response. */
  history: readonly number[] = [];
  readonly #suite: Suite;
  readonly #percent: number;

  constructor(suite: Suite, handoffPercent: number) {
    this.#suite = suite;
    this.#percent = handoffPercent;
  }

  /** Asks Pi. */
  measure(): void {
    const usage = this.#suite.session.ctx.getContextUsage();
    this.use = usage && this.#sized(usage.tokens ?? undefined, usage.contextWindow);
  }

  observe(message: AgentMessage): void {
    if (message.role === "assistant") {
      if (message.stopReason === "error" || message.stopReason === "aborted") return;
      const { model } = this.#suite.session.ctx;
      const tokens = calculateContextTokens(message.usage);
      // Some providers report no usage, and a virtual model has the window of whichever model it routed to.
      if (tokens > 0 && model && isPhysical(model) && model.contextWindow > 0) {
        this.use = this.#sized(tokens, model.contextWindow);
      } else this.measure();
      this.remember([this.use?.tokens ?? 0]);
    } else if (this.use?.tokens !== undefined) {
      this.use = { ...this.use, tokens: this.use.tokens + estimateTokens(message) };
    }
  }

  remember(sizes: readonly number[]): void {
    const window = this.use?.window;
    if (window) this.history = [...this.history, ...sizes.map((tokens) => tokens / window)].slice(-HISTORY_LENGTH);
  }

  #sized(tokens: number | undefined, window: number): ContextUse {
    const { pi, session } = this.#suite;
    const settings = SettingsManager.inMemory({ compaction: pi.getSettings().compaction });
    const { enabled, reserveTokens } = settings.getCompactionSettings(session.ctx.model);
    return { tokens, window, mark: handoffMark(window, enabled ? reserveTokens : 0, this.#percent) };
  }
}
