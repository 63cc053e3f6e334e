import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";

/** The rules of one investigation. */
export interface OraclePolicy {
  requests: number;
  tools: number;
  minutes: number;
  /** How many times in a row the model is asked again after a reply that cannot be used. */
  corrections: number;
  /** Whether a retry or a correction counts among `requests`. */
  countsRetries: boolean;
  /** What a call to any tool but the four does. It never runs. */
  forbiddenTool: "ends the investigation" | "gets an error";
  /** Whether an investigation that runs out of time, context or luck is still brought to a report. */
  salvages: boolean;
  /** Whether the output cap grows with the thinking level. */
  roomToThink: boolean;
  /** Whether the provider's short prompt cache is used, where `oracle.cache` does not say. */
  caches: boolean;
  /** Whether `oracle.fallback` and `oracle.readRoots` apply, and searches name the links that they skip. */
  widens: boolean;
}

/** /escalate keeps the rules of pi-escalate, which it replaces. */
export const ESCALATE: OraclePolicy = {
  requests: 12,
  tools: 24,
  minutes: 15,
  corrections: 2,
  countsRetries: true,
  forbiddenTool: "ends the investigation",
  salvages: false,
  roomToThink: false,
  caches: false,
  widens: false,
};

export const ORACLE: OraclePolicy = {
  ...ESCALATE,
  countsRetries: false,
  forbiddenTool: "gets an error",
  salvages: true,
  roomToThink: true,
  caches: true,
  widens: true,
};

export const AUDIT: OraclePolicy = { ...ORACLE, requests: 30, tools: 120, minutes: 30, corrections: 1 };

/** In UTF-16 code units. */
export const LONGEST_REPORT = 12_000;
/** UTF-8 bytes of context under `/escalate min`. */
export const MIN_CONTEXT_BYTES = 500;

const ANSWER_TOKENS = 16_384;
/** Most providers count thinking against the output cap. */
const THINKING_TOKENS: Record<ModelThinkingLevel, number> = {
  off: 0,
  minimal: 2048,
  low: 4096,
  medium: 16_384,
  high: 32_768,
  xhigh: 49_152,
  max: 65_536,
};

/** The most tokens that one request may generate. */
export function outputCap(policy: OraclePolicy, model: Model<Api>, level: ModelThinkingLevel): number {
  return Math.min(ANSWER_TOKENS + (policy.roomToThink ? THINKING_TOKENS[level] : 0), model.maxTokens);
}

/** How many characters of a diff a model is sent: about a third of its context window, and at most `most`. */
export function diffRoom({ contextWindow }: Model<Api>, most: number): number {
  return Math.min(most, contextWindow);
}
