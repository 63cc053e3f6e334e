import { type Static, type TObject, Type } from "typebox";
import { Check } from "typebox/value";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isObject } from "../../../base/json.ts";
import { Claim } from "../evidence.ts";
import { PlanStep } from "../plan.ts";
import { EarlierSession, GoalFields, GoalOptions, Totals } from "../schema.ts";
import { Quote } from "../user-words.ts";

export const STATE_ENTRY = "pi-goal:state";

const optionalText = Type.Optional(Type.String());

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

/** Our additions, under the key `sidekicks`, beside `terms` and the goal's fields. The last three hold only what is new. */
const Extra = Type.Object({
  totals: Totals,
  pause: Type.Object({ cause: Type.String(), reason: Type.String() }),
  movedTo: Type.String(),
  /** The session before this one. Version 0.2 listed them all, and 0.1 their files as `ancestors`. */
  earlier: Type.Array(EarlierSession),
  ancestors: Type.Array(Type.String()),
  /** The goal's fields that have no value any more. */
  unset: Type.Array(Type.String()),
  omittedQuotes: Type.Number({ minimum: 0 }),
  steps: Type.Array(PlanStep),
  quotes: Type.Array(Quote),
  claims: Type.Array(Claim),
});

export type ExtraData = Partial<Static<typeof Extra> & GoalFields> & { terms?: Partial<GoalOptions> };
export type StateData = Static<typeof Base> & { sidekicks?: ExtraData };

export const GOAL_FIELDS = Object.keys(GoalFields.properties) as (keyof GoalFields)[];

export function stateData(entry: SessionEntry): StateData | undefined {
  return entry.type === "custom" && entry.customType === STATE_ENTRY ? readStateData(entry.data) : undefined;
}

/** A field that is damaged, or from a later release, costs only that field. */
export function readStateData(data: unknown): StateData | undefined {
  if (!Check(Base, data)) return undefined;
  const { sidekicks } = data as { sidekicks?: unknown };
  if (!isObject(sidekicks)) return { ...data, sidekicks: undefined };
  const terms = isObject(sidekicks.terms) ? readOptions(sidekicks.terms) : undefined;
  return { ...data, sidekicks: { ...validFields(Extra, sidekicks), ...validFields(GoalFields, sidekicks), terms } };
}

function readOptions(stored: Record<string, unknown>): ExtraData["terms"] {
  const options = validFields(GoalOptions, stored);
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
