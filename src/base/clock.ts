/** All the time that the suite knows. Tests inject a clock that they can advance. */
export interface Clock {
  /** Milliseconds since 1970. It jumps when the machine wakes from sleep. */
  now(): number;
  /** Calls `fire` once, after at most 24 days. Returns the function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, fire) {
    const timer = setTimeout(fire, Math.max(0, Math.min(ms, LONGEST_TIMER_MS)));
    return () => clearTimeout(timer);
  },
};
