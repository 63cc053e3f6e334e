import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";
import { modelId, THINKING_LEVELS } from "../models.ts";
import type { Finding } from "../systems.ts";
import { Fields, findNamed, FLAG, type Kind, TEXT } from "./fields.ts";

export interface Role {
  name: string;
  /** `provider/id` or a bare id. Null stands for the user's own model. */
  model: string | null;
  thinking?: ModelThinkingLevel;
  description: string;
  /** Kept from the model router. */
  hidden: boolean;
}

export interface Roles {
  all: readonly Role[];
  defaultRole: string;
}

export interface ModelDirectory {
  getAll(): Model<Api>[];
  /** The models that have credentials. */
  getAvailable(): Model<Api>[];
}

export type RoleModel =
  | { kind: "own" }
  | { kind: "ready"; model: Model<Api> }
  | { kind: "unusable"; reason: "not found" | "no credentials" };

const BUILT_IN: readonly Omit<Role, "model">[] = [
  { name: "default", thinking: "medium", hidden: false, description: "Ordinary coding: features, fixes and tests" },
  {
    name: "heavy",
    thinking: "high",
    hidden: false,
    description: "Architecture, difficult bugs, changes to many files",
  },
  { name: "fast", thinking: "low", hidden: false, description: "Small edits and quick questions" },
  { name: "utility", thinking: "off", hidden: true, description: "Background chores, such as scout's own decisions" },
];

const MODEL: Kind<string | null> = {
  expected: '"provider/model-id" or null',
  read: (value) => (value === null ? null : typeof value === "string" ? value.trim() || null : undefined),
};

const THINKING: Kind<ModelThinkingLevel> = {
  expected: `one of ${THINKING_LEVELS.join(", ")}`,
  read: (value) => (typeof value === "string" ? findNamed(THINKING_LEVELS, value, String) : undefined),
};

/** Reads the `modelRoles` block over the built-in roles, and adds to `findings` what is wrong with it. */
export function parseRoles(block: unknown, findings: Finding[]): Roles {
  const modelRoles = new Fields({ modelRoles: block }, findings).block("modelRoles", ["defaultRole", "roles"]);
  const roles = modelRoles.block("roles");
  // A built-in role keeps the user's spelling, since that is the key under which /roles saves it.
  const builtIn = BUILT_IN.map(({ name }) => findNamed(roles.keys, name, String) ?? name);
  const all = [...new Set([...builtIn, ...roles.keys])].map((name): Role => {
    const base = BUILT_IN[builtIn.indexOf(name)];
    const fields = roles.block(name, ["model", "thinking", "description", "hidden"]);
    return {
      name,
      model: fields.get("model", MODEL) ?? null,
      thinking: fields.get("thinking", THINKING) ?? base?.thinking,
      description: fields.get("description", TEXT) ?? base?.description ?? "",
      hidden: fields.get("hidden", FLAG) ?? base?.hidden ?? false,
    };
  });
  return { all, defaultRole: modelRoles.get("defaultRole", TEXT) || "default" };
}

export function findRole(roles: readonly Role[], name: string): Role | undefined {
  return findNamed(roles, name, (role) => role.name);
}

/** An unknown name stands for the default role. If that is unknown too, the user's own model applies. */
export function roleOrDefault({ all, defaultRole }: Roles, name: string): Role | undefined {
  return findRole(all, name) ?? findRole(all, defaultRole);
}

/** The role that a model plays when the router did not choose it. */
export function roleOfModel({ all, defaultRole }: Roles, model: Model<Api>): Role | undefined {
  const unbound = all.filter((role) => role.model === null);
  return all.find((role) => role.model === modelId(model)) ?? findRole(unbound, defaultRole) ?? unbound[0];
}

export function resolveModel(reference: string | null | undefined, directory: ModelDirectory): RoleModel {
  if (!reference) return { kind: "own" };
  const among = (models: Model<Api>[]): Model<Api> | undefined =>
    findNamed(models, reference, reference.includes("/") ? modelId : ({ id }) => id);
  const model = among(directory.getAvailable());
  if (model) return { kind: "ready", model };
  return { kind: "unusable", reason: among(directory.getAll()) ? "no credentials" : "not found" };
}

/** Settings that name a role which does not exist. */
export function unknownRoleFindings(roles: Roles, sideAgentRole: string): Finding[] {
  const fix = `Use one of ${roles.all.map(({ name }) => name).join(", ")}, then /reload.`;
  const uses = [
    ["modelRoles.defaultRole", roles.defaultRole, "your own model"],
    ["scout.sideAgentRole", sideAgentRole, "the default role"],
  ] as const;
  return uses
    .filter(([, name]) => !findRole(roles.all, name))
    .map(([key, name, instead]) => ({
      problem: `The setting "${key}" names the unknown role "${name}", so ${instead} applies.`,
      fix,
    }));
}

export function unusableModelFindings({ all }: Roles, directory: ModelDirectory): Finding[] {
  return all.flatMap(({ name, model }) => {
    const resolved = resolveModel(model, directory);
    if (resolved.kind !== "unusable") return [];
    const fix = resolved.reason === "not found" ? "Choose one in /roles." : "Run /login, or choose another in /roles.";
    return [{ problem: `The role "${name}" cannot use its model ${model}: ${resolved.reason}.`, fix }];
  });
}
