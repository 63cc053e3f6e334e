import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";
import { findNamed } from "../../../base/text/names.ts";
import {
  type ModelDirectory,
  modelId,
  type ResolvedModel,
  resolveModel,
  THINKING_LEVELS,
} from "../../../base/models.ts";
import { block, named, type Read, readBlock, value } from "../../../base/settings/schema.ts";
import { flag, oneOf, text } from "../../../base/settings/values.ts";
import type { Finding } from "../../../base/systems.ts";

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

export type RoleModel = { kind: "own" } | ResolvedModel;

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

const ROLE = block({
  model: value(
    '"provider/model-id" or null',
    (given) => (given === null ? null : typeof given === "string" ? given.trim() || null : undefined),
    undefined,
  ),
  thinking: oneOf(undefined, THINKING_LEVELS),
  description: text(undefined),
  hidden: flag(undefined),
});

export const MODEL_ROLES = block({ defaultRole: text("default"), roles: named(ROLE) });

/** Reads the `modelRoles` block of a settings file over the built-in roles. */
export function readRoles(file: unknown): Read<Roles> {
  const { settings, findings } = readBlock(file, "modelRoles", MODEL_ROLES);
  const given = [...settings.roles.keys()];
  // A built-in role keeps the user's spelling.
  const builtIn = BUILT_IN.map(({ name }) => findNamed(given, name) ?? name);
  const all = [...new Set([...builtIn, ...given])].map((name): Role => {
    const base = BUILT_IN[builtIn.indexOf(name)];
    const fields = settings.roles.get(name);
    return {
      name,
      model: fields?.model ?? null,
      thinking: fields?.thinking ?? base?.thinking,
      description: fields?.description ?? base?.description ?? "",
      hidden: fields?.hidden ?? base?.hidden ?? false,
    };
  });
  return { settings: { all, defaultRole: settings.defaultRole }, findings };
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

export function modelOfRole(role: Role | undefined, directory: ModelDirectory): RoleModel {
  return role?.model ? resolveModel(role.model, directory) : { kind: "own" };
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

export function unusableModelFindings({ all }: Roles, directory: ModelDirectory): (Finding & { role: string })[] {
  return all.flatMap((role) => {
    const { name, model } = role;
    const resolved = modelOfRole(role, directory);
    if (resolved.kind !== "unusable") return [];
    const fix = resolved.reason === "not found" ? "Choose one in /roles." : "Run /login, or choose another in /roles.";
    return [{ role: name, problem: `The role "${name}" cannot use its model ${model}: ${resolved.reason}.`, fix }];
  });
}
