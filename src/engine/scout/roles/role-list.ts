import { type ModelDirectory, modelId } from "../../../base/models.ts";
import { modelOfRole, roleOrDefault, type Roles } from "./roles.ts";

export interface RoleRow {
  name: string;
  model: string;
  /** Why the model cannot be used. */
  problem?: string;
  thinking: string;
  description: string;
  tags: string[];
}

export interface RoleList {
  rows: RoleRow[];
  defaultRole: string;
}

export const OWN_MODEL = "current model";
export const OWN_LEVEL = "unchanged";

export function listRoles(roles: Roles, sideAgentRole: string, directory: ModelDirectory): RoleList {
  const side = roleOrDefault(roles, sideAgentRole);
  const rows = roles.all.map((role): RoleRow => {
    const resolved = modelOfRole(role, directory);
    return {
      name: role.name,
      model: resolved.kind === "ready" ? modelId(resolved.model) : (role.model ?? OWN_MODEL),
      problem: resolved.kind === "unusable" ? resolved.reason : undefined,
      thinking: role.thinking ?? OWN_LEVEL,
      description: role.description,
      tags: [...(role === side ? ["side model"] : []), ...(role.hidden ? ["hidden"] : [])],
    };
  });
  return { rows, defaultRole: roles.defaultRole };
}

export function describeRoles({ rows, defaultRole }: RoleList): string {
  const line = ({ name, model, problem, thinking, tags }: RoleRow): string =>
    [`${name}: ${model}${problem ? ` (${problem})` : ""}`, `thinking ${thinking}`, ...tags].join(", ");
  return [...rows.map(line), `Default role: ${defaultRole}`].join("\n");
}
