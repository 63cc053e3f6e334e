// Written for Pi 0.99.1 to 1.10.0. A message that an extension sends during a run joins that run, and no hook sees it
// until it has. It can be kept out only at the session's public `sendCustomMessage`.
import { AgentSession, type ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Session } from "../suite.ts";

/** The arguments of `pi.sendMessage`. */
export type WakeUp = Parameters<ExtensionAPI["sendMessage"]>;

/** Hands `take` each message that would join this session's run, until the returned function is called. */
export function interceptWakeUps({ ctx }: Pick<Session, "ctx">, take: (wakeUp: WakeUp) => void): () => void {
  const { sessionManager } = ctx;
  const { prototype } = AgentSession;
  // oxlint-disable-next-line typescript/unbound-method -- it is called with its session below
  const send = prototype.sendCustomMessage;
  let active = true;
  const intercept: typeof send = async function (this: AgentSession, message, options) {
    const joinsRun = this.isStreaming && options?.triggerTurn !== false && options?.deliverAs !== "nextTurn";
    if (active && joinsRun && this.sessionManager === sessionManager) take([message, options]);
    else await send.call(this, message, options);
  };
  prototype.sendCustomMessage = intercept;
  return () => {
    active = false;
    // Another session of this process may have wrapped it since.
    if (prototype.sendCustomMessage === intercept) prototype.sendCustomMessage = send;
  };
}
