import { type Static, type TObject, Type } from "typebox";
import { Check } from "typebox/value";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isObject } from "../../../base/json.ts";
import { THINKING_LEVELS } from "../../../base/models.ts";
import { Baseline, Checks, Claim } from "../evidence.ts";
import { STEP_STATUSES } from "../plan.ts";

export const STATE_ENTRY = "pi-goal:state";

const optionalText = Type.Optional(Type.String());
const amount = Type.Number({ minimum: 0 });
const totals = Type.Object({ turns: amount, tokens: amount, cost: amount, ms: amount });
const oracle = Type.Object({ model: Type.String(), reasoningLevel: Type.Enum([...THINKING_LEVELS]) });

/** The fields that pi-goal defined, less the ones that are worked out afresh. */
const Base = Type.Object({
  version: Type.Literal(1),
  event: Type.String(),
  goalId: Type.String(),
  status: optionalText,
  objective: optionalText,
  sessionIndex: Type.Optional(Type.Integer({ minimum: 1 })),
  parentSession: optionalText,
  handoffPrompt: optionalText,
});

const Options = Type.Object({
  limits: totals,
  retry: Type.Boolean(),
  verify: Type.String(),
  oracle,
  noPlan: Type.Boolean(),
  defaultTurns: Type.Boolean(),
  fallback: Type.Array(Type.String()),
  protect: Type.Array(Type.String()),
  consult: Type.Object({ oracle, times: amount }),
});

/** Our additions, under the key `sidekicks`. An entry holds those that changed, and the last four only what is new. */
const Extra = Type.Object({
  totals,
  checks: Checks,
  pause: Type.Object({ cause: Type.String(), reason: Type.String() }),
  movedTo: Type.String(),
  consulted: amount,
  startedAt: amount,
  baseline: Baseline,
  ancestors: Type.Array(Type.String()),
  earlier: Type.Array(
    Type.Object({
      index: Type.Integer(),
      file: optionalText,
      transcript: optionalText,
      totals: Type.Optional(totals),
      notes: optionalText,
    }),
  ),
  changedFiles: Type.Array(Type.String()),
  fallback: Type.Union([
    Type.Null(),
    Type.Object({
      own: oracle,
      failed: Type.Array(Type.Object({ model: Type.String(), until: Type.Optional(amount) })),
    }),
  ]),
  modelChanges: Type.Array(Type.Object({ at: amount, to: Type.String(), why: Type.String() })),
  omittedQuotes: amount,
  steps: Type.Array(
    Type.Object({
      id: Type.Integer({ minimum: 1 }),
      text: Type.String(),
      status: Type.Enum(STEP_STATUSES),
      note: optionalText,
      author: Type.Enum(["user", "model"]),
    }),
  ),
  quotes: Type.Array(Type.Object({ kind: Type.Enum(["prompt", "reply", "question", "message"]), text: Type.String() })),
  claims: Type.Array(Claim),
});

export type ExtraData = Partial<Static<typeof Extra>> & { terms?: Partial<Static<typeof Options>> };
export type StateData = Static<typeof Base> & { sidekicks?: ExtraData };

function isStateEntry(entry: SessionEntry): entry is SessionEntry & { type: "custom" } {
  return entry.type === "custom" && entry.customType === STATE_ENTRY;
}

/** The data of a valid state entry. A field that is damaged, or from a later release, costs only that field. */
export function stateData(entry: SessionEntry): StateData | undefined {
  if (!isStateEntry(entry) || !Check(Base, entry.data)) return undefined;
  const { sidekicks } = entry.data as { sidekicks?: unknown };
  if (!isObject(sidekicks)) return { ...entry.data, sidekicks: undefined };
  const terms = isObject(sidekicks.terms) ? readOptions(sidekicks.terms) : undefined;
  return { ...entry.data, sidekicks: { ...validFields(Extra, sidekicks), terms } };
}

function readOptions(stored: Record<string, unknown>): ExtraData["terms"] {
  const options = validFields(Options, stored);
  // A thinking level that this release does not know must not switch the audit off.
  if (!options.oracle && isObject(stored.oracle) && typeof stored.oracle.model === "string") {
    options.oracle = { model: stored.oracle.model, reasoningLevel: "high" };
  }
  return options;
}

function validFields<Schema extends TObject>(schema: Schema, data: Record<string, unknown>): Partial<Static<Schema>> {
  const fields = Object.entries(schema.properties).filter(([key, field]) => key in data && Check(field, data[key]));
  return Object.fromEntries(fields.map(([key]) => [key, data[key]])) as Partial<Static<Schema>>;
}
