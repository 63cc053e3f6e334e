import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { withoutModels } from "../../host/codemode-script.ts";
import { runCall } from "../read-only/run-call.ts";
import { blockedReason, POLICIES, type Policy } from "./policy.ts";
import { Reader } from "./reading.ts";

/** Holds the tool calls of a side turn to its policy, while `applies` says so. Returns the hooks' removers. */
export function guardTools(
  pi: ExtensionAPI,
  { policy, instruction, applies }: { policy: Policy; instruction: string; applies: () => boolean },
): (() => void)[] {
  return [
    pi.on("tool_call", (event) => {
      if (!applies()) return undefined;
      if (!POLICIES[policy].tools.includes(event.toolName)) {
        return { block: true, reason: blockedReason(event.toolName, instruction) };
      }
      if (event.toolName === "codemode") {
        event.input.code = withoutModels(String(event.input.code), blockedReason("models", instruction));
      }
      return undefined;
    }),
    // Pi's read fails on a folder, and on a path that stands for a search.
    pi.on("tool_result", async ({ toolName, toolCallId, input, isError }, { cwd, signal }) => {
      if (!applies() || toolName !== "read" || !isError || !signal) return undefined;
      const reader = await Reader.open(cwd, false);
      const read = {
        type: "toolCall" as const,
        id: toolCallId,
        name: toolName,
        arguments: { path: String(input.path) },
      };
      const meant = await reader.resolve(read);
      if (meant === read) return undefined;
      const result = await runCall(meant, reader.tools, signal, () => {});
      return { content: result.content, isError: result.isError };
    }),
  ];
}
