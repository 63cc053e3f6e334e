import { type Api, getSupportedThinkingLevels, type Model, type ModelThinkingLevel } from "@earendil-works/pi-ai";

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
