/** The fixed bounds of one investigation. */
export const LIMITS = {
  requests: 12,
  tools: 24,
  minutes: 15,
  /** Generated per request. */
  tokens: 16_384,
  /** UTF-16 code units in a tool result, and in the report. */
  characters: 12_000,
  /** UTF-8 bytes of context under `/escalate min`. */
  minContextBytes: 500,
} as const;
