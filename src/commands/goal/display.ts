import { type Goal, isLive } from "../../engine/goal/goal.ts";
import { describeSpend, describeState, exitCode, type GoalStatus } from "../../engine/goal/status.ts";
import { showWidget } from "../../ui/bridge/show.ts";
import { say } from "../suite.ts";
import type { Driver } from "./driver.ts";

/** Keeps the widget up while there is a goal to watch, and announces each stop once. */
export function showStatus(driver: Driver): void {
  const { session } = driver.suite;
  let hide: (() => void) | undefined;
  let announced = driver.goal?.phase;
  /** A completed goal stays on screen until the user goes on to something else. */
  let dismissed = driver.goal?.phase.kind === "complete";

  const update = (): void => {
    const status = driver.status.get();
    const { run, beforeAbort } = driver.state;
    const complete = status?.goal.phase.kind === "complete";
    dismissed =
      complete && (dismissed || (announced === status.goal.phase && run !== undefined && run.role !== "serving"));
    if (status && !dismissed) hide ??= showWidget(session, "GoalWidget", { store: driver.status });
    else {
      hide?.();
      hide = undefined;
    }

    if (!status || beforeAbort || (complete && run) || announced === status.goal.phase) return;
    announced = status.goal.phase;
    announce(driver, status);
  };
  driver.status.subscribe(update);
  update();
}

function announce(driver: Driver, status: GoalStatus): void {
  const { ctx, closed } = driver.suite.session;
  const { goal } = status;
  // Where Pi has no UI, this covers a goal that the model created, for which no command waits.
  if (!ctx.hasUI && goal.phase.kind !== "moved") process.exitCode = exitCode(goal);
  if (isLive(goal) && goal.phase.kind !== "waiting") return;
  // A screen is about to be replaced, and a headless Pi reports success on standard output.
  if (ctx.hasUI ? closed.aborted : goal.phase.kind === "complete") return;
  const state = `Goal ${describeState(status)}`;
  if (goal.phase.kind === "paused") say(ctx, `${state}\n${howToResume(goal)}`, "warning");
  else say(ctx, goal.phase.kind === "complete" ? `${state}. Used: ${describeSpend(status)}` : state);
}

function howToResume({ phase }: Goal): string {
  const spent = phase.kind === "paused" && phase.cause === "budget";
  return spent ? "To go on, give that flag a higher value after /goal resume." : "To go on: /goal resume";
}
