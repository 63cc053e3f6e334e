import type { Finding } from "../systems.ts";
import { Fields, FLAG, type Kind, TEXT } from "./fields.ts";

export type ModuleName = "skillRouter" | "modelRouter" | "shortCircuit" | "localGate";
export type Modules = Readonly<Record<ModuleName, boolean>>;

export interface AckRule {
  trivialAck: boolean;
  maxAckLength: number;
  ackPhrases: readonly string[];
}

export interface ScoutSettings {
  enabled: boolean;
  sideAgentRole: string;
  /** 0 lifts the cap on the side model's picks. */
  maxSelectedSkills: number;
  timeoutMs: number;
  modules: Modules;
  shortCircuit: AckRule;
}

const DEFAULT_PICKS = 5;
const LONGEST_TIMEOUT_MS = 600_000;

const PHRASES: Kind<string[]> = {
  expected: "a list of strings",
  read: (value) => (Array.isArray(value) && value.every((item) => typeof item === "string") ? value : undefined),
};

function wholeNumber(expected: string, least = -Infinity, most = Infinity): Kind<number> {
  return {
    expected,
    read: (value) =>
      typeof value === "number" && Number.isInteger(value) && value >= least && value <= most ? value : undefined,
  };
}

/** Reads the `scout` block, and adds to `findings` what is wrong with it. */
export function parseSettings(block: unknown, findings: Finding[]): ScoutSettings {
  const keys = ["enabled", "sideAgentRole", "maxSelectedSkills", "timeoutMs", "modules", "shortCircuit"];
  const scout = new Fields({ scout: block }, findings).block("scout", keys);
  const modules = scout.block("modules", ["skillRouter", "modelRouter", "shortCircuit", "localGate"]);
  const ack = scout.block("shortCircuit", ["trivialAck", "maxAckLength", "ackPhrases"]);
  const milliseconds = wholeNumber(`whole milliseconds from 1 to ${LONGEST_TIMEOUT_MS}`, 1, LONGEST_TIMEOUT_MS);
  return {
    enabled: scout.get("enabled", FLAG) ?? true,
    sideAgentRole: scout.get("sideAgentRole", TEXT) || "utility",
    maxSelectedSkills: Math.max(0, scout.get("maxSelectedSkills", wholeNumber("a whole number")) ?? DEFAULT_PICKS),
    timeoutMs: scout.get("timeoutMs", milliseconds) ?? 4000,
    modules: {
      skillRouter: modules.get("skillRouter", FLAG) ?? true,
      modelRouter: modules.get("modelRouter", FLAG) ?? false,
      shortCircuit: modules.get("shortCircuit", FLAG) ?? true,
      localGate: modules.get("localGate", FLAG) ?? true,
    },
    shortCircuit: {
      trivialAck: ack.get("trivialAck", FLAG) ?? true,
      maxAckLength: ack.get("maxAckLength", wholeNumber("a whole number, 0 or more", 0)) ?? 12,
      ackPhrases: ack.get("ackPhrases", PHRASES) ?? [],
    },
  };
}

/** The cap on picks wherever no model judges how many fit. */
export function localCap({ maxSelectedSkills }: ScoutSettings): number {
  return maxSelectedSkills || DEFAULT_PICKS;
}
