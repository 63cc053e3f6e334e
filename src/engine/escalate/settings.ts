import { readFileSync } from "node:fs";
import {
  type Api,
  clampThinkingLevel,
  getSupportedThinkingLevels,
  type Model,
  type ModelThinkingLevel,
} from "@earendil-works/pi-ai";
import { clip, oneLine } from "../../base/text/plain.ts";
import type { AuditModel } from "../shared/auditor.ts";
import { isObject } from "../../base/json.ts";
import { isPhysical, type ModelDirectory, modelId, resolveModel, THINKING_LEVELS } from "../../base/models.ts";
import { block, readWhole } from "../../base/settings/schema.ts";
import { oneOf, text } from "../../base/settings/values.ts";

/** The two keys of pi-escalate.json. */
export type OracleSettings = AuditModel;

export interface Oracle {
  model: Model<Api>;
  level: ModelThinkingLevel;
}

interface UnusableOracle {
  kind: "invalid";
  /** One line, without its full stop. */
  cause: string;
}

export type SavedSettings = { kind: "saved"; settings: OracleSettings } | { kind: "absent" } | UnusableOracle;

type Resolved = { kind: "ready"; oracle: Oracle } | UnusableOracle;

const USUAL_LEVEL = "high";
const SAVED_ORACLE = block({ model: text(undefined), reasoningLevel: oneOf(USUAL_LEVEL, THINKING_LEVELS) });

export function readOracleFile(file: string): SavedSettings {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return { kind: "absent" };
    if (code) return invalid(`it cannot be read (${code})`);
    return invalid(`it is not valid UTF-8 JSON${/ \(line \d+ column \d+\)$/.exec(message)?.[0] ?? ""}`);
  }
  return parseSettings(json);
}

function parseSettings(json: unknown): SavedSettings {
  if (!isObject(json)) return invalid("it is not a JSON object");
  const { settings, findings } = readWhole(json, SAVED_ORACLE);
  const { model, reasoningLevel } = settings;
  if (findings[0]) return invalid(findings[0].cause);
  if (!model || !/^[^/]+\/./.test(model)) return invalid('"model" must be "provider/model-id"');
  return { kind: "saved", settings: { model, reasoningLevel } };
}

/** Checks settings against the models that Pi has now. Pi itself would silently lower an unsupported level. */
export function resolveOracle({ model: name, reasoningLevel }: OracleSettings, models: ModelDirectory): Resolved {
  const resolved = resolveModel(name, models);
  if (!("model" in resolved)) return invalid(`Pi has no model ${clip(JSON.stringify(name), 100)}`);
  const { model } = resolved;
  if (!isPhysical(model)) return invalid(`${modelId(model)} is a virtual model, which routes to others`);
  if (resolved.kind === "unusable") return invalid(`${model.provider} has no credentials (see /login)`);
  const levels = getSupportedThinkingLevels(model);
  if (!levels.includes(reasoningLevel)) {
    return invalid(`${modelId(model)} has no thinking level "${reasoningLevel}", only ${levels.join(", ")}`);
  }
  return { kind: "ready", oracle: { model, level: reasoningLevel } };
}

/** A model as `--model` and `oracle.fallback` name it: `provider/id:level`, or else at its level nearest to `usual`. */
export function oracleNamed(name: string, usual: ModelThinkingLevel | undefined, models: ModelDirectory): Resolved {
  const whole = resolveModel(name, models);
  if ("model" in whole) {
    return resolveOracle(
      { model: name, reasoningLevel: clampThinkingLevel(whole.model, usual ?? USUAL_LEVEL) },
      models,
    );
  }
  const level = THINKING_LEVELS.find((known) => name.toLowerCase().endsWith(`:${known}`));
  const model = level ? name.slice(0, -level.length - 1) : name;
  return resolveOracle({ model, reasoningLevel: level ?? USUAL_LEVEL }, models);
}

export function settingsOf({ model, level }: Oracle): OracleSettings {
  return { model: modelId(model), reasoningLevel: level };
}

/** "provider/model-id · thinking high" */
export function describeOracle({ model, level }: Oracle): string {
  return `${modelId(model)} · thinking ${level}`;
}

function invalid(cause: string): UnusableOracle {
  return { kind: "invalid", cause: oneLine(cause) };
}
