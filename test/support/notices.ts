import type { PiSession } from "./pi-session.ts";
import { until } from "./until.ts";

const STOP = /^Goal (complete|paused|interrupted)/;
/** A test may have resumed the goal a moment ago, or expect a second stop straight after the first. */
const GRACE_MS = 1000;

/**
 * Waits for a notice with the `wanted` text, among those from `from` on. Fails early if they announce a stop of the goal
 * instead, and the goal stays stopped.
 */
export function untilNotice(pi: PiSession, wanted: string | RegExp, from = 0) {
  const matches = (text: string) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));
  let lastUnstopped = performance.now();
  return until(
    () => {
      const notices = pi.notices.slice(from);
      const found = notices.find(matches);
      const stop = STOP.exec(pi.widgets.get("sidekicks:goal")?.[0] ?? "")?.[0];
      const other = stop && notices.findLast((notice) => notice.startsWith(stop));
      if (found || !other || !pi.session.isIdle) lastUnstopped = performance.now();
      if (performance.now() - lastUnstopped > GRACE_MS) throw new Error(`Waited for "${wanted}", but got: ${other}`);
      return found;
    },
    () => `"${wanted}" among ${JSON.stringify(pi.notices)}`,
    80_000,
  );
}
