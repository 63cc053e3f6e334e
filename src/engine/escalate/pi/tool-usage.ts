import type { Api, Model, Usage } from "@earendil-works/pi-ai";
import { noUsage, usageKind } from "../../../base/usage.ts";
import { recordSpend } from "../../../host/session/spend.ts";
import type { Suite } from "../../../host/suite.ts";

interface ToolUsage {
  readonly update: (usage: Usage) => void;
  /** The usage for the tool result, or nothing if it has been recorded in the session instead. */
  close(signal: AbortSignal | undefined): Usage | undefined;
}

/**
 * Counts the cost of one `tools.escalate` call exactly once, in the session and in the ledger. Pi adds a nested
 * call's usage to the script's result, but drops it if the script ends first: on an abort, on a timeout, or because the
 * call was not awaited.
 */
export function trackToolUsage(suite: Suite, callId: string, model: Model<Api>): ToolUsage {
  const { pi, session } = suite;
  let usage = noUsage();
  let state: "running" | "returned" | "counted" = "running";

  const count = (byPi: boolean): void => {
    if (state === "counted") return;
    state = "counted";
    unsubscribe();
    forget();
    recordSpend(session, "escalate", usage);
    if (byPi || (usage.totalTokens === 0 && usage.cost.total === 0)) return;
    session.entries.usage({ kind: usageKind("escalate"), provider: model.provider, model: model.id, usage });
  };
  const record = (): void => count(false);
  const forget = session.scope.onEnd(record);
  // Other extensions' hooks run between our return and Pi's count, and the script can end during them.
  const unsubscribe = pi.on("message_end", ({ message }) => {
    if (state !== "returned" || message.role !== "toolResult") return;
    if (callId !== message.toolCallId && !callId.startsWith(`${message.toolCallId}/`)) return;
    count(message.nestedCalls?.calls.find(({ id }) => id === callId)?.status !== "unfinished");
  });

  return {
    update: (latest) => void (usage = latest),
    close(signal) {
      if (signal?.aborted) record();
      if (state === "counted") return undefined;
      state = "returned";
      return usage;
    },
  };
}
