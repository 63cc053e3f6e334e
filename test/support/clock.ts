import { setImmediate as nextTurn } from "node:timers/promises";

/** A clock for the suite that runs as the real one does, and that a test can move on. */
export function createClock() {
  let ahead = 0;
  const timers = new Set<any>();
  const now = () => Date.now() + ahead;
  const arm = (timer) => {
    clearTimeout(timer.handle);
    timer.handle = setTimeout(() => timer.fire(), Math.max(0, Math.min(timer.at - now(), 2 ** 31 - 1)));
  };
  const jump = (ms: number) => {
    ahead += Math.max(0, ms);
    timers.forEach(arm);
  };
  return {
    now,
    after(ms: number, fire: () => void) {
      const cancel = () => {
        clearTimeout(timer.handle);
        timers.delete(timer);
      };
      const timer: any = { at: now() + ms, fire: () => (cancel(), fire()) };
      timers.add(timer);
      arm(timer);
      return cancel;
    },
    /** The time that each timer has left. */
    pending: () => [...timers].map(({ at }) => at - now()),
    /** Lets `ms` pass, and fires the timers on the way in their order. */
    async advance(ms: number) {
      const end = now() + ms;
      for (;;) {
        await nextTurn();
        const [first] = [...timers].sort((a, b) => a.at - b.at);
        if (!first || first.at > end) return jump(end - now());
        jump(first.at - now());
        first.fire();
      }
    },
    /** The machine sleeps: the date moves on, and timers do not. */
    suspend(ms: number) {
      for (const timer of timers) timer.at += ms;
      jump(ms);
    },
  };
}
