// Written for Pi 1.10.0. Its cache warmer repeats the last request until the context changes under it, and no public
// call starts it again. A Pi that does not export the warmer's rules gets no warming from here.
import * as ai from "@earendil-works/pi-ai";
import { isPhysical } from "../../base/models.ts";
import type { SystemName } from "../../base/systems.ts";
import { settingsFiles } from "../settings.ts";
import type { Suite } from "../suite.ts";
import { sideCallHost } from "./side-call-host.ts";
import { streamSide } from "./side-call.ts";

export interface CachedRequest {
  billTo: SystemName;
  messages: ai.Message[];
  promptTokens: number;
  sentAt: number;
  /** When a request last read or wrote this prefix. */
  usedAt: number;
}

const REFRESH_LIMIT_MS = 60_000;

/** Keeps a main request in the provider's cache while Pi is idle, by Pi's own rules and for as long as Pi would. */
export async function keepWarm(suite: Suite, request: CachedRequest): Promise<void> {
  const { pi, session } = suite;
  const { ctx, clock, scope } = session;
  const { model } = ctx;
  if (!("evaluateCacheWarming" in ai) || !model || !isPhysical(model)) return;
  const thinking = pi.getThinkingLevel();
  const options = { reasoning: thinking === "off" ? undefined : thinking };
  const lifeMs = ai.getPromptCacheTtlMs(model, options) ?? 0;
  const delayMs = ai.getCacheWarmingDelayMs(lifeMs);
  const pays = ai.evaluateCacheWarming(model, request.promptTokens, "idle").action === "warm";
  if (!delayMs || !pays || !ai.isCacheWarmingReplayable(model, options)) return;
  const { cacheWarming = "idle" }: { cacheWarming?: unknown } = settingsFiles(ctx).global;
  if (cacheWarming !== "idle") return;

  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const hooks = [
    pi.on("agent_start", stop),
    pi.on("model_select", stop),
    pi.on("thinking_level_select", stop),
    pi.on("session_before_compact", stop),
    pi.on("session_tree", stop),
  ];
  const { billTo, messages, sentAt } = request;
  for (let due = request.usedAt + delayMs; due <= sentAt + ai.CACHE_WARMING_MAX_IDLE_AGE_MS;) {
    await scope.wait(scope.sleep(due - clock.now(), stopping.signal));
    // After the machine has slept the entry is gone, and a refresh would write it at full price.
    if (stopping.signal.aborted || clock.now() > due + (lifeMs - delayMs) / 2) break;
    due = clock.now() + delayMs;
    const call = { billTo, model, thinking, context: { messages }, options: { maxTokens: 1 } };
    const refresh = streamSide(sideCallHost(suite), { ...call, timeoutMs: REFRESH_LIMIT_MS, signal: stopping.signal });
    // A miss means that a payload hook makes the main request differ from this one.
    if ((await scope.wait(refresh.result())).usage.cacheRead === 0) break;
  }
  for (const remove of hooks) remove();
}
