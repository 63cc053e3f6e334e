import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { keepWarm } from "../../../host/provider/keep-warm.ts";
import type { Suite } from "../../../host/suite.ts";
import { asPiSends, type MainRequest } from "../btw/context.ts";
import { responseOf } from "../markers.ts";

/** A drop stops Pi's cache warmer, so this goes on in its place. `dropped` is the branch as it was before. */
export async function resumeWarming(suite: Suite, main: MainRequest, dropped: readonly SessionEntry[]): Promise<void> {
  const { ctx } = suite.session;
  const branch = ctx.sessionManager.getBranch();
  const last = branch.findLast(responseOf);
  const usage = last && responseOf(last)?.usage;
  const { sent } = main;
  if (!ctx.hasUI || !ctx.isIdle() || !sent || last?.parentId !== sent.leafId || !usage) return;
  await keepWarm(suite, {
    billTo: "qq",
    messages: asPiSends(sent.messages, main.promptOptions),
    promptTokens: usage.input + usage.cacheRead + usage.cacheWrite,
    sentAt: sent.at,
    usedAt: dropped.map(cacheUse).findLast(Boolean) ?? sent.at,
  });
}

/** When the request behind an entry used the cache: a response, or one of Pi's own refreshes. */
function cacheUse(entry: SessionEntry): number | undefined {
  if (entry.type === "usage" && entry.kind === "cache_warm") return Date.parse(entry.timestamp);
  const response = responseOf(entry);
  return response?.stopReason === "error" ? undefined : response?.timestamp;
}
