import { runningCalls } from "./context.ts";
import { createStore, type Store } from "../../../base/store.ts";
import { clip } from "../../../base/text/plain.ts";
import type { Suite } from "../../../host/suite.ts";

const DETAIL_LIMIT = 200;

/** What the main agent is doing, in a few words, or nothing while it is idle. Kept up to date until `stop` aborts. */
export function watchMainActivity({ pi, session }: Suite, stop: AbortSignal): Store<string | undefined> {
  const { ctx, coordinator, scope } = session;
  const messages = ctx.sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const tools = new Map(runningCalls(messages).map((call) => [call.id, describeCall(call.name, call.arguments)]));
  let phase = coordinator.current ? "thinking" : "busy";
  const current = (): string | undefined => (ctx.isIdle() ? undefined : ([...tools.values()].at(-1) ?? phase));
  const activity = createStore(current());
  const update = (next = phase): void => {
    phase = next;
    const now = current();
    if (now !== activity.get()) activity.set(now);
  };

  const subscriptions = [
    pi.on("turn_start", () => {
      tools.clear();
      update("thinking");
    }),
    pi.on("message_update", ({ assistantMessageEvent }) =>
      update(assistantMessageEvent.type.startsWith("thinking") ? "thinking" : "writing"),
    ),
    pi.on("tool_execution_start", ({ toolCallId, toolName, args }) => {
      tools.set(toolCallId, describeCall(toolName, args as object));
      update();
    }),
    pi.on("tool_execution_end", ({ toolCallId }) => {
      tools.delete(toolCallId);
      update("thinking");
    }),
    pi.on("session_before_compact", () => update("compacting")),
    // Pi has no one event for becoming idle: a run, a compaction and a branch summary each end in their own way.
    scope.every(250, update),
  ];
  stop.addEventListener("abort", () => subscriptions.forEach((unsubscribe) => unsubscribe()));
  return activity;
}

function describeCall(name: string, args: object | undefined): string {
  const subject = Object.values(args ?? {}).find((value) => typeof value === "string");
  return subject ? `running ${name}: ${clip(subject, DETAIL_LIMIT)}` : `running ${name}`;
}
