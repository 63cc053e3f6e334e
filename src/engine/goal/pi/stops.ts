// Tells the user that a goal has stopped: on the screen, through the terminal, and through their own command.
import { isLive, standingPhase } from "../goal.ts";
import type { GoalRuntime } from "../runtime/runtime.ts";
import { type Outcome, outcomeOf } from "../report/outcome.ts";
import { acceptCommand, completionNotice, headlessEnding } from "../report/report.ts";
import { describeState, exitCode, type GoalStatus } from "../report/status.ts";
import { notifyTerminal } from "../../../host/screen/notification.ts";
import { say } from "../../../host/screen/output.ts";
import { openShell } from "../../../host/tools/shell-command.ts";
import { unclaimedWarnings } from "./checkpoints.ts";
import type { Connection } from "./connection.ts";

const ON_STOP_SECONDS = 30;

export function announceStops({ suite, runtime, succession }: Connection): void {
  const { pi, session } = suite;
  const { ctx, scope } = session;
  const { notify, onStop } = runtime.host.settings;
  const { hasUI } = ctx;
  let pending: Promise<unknown> = Promise.resolve();
  /** A closed session's screen is about to go, but standard error stays. */
  const tell = (text: string, level?: "warning"): void =>
    hasUI ? scope.task(() => say(ctx, text, level)) : say(ctx, text);

  async function followUp(status: GoalStatus, printsEnding: boolean): Promise<void> {
    const shell = openShell(suite);
    const changes = await runtime.host.proof.changes(status.goal);
    runtime.storage.record.amend(status.goal, { changes });
    if (printsEnding) tell(headlessEnding(status, changes));
    const failure = onStop && (await runOnStop(shell, onStop, outcomeOf(status, changes)));
    if (failure) tell(failure, "warning");
    for (const warning of await unclaimedWarnings(runtime.host, status)) tell(`Flagged: ${warning}`, "warning");
  }

  onStopped(runtime, (status) => {
    const { goal, warnings } = status;
    const { phase } = goal;
    const state = `Goal ${describeState(status)}`;
    // No command waits for a goal that the model created, so its exit code and its ending are given here.
    if (!hasUI && phase.kind !== "moved") process.exitCode = exitCode(goal);
    const printsEnding = !hasUI && !succession.awaited;
    if (phase.kind !== "paused" && phase.kind !== "complete") return tell(state);

    // In the TUI the widget has the way to go on.
    const hint = ctx.mode === "tui" ? "" : `\nTo go on: /goal ${status.resumeArguments}`;
    const accept = hasUI && status.actions.includes("accept") ? `\nTo accept it: ${acceptCommand(goal)}` : "";
    if (phase.kind === "paused" && !printsEnding) tell(state + hint + accept, "warning");
    if (phase.kind === "complete" && hasUI) tell(completionNotice(status), warnings.length > 0 ? "warning" : undefined);
    // Whoever pressed Escape, or closed the session, is at the keyboard.
    const present = phase.kind === "paused" && (phase.cause === "user" || phase.cause === "interrupted");
    if (notify && !present)
      notifyTerminal(ctx, `${state}${warnings.length > 0 ? ", with warnings" : ""} · ${goal.objective}`);
    pending = Promise.allSettled([pending, followUp(status, printsEnding)]);
  });
  // Pi exits straight after this event.
  pi.on("session_shutdown", async ({ reason }) => {
    if (reason === "quit") await pending;
  });
}

/** Resolves with what went wrong, if anything did. */
export async function runOnStop(
  shell: ReturnType<typeof openShell>,
  command: string,
  outcome: Outcome,
): Promise<string | undefined> {
  let last = "";
  const input = `${JSON.stringify(outcome)}\n`;
  const failure = await shell(command, { seconds: ON_STOP_SECONDS, input, onLine: (line) => (last = line || last) });
  return failure && `The goal.onStop command ${failure}. ${last}`.trim();
}

/** Hears once of each stop, wait and move to a later session. */
function onStopped(runtime: GoalRuntime, listener: (status: GoalStatus) => void): void {
  let announced = runtime.goal?.phase;
  runtime.onEvent((event) => {
    const { goal, run, beforeAbort } = runtime.state;
    const status = runtime.status.get();
    const phase = goal && standingPhase(goal);
    if (!status || !phase || announced === phase) return;
    // An abort may yet turn out to be /compact, and the model's summary still adds to a completed goal's totals.
    if (beforeAbort || (run && phase.kind === "complete" && event.type !== "closing")) return;
    announced = phase;
    if (!isLive(goal) || phase.kind === "waiting") listener(status);
  });
}
