import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { THINKING_LEVELS } from "../models.ts";
import { PAUSE_CAUSES } from "./goal.ts";

export const STATE_ENTRY = "pi-goal:state";

const optionalText = Type.Optional(Type.String());
const amount = Type.Number({ minimum: 0 });
const totals = Type.Object({ turns: amount, tokens: amount, cost: amount, ms: amount });
const check = Type.Optional(Type.Object({ passed: Type.Boolean(), summary: Type.String(), evidence: Type.String() }));

/** The fields that pi-goal defined, less the ones that are worked out afresh. */
const Base = Type.Object({
  version: Type.Literal(1),
  event: Type.String(),
  goalId: Type.String(),
  status: Type.Optional(Type.Enum(["active", "paused", "budget_limited", "handoff_started", "complete", "cleared"])),
  objective: optionalText,
  sessionIndex: Type.Optional(Type.Integer({ minimum: 1 })),
  parentSession: optionalText,
  handoffPrompt: optionalText,
});

/** Our additions, under the key `sidekicks`. */
const Extra = Type.Object({
  terms: Type.Object({
    limits: totals,
    retry: Type.Boolean(),
    verify: optionalText,
    oracle: Type.Optional(Type.Object({ model: Type.String(), reasoningLevel: Type.Enum([...THINKING_LEVELS]) })),
  }),
  totals,
  checks: Type.Object({ verify: check, audit: check }),
  pause: Type.Optional(Type.Object({ cause: Type.Enum(PAUSE_CAUSES), reason: Type.String() })),
  movedTo: optionalText,
  ancestors: Type.Optional(Type.Array(Type.String())),
});

export type StateData = Static<typeof Base> & { sidekicks?: Static<typeof Extra> };

/** The data of a valid state entry. One whose additions are damaged reads as pi-goal's own would. */
export function stateData(entry: SessionEntry): StateData | undefined {
  if (entry.type !== "custom" || entry.customType !== STATE_ENTRY || !Check(Base, entry.data)) return undefined;
  const { sidekicks } = entry.data as { sidekicks?: unknown };
  return { ...entry.data, sidekicks: Check(Extra, sidekicks) ? sidekicks : undefined };
}
