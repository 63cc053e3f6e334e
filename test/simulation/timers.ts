import { createHook } from "node:async_hooks";

/** Records the timers that the suite's own code sets, with the place of each. */
export function watchTimers() {
  const timers = new Map<any, string>();
  const hook = createHook({
    init(_id, type, _trigger, timer) {
      if (type !== "Timeout") return;
      const caller = new Error().stack!.split("\n").find((line, index) => index > 1 && !line.includes("node:"));
      if (caller && /\/(src|dist)\/|sabotage/.test(caller) && !caller.includes("node_modules"))
        timers.set(timer, caller.trim());
    },
  }).enable();
  return {
    live: () => [...timers].filter(([timer]) => !timer._destroyed).map(([, place]) => place),
    stop: () => {
      hook.disable();
      for (const timer of timers.keys()) clearTimeout(timer);
    },
  };
}
