// Tells the user that a goal has stopped: on the screen, through the terminal, and through their own command.
import { outcomeOf } from "../../engine/goal/outcome.ts";
import { completionNotice } from "../../engine/goal/report.ts";
import { describeState, exitCode, type GoalStatus } from "../../engine/goal/status.ts";
import { notifyTerminal } from "../../host/notification.ts";
import { say } from "../../host/output.ts";
import { openShell } from "../../host/shell-command.ts";
import type { Driver } from "./driver.ts";

const ON_STOP_SECONDS = 30;

export function announceStops(driver: Driver): void {
  const { pi, session } = driver.suite;
  let running: Promise<unknown> = Promise.resolve();
  driver.onStop((status) => {
    const { phase, objective } = status.goal;
    announce(driver, status);
    if (phase.kind !== "paused" && phase.kind !== "complete") return;
    // Whoever pressed Escape, or closed the session, is at the keyboard.
    const present = phase.kind === "paused" && (phase.cause === "user" || phase.cause === "interrupted");
    const flagged = status.warnings.length > 0 ? ", with warnings" : "";
    if (driver.settings.notify && !present)
      notifyTerminal(session.ctx, `Goal ${describeState(status)}${flagged} · ${objective}`);
    if (driver.settings.onStop) running = Promise.all([running, runOnStop(driver, driver.settings.onStop, status)]);
  });
  // Pi exits straight after this event.
  if (driver.settings.onStop)
    pi.on("session_shutdown", async ({ reason }) => void (reason === "quit" && (await running)));
}

function announce(driver: Driver, status: GoalStatus): void {
  const { ctx, closed } = driver.suite.session;
  const { goal } = status;
  const { phase } = goal;
  // No command waits for a goal that the model created, and its exit code has to be right too.
  if (!ctx.hasUI && phase.kind !== "moved") process.exitCode = exitCode(goal);
  // A closed session's screen is about to go, and a headless Pi reports success on standard output.
  if (ctx.hasUI ? closed.aborted : phase.kind === "complete") return;
  if (phase.kind === "complete")
    return say(ctx, completionNotice(status), status.warnings.length > 0 ? "warning" : "info");
  const state = `Goal ${describeState(status)}`;
  if (phase.kind !== "paused") return say(ctx, state);
  // In the TUI the widget has the way to go on.
  say(ctx, ctx.mode === "tui" ? state : `${state}\nTo go on: /goal ${status.resumeArguments}`, "warning");
}

async function runOnStop(driver: Driver, command: string, status: GoalStatus): Promise<void> {
  const { ctx, closed } = driver.suite.session;
  const { hasUI } = ctx;
  const shell = openShell(driver.suite);
  const input = `${JSON.stringify(outcomeOf(status, await driver.proof.changes(status.goal)))}\n`;
  let last = "";
  const failure = await shell(command, { seconds: ON_STOP_SECONDS, input, onLine: (line) => (last = line || last) });
  if (failure && !(hasUI && closed.aborted)) say(ctx, `The goal.onStop command ${failure}. ${last}`.trim(), "warning");
}
