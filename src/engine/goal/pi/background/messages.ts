// Takes what /goals say and /goals stop have sent to the goal that this Pi runs.
import { Inbox } from "../../background/inbox.ts";
import { isLive } from "../../goal.ts";
import { STOP } from "../../machine/machine.ts";
import { mustStop } from "../../machine/state.ts";
import type { Connection } from "../connection.ts";

const MESSAGE = "pi-goal:message";

export function followInbox({ suite: { pi, session }, runtime }: Connection): void {
  const { host } = runtime;
  const { scope } = session;
  let open: { goalId: string; inbox: Inbox; close: () => void } | undefined;
  /** The messages that Pi has queued for the model, by name. */
  let queued: { inbox: Inbox; texts: Map<string, string> } | undefined;

  const look = scope.guard((): void => {
    if (open?.inbox.takeStop(process.pid)) {
      const serves = runtime.state.run?.role === "serving";
      runtime.dispatch(STOP);
      if (serves) host.abortRun();
    } else if (
      runtime.goal?.phase.kind === "waiting" &&
      runtime.goal.phase.cause === "model" &&
      open?.inbox.unread().length
    )
      runtime.dispatch({ type: "wake" });
  });
  /** Pi takes steering right after these events, so nothing stays in its queue, where Escape would drop it. */
  const deliver = (): void => {
    if (!open || queued || runtime.state.run?.role !== "serving" || mustStop(runtime.state)) return;
    const { inbox } = open;
    const texts = new Map(inbox.unread().map((name) => [name, inbox.read(name)]));
    if (texts.size === 0) return;
    queued = { inbox, texts };
    host.steer({ customType: MESSAGE, content: [...texts.values()].join("\n\n"), display: true });
  };

  runtime.onEvent(({ type }) => {
    const goalId = isLive(runtime.goal) ? runtime.goal?.id : undefined;
    if (goalId !== open?.goalId) {
      open?.close();
      const inbox = goalId ? new Inbox(host.store.folder(goalId)) : undefined;
      open = goalId && inbox ? { goalId, inbox, close: inbox.watch(look) } : undefined;
    }
    if (type === "run-began" || type === "turn") deliver();
    // The file system may not report, and something may have come before the wait, or between two sessions.
    if (["tick", "request", "settled", "arrived"].includes(type)) queueMicrotask(look);
  });
  scope.onEnd(() => open?.close());
  pi.on("message_end", ({ message }) => {
    if (message.role !== "custom" || message.customType !== MESSAGE || !queued) return;
    const { inbox, texts } = queued;
    queued = undefined;
    for (const [name, text] of texts) {
      runtime.dispatch({ type: "user-spoke", text });
      inbox.markRead(name);
    }
  });
  pi.on("tool_call", ({ toolName }) =>
    toolName === "update_goal" && open?.inbox.unread().length
      ? { block: true, reason: "The user has sent a message, which follows. Take it into account, then claim again." }
      : undefined,
  );
}
