import type { Answer } from "./side-model.ts";

/** How the side model has fared. One that keeps failing would otherwise delay every turn. */
export type Breaker = { kind: "sound" } | { kind: "failed-once" } | { kind: "resting"; until: number };

const REST_MS = 60_000;

export function afterAnswer(state: Breaker, answer: Answer["kind"], now: number): Breaker {
  if (answer === "cancelled") return state;
  if (answer === "answered") return { kind: "sound" };
  return state.kind === "sound" ? { kind: "failed-once" } : { kind: "resting", until: now + REST_MS };
}

/** For how many more milliseconds the side model is skipped. */
export function restLeft(state: Breaker, now: number): number {
  return state.kind === "resting" ? Math.max(0, state.until - now) : 0;
}
