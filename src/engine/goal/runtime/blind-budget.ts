import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { Totals } from "../schema.ts";

/** The warning for a response that a budget cannot count, and that could therefore go on for ever. */
export function blindBudgetWarning(limits: Totals, { model, usage, stopReason }: AssistantMessage): string | undefined {
  if (stopReason === "error" || stopReason === "aborted") return undefined;
  if (usage.totalTokens === 0 && limits.tokens + limits.cost > 0) {
    return `${model} reports no usage, so --max-tokens and --max-cost do not count its responses. Use --max-turns or --max-time.`;
  }
  const unpriced = limits.cost > 0 && usage.cost.total === 0;
  return unpriced ? `${model} has no price, so --max-cost does not count its responses. Use --max-tokens.` : undefined;
}
