// Connects the coordinator to Pi.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Coordinator, CoordinatorHost } from "../coordinator.ts";
import { NO_CREDENTIALS, NO_MODEL } from "../screen/output.ts";
import type { Session } from "../suite.ts";

export function coordinatorHost(
  pi: ExtensionAPI,
  session: () => Session,
  reportBug: (error: unknown) => void,
): CoordinatorHost {
  const ctx = (): Session["ctx"] => session().ctx;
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
    append: (note) => void session().entries.note(note),
    after: (ms, fire) => session().scope.after(ms, fire),
    reportBug,
  };
}

/** Registered before any system's hooks, so that they all see the run's traits. */
export function reportRuns(pi: ExtensionAPI, coordinator: Coordinator): void {
  let response: AssistantMessage | undefined;
  let signal: AbortSignal | undefined;
  let ended = true;
  pi.on("input", ({ text, source }) =>
    coordinator.inputArrived(text, source === "extension") ? undefined : { action: "handled" },
  );
  // Registered this late, it hears only the input that no system has taken.
  pi.on("session_start", () => void pi.on("input", () => coordinator.inputPassed()));
  pi.on("before_agent_start", (event) => {
    coordinator.runBegan(event.messageType === "custom" ? event.message : event);
  });
  pi.on("agent_start", (_event, ctx) => {
    coordinator.runBegan({});
    signal = ctx.signal;
    ended = false;
    if (coordinator.unwanted) ctx.abort();
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") response = message;
  });
  pi.on("agent_end", () => void (ended = true));
  pi.on("agent_settled", (event, ctx) => {
    // After a failed write Pi skips agent_end, and would show "Working" until the next run.
    if (!ended) for (const visible of [false, true]) ctx.ui.setWorkingVisible(visible);
    const last = response;
    // Before 1.1, Pi does not say whether the run was aborted.
    const aborted = event.aborted || signal?.aborted || last?.stopReason === "aborted";
    response = signal = undefined;
    const outcome = aborted ? "aborted" : last?.stopReason === "error" ? "error" : "completed";
    return coordinator.runSettled({ outcome, error: last?.errorMessage, response: last });
  });
}
