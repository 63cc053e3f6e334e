import { readFileSync } from "node:fs";
import { type Api, getSupportedThinkingLevels, type Model, type ModelThinkingLevel } from "@earendil-works/pi-ai";
import { clip, oneLine } from "../../text/plain.ts";
import type { AuditModel } from "../audit.ts";
import { isPhysical, modelId, THINKING_LEVELS } from "../models.ts";

/** The two keys of pi-escalate.json. */
export type OracleSettings = AuditModel;

export interface Oracle {
  model: Model<Api>;
  level: ModelThinkingLevel;
}

export interface Invalid {
  kind: "invalid";
  /** One line, without its full stop. */
  cause: string;
}

export type SavedSettings = { kind: "saved"; settings: OracleSettings } | { kind: "absent" } | Invalid;

export interface Catalog {
  getAll(): Model<Api>[];
  hasConfiguredAuth(model: Model<Api>): boolean;
}

export function readSettings(file: string): SavedSettings {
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
  if (typeof json !== "object" || json === null || Array.isArray(json)) return invalid("it is not a JSON object");
  const values = new Map<string, unknown>();
  for (const [written, value] of Object.entries(json)) {
    const key = ["model", "reasoningLevel"].find((known) => fold(known) === fold(written));
    if (!key) return invalid(`the key ${quote(written)} is unknown; the keys are "model" and "reasoningLevel"`);
    if (values.has(key)) return invalid(`"${key}" is given twice`);
    values.set(key, value);
  }
  const model = values.get("model");
  if (typeof model !== "string" || !/^[^/]+\/./.test(model.trim()))
    return invalid('"model" must be "provider/model-id"');
  const level = values.get("reasoningLevel") ?? "high";
  const reasoningLevel = THINKING_LEVELS.find((known) => typeof level === "string" && known === fold(level));
  if (!reasoningLevel) {
    return invalid(`"reasoningLevel" is ${quote(level)}, which is not one of ${THINKING_LEVELS.join(", ")}`);
  }
  return { kind: "saved", settings: { model: model.trim(), reasoningLevel } };
}

/** Checks settings against the models that Pi has now. Pi itself would silently lower an unsupported level. */
export function resolveOracle(settings: OracleSettings, catalog: Catalog): { kind: "ready"; oracle: Oracle } | Invalid {
  const alike = catalog.getAll().filter((model) => fold(modelId(model)) === fold(settings.model));
  const model = alike.length === 1 ? alike[0] : alike.find((other) => modelId(other) === settings.model);
  if (!model) return invalid(`Pi has no model ${quote(settings.model)}`);
  if (!isPhysical(model)) return invalid(`${modelId(model)} is a virtual model, which routes to others`);
  if (!catalog.hasConfiguredAuth(model)) return invalid(`${model.provider} has no credentials (see /login)`);
  const levels = getSupportedThinkingLevels(model);
  if (!levels.includes(settings.reasoningLevel)) {
    return invalid(`${modelId(model)} has no thinking level "${settings.reasoningLevel}", only ${levels.join(", ")}`);
  }
  return { kind: "ready", oracle: { model, level: settings.reasoningLevel } };
}

export function settingsOf({ model, level }: Oracle): OracleSettings {
  return { model: modelId(model), reasoningLevel: level };
}

/** "provider/model-id · thinking high" */
export function describeOracle({ model, level }: Oracle): string {
  return `${modelId(model)} · thinking ${level}`;
}

function fold(text: string): string {
  return text.trim().toLowerCase();
}

function quote(value: unknown): string {
  return clip(JSON.stringify(value), 100);
}

function invalid(cause: string): Invalid {
  return { kind: "invalid", cause: oneLine(cause) };
}
