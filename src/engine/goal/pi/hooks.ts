import { contentText } from "@earendil-works/pi-ai";
import { recordSpend } from "../../../host/session/spend.ts";
import { TREE_MOVE } from "../runtime/runtime.ts";
import { guardsProof } from "../machine/state.ts";
import { READ_ONLY_TOOLS } from "../../shared/read-only/names.ts";
import { isLive } from "../goal.ts";
import { confirmLoss } from "../../../host/screen/confirm.ts";
import { endInOrder, onClientLeft } from "../../../host/session/process-end.ts";
import { asPlannedStop } from "../../../host/tools/planned-stop.ts";
import { followCheckpoints } from "./checkpoints.ts";
import { followCompactions } from "./compactions.ts";
import type { Connection } from "./connection.ts";
import { runFailure } from "./failures.ts";

const RPC_ANSWER_MS = 30_000;
const CLOSED = "Pi closed or reloaded the session";
const NOT_KEPT_OPEN =
  'a headless Pi stays open for a wait or a handoff only under /goal, as in pi -p -c "/goal resume"';

/** Turns what happens in Pi into the goal's events. Pi has none of these hooks until the goal is first used. */
export function followPi(connection: Connection): void {
  followCheckpoints(connection);
  followRuns(connection);
  followTools(connection);
  followCompactions(connection);
  followModel(connection);
  askBeforeLeaving(connection);
  followSession(connection);
}

function followRuns({ suite, runtime }: Connection): void {
  const { pi, session } = suite;
  const { ctx, coordinator, scope } = session;
  /** Prompts that other extensions have sent in the user's name, and that have yet to reach the model. */
  const foreignPrompts = new Set<string>();
  /** The user's own prompts, on their way into the run that overtook them. */
  const resent = new Set<string>();
  /** Whether the run's first prompt is still to come, and is the goal's own. */
  let opening = false;

  const runBegan = (): void => {
    if (runtime.state.run) return;
    opening = runtime.messenger.ownsRun;
    runtime.dispatch({
      type: "run-began",
      origin: opening ? "goal" : coordinator.current?.holdsGoal ? "apart" : "user",
    });
  };
  if (coordinator.current) runBegan();
  pi.on("agent_start", runBegan);
  pi.on("input", async ({ text, images = [], source, streamingBehavior }) => {
    if (source === "extension" && !session.handoff.isHeldInput(text) && !resent.delete(text)) foreignPrompts.add(text);
    // The TUI submits what was typed during /goal as if Pi were idle, and Pi would then refuse it as busy.
    if (source !== "interactive" || streamingBehavior || !runtime.messenger.ownsRun) return undefined;
    while (runtime.messenger.ownsRun && !runtime.state.run) await scope.wait(runtime.nextEvent());
    if (ctx.isIdle()) return undefined;
    resent.add(text);
    pi.sendUserMessage([{ type: "text", text }, ...images], { deliverAs: "steer", expandPromptTemplates: true });
    return { action: "handled" };
  });
  // The last hook before a request. Unlike turn_end, it does not make Pi copy the branch.
  pi.on("turn_start", () => {
    runtime.turns.heard();
    runtime.dispatch({ type: "request", userWaiting: ctx.hasPendingMessages() });
  });
  pi.on("message_update", () => runtime.turns.heard());

  pi.on("message_end", async ({ message }) => {
    const { run } = runtime.state;
    if (message.role === "assistant") runtime.turns.responseEnded();
    if (!run || run.role === "apart") return undefined;
    if (message.role === "user") {
      const text = contentText(message.content);
      const typed = !foreignPrompts.delete(text);
      if (!(opening && (!typed || text.includes("<objective>"))))
        runtime.dispatch({ type: "user-spoke", text: typed ? text.trim() : undefined });
    }
    if (message.role === "assistant") opening = false;
    if (run.role === "serving" && "usage" in message && message.usage) recordSpend(session, "goal", message.usage);
    await runtime.observe(message);
    return run.halted === "stopped" ? asPlannedStop(message) : undefined;
  });

  coordinator.onSettled((end) => {
    runtime.turns.responseEnded();
    if (!ctx.hasPendingMessages()) foreignPrompts.clear();
    runtime.dispatch({ type: "settled", outcome: end.outcome, failure: runFailure(end, session) });
    // A follow-up that was queued before the wait began is a message too.
    const phase = runtime.goal?.phase;
    if (phase?.kind === "waiting" && phase.cause === "model" && ctx.hasPendingMessages())
      runtime.dispatch({ type: "wake" });
    // /compact reports itself before the event loop turns.
    if (runtime.state.beforeAbort) scope.after(0, () => runtime.dispatch({ type: "abort-stands" }));
  });
}

