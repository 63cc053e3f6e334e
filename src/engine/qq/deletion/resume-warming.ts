import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { keepWarm } from "../../../host/provider/keep-warm.ts";
import type { Suite } from "../../../host/suite.ts";
import { asPiSends, type MainRequest } from "../btw/context.ts";
import { responseOf } from "../thread/markers.ts";

/** A drop stops Pi's cache warmer, so this goes on in its place. `dropped` is the branch as it was before. */
export async function resumeWarming(suite: Suite, main: MainRequest, dropped: readonly SessionEntry[]): Promise<void> {
  const { ctx } = suite.session;
  const branch = ctx.sessionManager.getBranch();
  const { sent } = main;
  const sentFrom = branch.findLastIndex(({ id }) => id === sent?.leafId);
  const since = branch.slice(sentFrom + 1);
  const [response, ...later] = since.flatMap((entry) => responseOf(entry) ?? []);
  // After a compaction, or a thread that was merged, the next request begins with something else.
  const isLatest = sentFrom >= 0 && later.length === 0 && !since.some(({ type }) => type === "compaction");
  if (!ctx.hasUI || !ctx.isIdle() || !sent || !response || !isLatest) return;
  const { usage } = response;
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
