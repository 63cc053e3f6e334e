/** How a model has fared. One that keeps failing would otherwise delay every turn. */
export type Breaker = { kind: "sound" } | { kind: "failed-once" } | { kind: "resting"; until: number };

/** `until` is set on a failure that says how long it will last. */
type CallResult = { kind: "answered" | "cancelled" } | { kind: "failed"; until?: number };

const REST_MS = 60_000;

export function afterCall(state: Breaker, call: CallResult, now: number): Breaker {
  if (call.kind !== "failed") return call.kind === "answered" ? { kind: "sound" } : state;
  if (call.until !== undefined) return { kind: "resting", until: call.until };
  return state.kind === "sound" ? { kind: "failed-once" } : { kind: "resting", until: now + REST_MS };
}

/** For how many more milliseconds the model is skipped. */
export function restLeft(state: Breaker, now: number): number {
  return state.kind === "resting" ? Math.max(0, state.until - now) : 0;
}
