// An extension can end a tool loop only by aborting it, which Pi draws as an error. Written for Pi 0.99.1 to 1.10.0.
import type { AgentMessage } from "@earendil-works/pi-agent-core";

/**
 * What `message_end` is to return in place of the response that an abort before its request has left. Pi draws nothing
 * for a response without content, and no provider is sent one.
 */
export function asPlannedStop(message: AgentMessage): { message: AgentMessage } | undefined {
  if (message.role !== "assistant" || (message.stopReason !== "aborted" && message.stopReason !== "error"))
    return undefined;
  if (message.content.some((block) => block.type !== "text" || block.text)) return undefined;
  return { message: { ...message, content: [], stopReason: "stop", errorMessage: undefined } };
}
