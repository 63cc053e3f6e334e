import { type Api, getSupportedThinkingLevels, type Model, type ModelThinkingLevel } from "@earendil-works/pi-ai";
import { findNamed } from "./text/names.ts";

export const THINKING_LEVELS: readonly ModelThinkingLevel[] = [
  "off",
  "minimal",
  "low",
  "medium",
  "high",
  "xhigh",
  "max",
];

/** One row of the model picker. */
export interface ModelOption {
  id: string;
  name: string;
  contextWindow?: number;
  /** Dollars per million tokens. */
  price?: { input: number; output: number };
  levels: readonly string[];
}

export interface ModelChoice {
  model: string;
  level: string;
}

export interface ModelDirectory {
  getAll(): Model<Api>[];
  /** The models that have credentials. */
  getAvailable(): Model<Api>[];
}

export type ResolvedModel =
  | { kind: "ready"; model: Model<Api> }
  | { kind: "unusable"; reason: "not found" }
  | { kind: "unusable"; reason: "no credentials"; model: Model<Api> };

/** Finds `provider/id` or a bare id, in any letter case. A bare id means the first such model with credentials. */
export function resolveModel(reference: string, directory: ModelDirectory): ResolvedModel {
  const among = (models: Model<Api>[]): Model<Api> | undefined =>
    findNamed(models, reference, reference.includes("/") ? modelId : ({ id }) => id);
  const ready = among(directory.getAvailable());
  if (ready) return { kind: "ready", model: ready };
  const model = among(directory.getAll());
  return model ? { kind: "unusable", reason: "no credentials", model } : { kind: "unusable", reason: "not found" };
}

export function modelId(model: Pick<Model<Api>, "provider" | "id">): string {
  return `${model.provider}/${model.id}`;
}

/** Whether the model answers by itself, as opposed to routing to another. */
export function isPhysical(model: Model<Api>): boolean {
  return model.api !== "pi-virtual";
}

export function modelOptions(models: readonly Model<Api>[]): ModelOption[] {
  return models.filter(isPhysical).map((model) => ({
    id: modelId(model),
    name: model.name,
    contextWindow: model.contextWindow,
    price: model.cost,
    levels: getSupportedThinkingLevels(model),
  }));
}
