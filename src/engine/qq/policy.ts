/** Named after the command that asks: `qq` may use no tool, and `qqro` only those that read. */
export type Policy = "qq" | "qqro";

interface Rules {
  label: string;
  tools: readonly string[];
  /** What the model is told, with the question and again when a call is blocked. */
  instruction: string;
  /** Responses with tool calls that one question may take. */
  toolRounds: number;
}

export const POLICIES: Record<Policy, Rules> = {
  qq: {
    label: "no tools",
    tools: [],
    instruction: "Answer it in text, from what you already know. Call no tools for it.",
    toolRounds: 3,
  },
  qqro: {
    label: "read-only",
    // A codemode script reaches files only through nested calls, and each of those meets the guard.
    tools: ["read", "grep", "find", "ls", "codemode"],
    instruction: "Only the tools read, grep, find and ls may be used for it. Change nothing, and answer in text.",
    toolRounds: 25,
  },
};

export function questionPrompt(policy: Policy, question: string): string {
  return `${policy}: ${question}\n\n(This is a side question. ${POLICIES[policy].instruction})`;
}

export function blockedReason(policy: Policy, tool: string): string {
  return `Blocked: ${tool} cannot run during a side question. ${POLICIES[policy].instruction}`;
}
