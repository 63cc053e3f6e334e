import { READ_ONLY_TOOLS } from "../shared/read-only/names.ts";

/** Named after the command that asks: `qq` may use no tool, and `qqro` only those that read. */
export type SidePolicy = "qq" | "qqro";

interface Rules {
  label: string;
  tools: readonly string[];
  /** Responses with tool calls that one question may take. */
  toolRounds: number;
}

export const POLICIES: Record<SidePolicy, Rules> = {
  qq: { label: "no tools", tools: [], toolRounds: 3 },
  // A codemode script reaches files only through nested calls, and each of those meets the guard.
  qqro: { label: "read-only", tools: [...READ_ONLY_TOOLS, "find_skills", "codemode"], toolRounds: 25 },
};

/** What the model is told with a question that may use no tool, and again when a call is blocked. */
export const NO_TOOLS = "Answer it in text, from what you already know. Call no tools for it.";

export function questionPrompt(policy: SidePolicy, question: string, instruction: string): string {
  return `${policy}: ${question}\n\n(This is a side question. ${instruction})`;
}

export function blockedReason(tool: string, instruction: string): string {
  return `Blocked: ${tool} cannot run during a side question. ${instruction}`;
}
