import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ModelDirectory } from "../../../base/models.ts";
import { modelOfRole, type Role } from "./roles.ts";

export interface ModelAndLevel {
  model: Model<Api>;
  level: ModelThinkingLevel;
}

export interface RouteInputs {
  current: ModelAndLevel;
  /** What the user chose, before any routing. */
  own: ModelAndLevel;
  /** Whether the user chose `current` since the last decision. */
  justPicked: boolean;
  tokens: number;
  hasImages: boolean;
}

export interface Route {
  /** Absent when the selection stays as it is. */
  to?: ModelAndLevel;
  /** Why the role was not followed. */
  declined?: string;
}

/** Room for the answer. It is Pi's default reserve, below which a compaction would follow the switch at once. */
const RESERVE_TOKENS = 16_384;

export function planRoute(role: Role | undefined, situation: RouteInputs, directory: ModelDirectory): Route {
  const { current, own, justPicked } = situation;
  if (justPicked) return { declined: role && "your pick" };
  // An earlier route must not strand a turn on a model that cannot take it.
  const fallback = unfit(current.model, situation) && !unfit(own.model, situation) ? own : undefined;
  if (!role) return { to: fallback };
  const resolved = modelOfRole(role, directory);
  if (resolved.kind === "unusable") return { to: fallback, declined: resolved.reason };
  const model = resolved.kind === "ready" ? resolved.model : own.model;
  const staying = model.provider === current.model.provider && model.id === current.model.id;
  const declined = staying && !fallback ? undefined : unfit(model, situation);
  return declined ? { to: fallback, declined } : { to: { model, level: role.thinking ?? own.level } };
}

function unfit({ input, contextWindow }: Model<Api>, { hasImages, tokens }: RouteInputs): string | undefined {
  if (hasImages && !input.includes("image")) return "no images";
  return tokens + Math.min(RESERVE_TOKENS, contextWindow / 4) > contextWindow ? "small window" : undefined;
}
