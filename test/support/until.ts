import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` returns something truthy. `describe` explains a time-out. */
export async function until<T>(check: () => T | Promise<T>, describe = () => String(check), timeoutMs = 45_000) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${describe()}`);
    await sleep(10);
  }
}
