// Connects the coordinator to Pi.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Coordinator, CoordinatorHost } from "../engine/coordinator.ts";
import { errorText } from "../text/plain.ts";
import { NO_CREDENTIALS, NO_MODEL, say } from "./output.ts";

export function coordinatorHost(pi: ExtensionAPI, ctx: () => ExtensionContext): CoordinatorHost {
  return {
    isIdle: () => ctx().isIdle(),
    hasQueuedInput: () => ctx().hasPendingMessages(),
    obstacle: () => {
      const { model, modelRegistry } = ctx();
      if (model && modelRegistry.hasConfiguredAuth(model)) return undefined;
      if (modelRegistry.getAvailable().length === 0) return NO_CREDENTIALS;
      return model ? `${model.provider} has no credentials. Run /login.` : NO_MODEL;
    },
    open: (opening) => {
      if (opening.kind === "note") pi.sendMessage(opening.note, { triggerTurn: true });
      else pi.sendUserMessage([{ type: "text", text: opening.text }, ...(opening.images ?? [])]);
    },
    append: (note) => pi.sendMessage(note, { triggerTurn: false }),
    reportBug: (error) => say(ctx(), `pi-sidekicks hit a bug: ${errorText(error)}`, "error"),
  };
}

/** Registered before any system's hooks, so that they all see the run's owner. */
export function reportRuns(pi: ExtensionAPI, coordinator: Coordinator): void {
  let response: AssistantMessage | undefined;
  let signal: AbortSignal | undefined;
  pi.on("input", (event) => {
    if (event.source !== "extension") coordinator.foreignInput();
  });
  pi.on("before_agent_start", (event) => {
    coordinator.runBegan(event.messageType === "custom" ? event.message : event);
  });
  pi.on("agent_start", (_event, ctx) => {
    coordinator.runBegan({});
    signal = ctx.signal;
    if (coordinator.late) ctx.abort();
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") response = message;
  });
  pi.on("agent_settled", (event) => {
    const last = response;
    // Older hosts do not say whether the run was aborted.
    const aborted = event.aborted || signal?.aborted || last?.stopReason === "aborted";
    response = signal = undefined;
    const outcome = aborted ? "aborted" : last?.stopReason === "error" ? "error" : "completed";
    return coordinator.runSettled({ outcome, error: last?.errorMessage, response: last });
  });
}
