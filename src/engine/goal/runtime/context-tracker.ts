import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { calculateContextTokens, type ContextUsage, estimateTokens } from "@earendil-works/pi-coding-agent";
import { type ContextUse, handoffMark } from "../context.ts";

export interface ContextSource {
  /** Pi's own figure, which costs a pass over the branch. */
  usage(): ContextUsage | undefined;
  /** Unknown for a virtual model, which has the window of whichever model it routed to. */
  window(): number | undefined;
  /** What Pi's compaction keeps free, or 0 with compaction off. */
  reserve(): number;
}

/** Follows the size of the context from the responses, and asks Pi only where they do not tell. */
export class ContextTracker {
  use: ContextUse | undefined;
  readonly #source: ContextSource;
  readonly #percent: number;

  constructor(source: ContextSource, handoffPercent: number) {
    this.#source = source;
    this.#percent = handoffPercent;
  }

  measure(): void {
    const usage = this.#source.usage();
    this.use = usage && this.#sized(usage.tokens ?? undefined, usage.contextWindow);
  }

  observe(message: AgentMessage): void {
    if (message.role === "assistant") {
      if (message.stopReason === "error" || message.stopReason === "aborted") return;
      const tokens = calculateContextTokens(message.usage);
      const window = this.#source.window();
      // Some providers report no usage.
      if (tokens > 0 && window) this.use = this.#sized(tokens, window);
      else this.measure();
    } else if (this.use?.tokens !== undefined) {
      this.use = { ...this.use, tokens: this.use.tokens + estimateTokens(message) };
    }
  }

  #sized(tokens: number | undefined, window: number): ContextUse {
    return { tokens, window, mark: handoffMark(window, this.#source.reserve(), this.#percent) };
  }
}
