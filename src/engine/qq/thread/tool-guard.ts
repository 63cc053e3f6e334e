import { contentText } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { withoutModels } from "../../../host/tools/codemode.ts";
import { blockedReason, POLICIES, type SidePolicy } from "../policy.ts";
import { isSearchPath, Reader } from "../reading.ts";

/** Holds the tool calls of a side turn to its policy, while `applies` says so. Returns the hooks' removers. */
export function guardTools(
  pi: ExtensionAPI,
  { policy, instruction, applies }: { policy: SidePolicy; instruction: string; applies: () => boolean },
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
    pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, { cwd, signal }) => {
      if (!applies() || toolName !== "read" || !isError || !signal) return undefined;
      const path = String(input.path);
      if (!isSearchPath(path) && !contentText(content).includes("EISDIR")) return undefined;
      const reader = await Reader.open(cwd, false);
      const result = await reader.run(
        { type: "toolCall", id: toolCallId, name: toolName, arguments: { path } },
        signal,
      );
      return { content: result.content, isError: result.isError };
    }),
  ];
}
