import { findNamed } from "../../base/text/names.ts";
import { block, type Setting, value } from "../../base/settings/schema.ts";
import { flag, number, strings, text } from "../../base/settings/values.ts";

export type ModuleName = "skillRouter" | "modelRouter" | "shortCircuit" | "localGate";
export type Modules = Readonly<Record<ModuleName, boolean>>;

export interface AckRule {
  trivialAck: boolean;
  maxAckLength: number;
  ackPhrases: readonly string[];
}

/** The skills that the user wants always offered, and never, by name. */
export interface Corrections {
  pinned: readonly string[];
  hidden: readonly string[];
}

export interface ScoutSettings extends Corrections {
  enabled: boolean;
  sideAgentRole: string;
  /** 0 lifts the cap on the side model's picks. */
  maxSelectedSkills: number;
  timeoutMs: number;
  /** `provider/model-id`. Without one, the search knows only words. */
  embeddingModel: string | null;
  modules: Modules;
  shortCircuit: AckRule;
}

const DEFAULT_PICKS = 5;

export const SCOUT_SETTINGS: Setting<ScoutSettings> = block({
  enabled: flag(true),
  pinned: strings(),
  hidden: strings(),
  sideAgentRole: text("utility"),
  maxSelectedSkills: (...args) => Math.max(0, number(DEFAULT_PICKS, { whole: true })(...args)),
  timeoutMs: number(4000, { min: 1, max: 600_000, whole: true }),
  embeddingModel: value('"provider/model-id" or null', modelReference, null),
  modules: block({
    skillRouter: flag(true),
    modelRouter: flag(false),
    shortCircuit: flag(true),
    localGate: flag(true),
  }),
  shortCircuit: block({
    trivialAck: flag(true),
    maxAckLength: number(12, { min: 0, whole: true }),
    ackPhrases: strings(),
  }),
});

function modelReference(given: unknown): string | null | undefined {
  if (typeof given !== "string") return given === null ? null : undefined;
  return /^([^/]+\/.+)?$/.test(given.trim()) ? given.trim() || null : undefined;
}

/** The cap on picks wherever no model judges how many fit. */
export function localCap({ maxSelectedSkills }: ScoutSettings): number {
  return maxSelectedSkills || DEFAULT_PICKS;
}

/** A skill that is in both lists is hidden. */
export function correctionOf(name: string, corrections: Corrections): keyof Corrections | undefined {
  return (["hidden", "pinned"] as const).find((list) => findNamed(corrections[list], name) !== undefined);
}
