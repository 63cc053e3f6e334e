import { isContextOverflow, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type { RunEnd } from "../../engine/coordinator.ts";
import { fullness } from "../../engine/goal/context.ts";
import { asReason, isLive } from "../../engine/goal/goal.ts";
import { STOP } from "../../engine/goal/machine.ts";
import { guardsProof, mustStop } from "../../engine/goal/state.ts";
import { onStop } from "../../host/keys.ts";
import { blindBudgetWarning } from "./display.ts";
import { type Driver, TREE_MOVE } from "./driver.ts";

const READING_TOOLS = new Set(["read", "grep", "find", "ls", "get_goal"]);

/** Turns what happens in Pi into the goal's events. Pi has none of these hooks until the goal is first used. */
export function followPi(driver: Driver): void {
  const { pi, session } = driver.suite;
  const { ctx, coordinator } = session;
  /** Whether the run's latest response called tools. Undefined before the first one. */
  let looping: boolean | undefined;

  const runBegan = (): void => driver.dispatch({ type: "run-began", owner: coordinator.owner ?? "user" });
  if (coordinator.owner) runBegan();
  pi.on("agent_start", runBegan);
  // The last hook before a request. Unlike turn_end, it does not make Pi copy the branch.
  pi.on("turn_start", () => driver.dispatch({ type: "request", userWaiting: ctx.hasPendingMessages() }));

  const warnIfBlind = blindBudgetWarning(driver);
  pi.on("message_end", ({ message }) => {
    warnIfBlind(message);
    const { goal, run } = driver.state;
    if (!run || run.role === "apart") return;
    const ownOpening = run.owner === "goal" && looping === undefined;
    if (message.role === "user" && !ownOpening) driver.dispatch({ type: "user-spoke" });
    if (!goal) return;
    driver.gauge.observe(message);
    if (message.role === "assistant") looping = message.stopReason === "toolUse";
    const step = driver.tracker.observe(message);
    if (step) driver.dispatch({ type: "step", step });
  });
  pi.on("tool_call", ({ toolName }) => {
    if (!guardsProof(driver.state) || READING_TOOLS.has(toolName)) return undefined;
    return { block: true, reason: "The goal has passed its checks, so nothing may change now. Sum up for the user." };
  });
  // The response that asked for the tool is in the session by now, and a tool can run for a long time.
  pi.on("tool_execution_start", () => driver.publish());

  coordinator.onSettled((end) => {
    looping = undefined;
    const error = asReason(end.error ?? "the request failed");
    driver.dispatch({ type: "settled", outcome: end.outcome, error, fault: faultOf(end) });
    // A follow-up that was queued before the wait began is a message too.
    const phase = driver.goal?.phase;
    if (phase?.kind === "waiting" && phase.cause === "model" && ctx.hasPendingMessages())
      driver.dispatch({ type: "wake" });
    // /compact reports itself before the event loop turns.
    if (driver.state.beforeAbort) {
      setImmediate(() => session.closed.aborted || driver.dispatch({ type: "abort-stands" }));
    }
  });

  const stop = (): void => driver.order(STOP);
  let unlisten: (() => void) | undefined;
  const escape = (): boolean => {
    const idle = ctx.isIdle();
    if (coordinator.held || (!idle && driver.state.run?.role !== "serving")) return false;
    // Pi still gets the key during a run, and aborts it. Older hosts report an abort between retries as an error.
    stop();
    return idle;
  };
  driver.status.subscribe(() => {
    if (isLive(driver.goal)) unlisten ??= onStop(session, escape);
    else {
      unlisten?.();
      unlisten = undefined;
    }
  });

  pi.on("session_before_compact", ({ reason, signal }) => {
    if (coordinator.held || driver.state.run?.role === "apart") return undefined;
    if (reason === "manual") driver.dispatch({ type: "manual-compaction" });
    else if (isWasted(driver)) return { cancel: true };
    // In the TUI, Escape cancels only the compaction, and the goal would go on as if no key had been pressed.
    signal.addEventListener("abort", () => {
      if (session.closed.aborted) return;
      if (driver.state.run?.role === "serving") ctx.abort();
      else stop();
    });
    return undefined;
  });
  pi.on("session_compact_failed", ({ reason, aborted }) => {
    if (reason === "manual" && !aborted) driver.dispatch({ type: "manual-compaction" });
  });
  pi.on("session_compact", ({ reason, willRetry }) => {
    driver.gauge.measure();
    const requestFollows = reason !== "manual" && coordinator.owner !== "escalate" && (willRetry || looping !== false);
    driver.dispatch({ type: "compacted", requestFollows });
  });

  pi.on("model_select", () => {
    driver.gauge.measure();
    driver.publish();
  });
  // Deleting a side thread moves in the tree too, and is only over when the hold is.
  pi.on("session_tree", () => (coordinator.held ? undefined : driver.restore(TREE_MOVE)));
  coordinator.onHoldChange(() => (coordinator.held ? driver.publish() : driver.afterSideThread()));
  pi.on("session_shutdown", ({ reason, targetSessionFile }) => {
    const successor = driver.successor && reason === "new" ? { file: targetSessionFile } : undefined;
    driver.dispatch({ type: "closing", successor });
  });
}

function faultOf({ outcome, response }: RunEnd): "transient" | "overflow" | undefined {
  if (outcome !== "error" || !response) return undefined;
  if (isContextOverflow(response)) return "overflow";
  return isRetryableAssistantError(response) ? "transient" : undefined;
}

/** Whether an automatic compaction would be paid for with nothing gained: the run ends, or the session does. */
function isWasted({ state, gauge, suite }: Driver): boolean {
  if (state.run?.role === "serving" && suite.session.ctx.signal?.aborted) return true;
  if (mustStop(state)) return state.run?.grace === 0;
  return state.goal?.phase.kind === "handoff" && fullness(gauge.use) !== "cramped";
}
