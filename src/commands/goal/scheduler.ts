import type { Goal, Totals } from "../../engine/goal/goal.ts";
import type { Driver } from "./driver.ts";
import { handOff, type Relay } from "./handoff.ts";

/** Keeps exactly one thing pending while the goal is live: a continuation, a handoff or the end of a wait. */
export function schedule(driver: Driver, relay: Relay): void {
  const { coordinator, closed } = driver.suite.session;
  let cancel: (() => void) | undefined;

  const plan = ({ phase, terms: { limits } }: Goal, totals: Totals): (() => void) | undefined => {
    if (phase.kind === "switching") return coordinator.offer("handoff", () => handOff(driver, relay));
    if (phase.kind === "working" || phase.kind === "handoff") {
      return coordinator.offer("continuation", () => driver.dispatch({ type: "due" }));
    }
    if (phase.kind !== "waiting") return undefined;
    const budgetLeft = limits.ms > 0 && !coordinator.held ? limits.ms - totals.ms : Infinity;
    // A timer can fire a moment early, and would then find the time budget not quite spent.
    const timer = setTimeout(
      () => driver.dispatch({ type: "wake" }),
      Math.min(phase.until - Date.now(), budgetLeft + 5),
    );
    return () => clearTimeout(timer);
  };

  driver.status.subscribe(() => {
    const status = driver.status.get();
    cancel?.();
    cancel = status && !closed.aborted ? plan(status.goal, status.totals) : undefined;
  });
}
