import { usageOf } from "../../../base/usage.ts";
import { recordSpend } from "../../../host/session/spend.ts";
import { fullness } from "../context.ts";
import { isLive } from "../goal.ts";
import { STOP } from "../machine/machine.ts";
import { COMPACTION_MS } from "../machine/schedule.ts";
import { isSpending, mustStop } from "../machine/state.ts";
import type { Connection } from "./connection.ts";

/** Cancels a compaction that would gain nothing, bounds one that stalls, and tells the goal of each. */
export function followCompactions(connection: Connection): void {
  const { suite, runtime, succession } = connection;
  const { pi, session } = suite;
  const { ctx, coordinator, scope } = session;
  /** Whether the run's latest response ended it. */
  let finished = false;
  let cancelDeadline: (() => void) | undefined;
  /** Pi also compacts on its way into a run. That run still starts, aborted, and must not pass for the user's stop. */
  let stalledBeforeRun = false;
  pi.on("agent_start", () => {
    if (stalledBeforeRun) runtime.dispatch({ type: "compaction-stalled" });
    stalledBeforeRun = false;
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") finished = message.stopReason !== "toolUse";
  });
  coordinator.onSettled(() => void (finished = false));

  pi.on("session_before_compact", ({ reason, signal }) => {
    if (coordinator.held || runtime.state.run?.role === "apart") return undefined;
    if (reason === "manual") runtime.dispatch({ type: "manual-compaction" });
    else if (isWasted(connection)) return { cancel: true };
    // In the TUI, Escape cancels only the compaction, and the goal would go on as if no key had been pressed.
    const stop = scope.guard(() => (runtime.state.run?.role === "serving" ? ctx.abort() : runtime.dispatch(STOP)));
    signal.addEventListener("abort", stop);
    cancelDeadline?.();
    cancelDeadline = scope.after(COMPACTION_MS, () => {
      if (!isLive(runtime.goal) && runtime.state.run?.role !== "serving" && !succession.awaited) return;
      signal.removeEventListener("abort", stop);
      stalledBeforeRun = reason !== "manual" && !runtime.state.run;
      if (stalledBeforeRun) ctx.abort();
      else runtime.dispatch({ type: "compaction-stalled" });
    });
    return undefined;
  });
  pi.on("session_compact_failed", ({ reason, aborted }) => {
    cancelDeadline?.();
    if (reason === "manual" && !aborted) runtime.dispatch({ type: "manual-compaction" });
  });
  pi.on("session_compact", ({ reason, willRetry, compactionEntry }) => {
    const usage = usageOf(compactionEntry);
    if (usage && isSpending(runtime.state)) recordSpend(session, "goal", usage);
    cancelDeadline?.();
    runtime.context.measure();
    const requestFollows = reason !== "manual" && !coordinator.current?.holdsGoal && (willRetry || !finished);
    runtime.dispatch({ type: "compacted", requestFollows });
  });
}

/** Whether an automatic compaction would be paid for with nothing gained: the run ends, or the session does. */
function isWasted({ runtime: { state, context }, suite }: Connection): boolean {
  if (state.run?.role === "serving" && (state.run.halted || suite.session.ctx.signal?.aborted)) return true;
  if (mustStop(state)) return state.run?.grace === 0;
  return state.goal?.phase.kind === "handoff" && fullness(context.use) !== "cramped";
}