function followTools({ suite, runtime }: Connection): void {
  const { pi } = suite;
  pi.on("tool_call", ({ toolName }) => {
    if (!guardsProof(runtime.state) || [...READ_ONLY_TOOLS, "get_goal"].includes(toolName)) return undefined;
    return { block: true, reason: "The goal has passed its checks, so nothing may change now. Sum up for the user." };
  });
  // The response that asked for the tool is in the session by now, and a tool can run for a long time.
  pi.on("tool_execution_start", () => runtime.publish());
  pi.on("tool_result", (execution) => {
    if (runtime.state.run?.role === "serving") runtime.turns.executed(execution);
  });
}

function followModel({ suite: { pi, session }, runtime }: Connection): void {
  const { coordinator } = session;
  pi.on("model_select", () => {
    runtime.context.measure();
    // Scout chooses a model on the way into a run, and a handoff selects the old one again.
    const ours =
      runtime.messenger.selectsModel || session.handoff.underWay || (coordinator.current && !runtime.state.run);
    if (ours) runtime.publish();
    else runtime.dispatch({ type: "model-picked" });
  });
}

function askBeforeLeaving({ suite: { pi, session }, runtime }: Connection): void {
  const { ctx } = session;
  pi.on("session_before_switch", async () => {
    if (!ctx.hasUI || !isLive(runtime.goal) || session.handoff.underWay) return undefined;
    // A script that drives Pi over RPC may answer no dialog, and means what it asked for.
    const unanswered = new AbortController();
    const stopWaiting = ctx.mode === "rpc" ? session.scope.after(RPC_ANSWER_MS, () => unanswered.abort()) : undefined;
    const details = "Leaving its session interrupts it. To go on, come back and use /goal resume.";
    const leaves = await session.scope.wait(
      confirmLoss(ctx, "The goal is running. Leave it?", details, unanswered.signal),
    );
    stopWaiting?.();
    if (!leaves && !unanswered.signal.aborted) return { cancel: true };
    // Otherwise a handoff or a continuation could start while Pi closes the session.
    runtime.dispatch({ type: "closing", reason: "you left its session" });
    return undefined;
  });
}

function followSession({ suite: { pi, session }, runtime, succession }: Connection): void {
  const { ctx, coordinator, entries, locks } = session;
  endInOrder(session);
  // A Pi that cannot reach the store looks for the goal's lock beside the session, as version 0.2 does.
  runtime.onEvent(() => locks.keep(isLive(runtime.goal) ? runtime.goal?.id : undefined));
  onClientLeft(session, () => runtime.dispatch({ type: "closing", reason: CLOSED }));
  // Deleting a side thread moves in the tree too, and is only over when the hold is.
  pi.on("session_tree", () => (coordinator.held ? undefined : runtime.restore(TREE_MOVE)));
  coordinator.onHoldChange(() => runtime.holdChanged());
  entries.onRecovery(() => runtime.storage.save(runtime.goal, true));
  pi.on("session_shutdown", async ({ reason, targetSessionFile }) => {
    const successor = succession.handsOff && reason === "new" ? { file: targetSessionFile } : undefined;
    const between = ["waiting", "switching", "consulting"].includes(runtime.goal?.phase.kind ?? "");
    const exitsEarly = between && !ctx.hasUI && !succession.awaited;
    runtime.dispatch({ type: "closing", reason: exitsEarly ? NOT_KEPT_OPEN : CLOSED, successor });
    runtime.ownership.keep(undefined);
    await Promise.all([runtime.host.checkpoints.settled, runtime.messenger.modelSelected]);
  });
}
