import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";
import { isPhysical } from "../../base/models.ts";
import type { Suite } from "../suite.ts";

/**
 * The model and thinking level that have the main conversation in their cache. Under a virtual model those are the
 * ones that gave the last response; before any response, the virtual model routes the call itself.
 */
export function dispatched({
  pi,
  session,
}: Pick<Suite, "pi" | "session">): { model: Model<Api>; thinking: ModelThinkingLevel } | undefined {
  const { model, modelRegistry, sessionManager } = session.ctx;
  const selected = model && { model, thinking: pi.getThinkingLevel() };
  if (!selected || isPhysical(selected.model)) return selected;
  for (const entry of sessionManager.getBranch().toReversed()) {
    if (entry.type !== "message" || entry.message.role !== "assistant" || entry.message.stopReason === "error")
      continue;
    const last = modelRegistry.find(entry.message.provider, entry.message.model);
    return last ? { model: last, thinking: entry.message.thinkingLevel ?? selected.thinking } : selected;
  }
  return selected;
}
