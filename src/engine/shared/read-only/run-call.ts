import type { AgentTool } from "@earendil-works/pi-agent-core";
import { type ToolCall, type ToolResultMessage, validateToolArguments } from "@earendil-works/pi-ai";
import { errorText } from "../../../base/text/plain.ts";

/** Models that were trained on other harnesses write `Read` or `functions.read`. */
export function toolFor(call: ToolCall, tools: readonly AgentTool[]): AgentTool | undefined {
  const meant = call.name.toLowerCase().replace(/^functions\./, "");
  return tools.find(({ name }) => name === meant);
}

/** A failure is a result too. `onStart` is called only if the tool runs, and may throw to keep it from running. */
export async function runCall(
  call: ToolCall,
  tools: readonly AgentTool[],
  signal: AbortSignal,
  onStart: (name: string, input: Record<string, unknown>) => void,
): Promise<ToolResultMessage> {
  const result = { role: "toolResult", toolCallId: call.id, toolName: call.name, timestamp: 0 } as const;
  try {
    const tool = toolFor(call, tools);
    if (!tool) throw new Error("Not run: there is no such tool. You have read, grep, find and ls.");
    if (signal.aborted) throw new Error("Not run: the work was stopped.");
    const { file_path: path, ...given } = call.arguments;
    const input = validateToolArguments(tool, { ...call, arguments: path ? { path, ...given } : given });
    onStart(tool.name, input);
    const { content } = await untilAborted(tool.execute(call.id, input, signal), signal);
    return { ...result, content, isError: false };
  } catch (error) {
    return { ...result, content: [{ type: "text", text: errorText(error) }], isError: true };
  }
}

/** A call into a stalled file system cannot be cancelled, only left behind. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(new Error("Cancelled."));
    signal.addEventListener("abort", abandon);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abandon));
  });
}
