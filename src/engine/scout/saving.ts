import type { Usage } from "@earendil-works/pi-ai";
import type { Spend } from "../usage.ts";

export interface Saving {
  /** Skill text that main requests did not carry, net of the text that scout added. An estimate. */
  avoided: Spend;
  sideCalls: Spend;
}

export const NO_SAVING: Saving = { avoided: { tokens: 0, cost: 0 }, sideCalls: { tokens: 0, cost: 0 } };

/** Counts a main request that was `tokens` shorter. Where the provider's cache served it, they would have been cheap. */
export function withMainRequest(saving: Saving, tokens: number, { input, cacheRead, cacheWrite, cost }: Usage): Saving {
  if (input + cacheRead + cacheWrite === 0) return saving;
  const price = cacheRead > 0 ? cost.cacheRead / cacheRead : (cost.input + cost.cacheWrite) / (input + cacheWrite);
  return { ...saving, avoided: plus(saving.avoided, tokens, tokens * price) };
}

export function withSideCall(saving: Saving, usage: Usage): Saving {
  return { ...saving, sideCalls: plus(saving.sideCalls, usage.totalTokens, usage.cost.total) };
}

export function netSaving({ avoided, sideCalls }: Saving): Spend {
  return plus(avoided, -sideCalls.tokens, -sideCalls.cost);
}

function plus(spend: Spend, tokens: number, cost: number): Spend {
  return { tokens: spend.tokens + tokens, cost: spend.cost + cost };
}
