import { isLive } from "../../engine/goal/goal.ts";
import type { GoalStatus } from "../../engine/goal/status.ts";
import type { Driver } from "./driver.ts";
import { handOff, type Relay } from "./handoff.ts";

type Cancel = () => void;

/** How long a step may outlast the time budget. A command that hangs would otherwise never let it be checked. */
const OVERTIME_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Keeps one thing pending while the goal is live: a continuation, a handoff or the end of a wait. */
export function schedule(driver: Driver, relay: Relay): void {
  const { coordinator, closed } = driver.suite.session;
  let pending: (Cancel | undefined)[] = [];

  const after = (ms: number, type: "wake" | "overdue"): Cancel => {
    const timer = setTimeout(() => driver.dispatch({ type }), Math.max(1, Math.min(ms, LONGEST_TIMER_MS)));
    return () => clearTimeout(timer);
  };
  const next = ({ goal: { phase } }: GoalStatus, timeLeft: number): Cancel | undefined => {
    // The end of the run renews the status.
    if (driver.state.run?.role === "serving") return undefined;
    // A timer can fire a moment early, and would then find the time budget not quite spent.
    if (phase.kind === "waiting") return after(Math.min(phase.until - Date.now(), timeLeft + 5), "wake");
    if (phase.kind !== "switching") return coordinator.offer("continuation", () => driver.dispatch({ type: "due" }));
    return driver.dialog === "question" ? undefined : coordinator.offer("handoff", () => handOff(driver, relay));
  };

  driver.status.subscribe(() => {
    for (const cancel of pending) cancel?.();
    pending = [];
    const status = driver.status.get();
    if (!status || !isLive(status.goal) || closed.aborted) return;
    const limit = coordinator.held ? 0 : status.goal.options.limits.ms;
    const timeLeft = limit > 0 ? limit - status.totals.ms : Infinity;
    pending = [next(status, timeLeft), limit > 0 ? after(timeLeft + OVERTIME_MS, "overdue") : undefined];
  });
}
