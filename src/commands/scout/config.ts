import { getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
import { isObject } from "../../engine/scout/fields.ts";
import { parseRoles, type Roles, unknownRoleFindings } from "../../engine/scout/roles.ts";
import { parseSettings, type ScoutSettings } from "../../engine/scout/settings.ts";
import type { Finding } from "../../engine/systems.ts";
import type { Suite } from "../../host/suite.ts";

interface Blocks {
  scout?: unknown;
  modelRoles?: { roles?: Record<string, unknown> };
}

/** The settings in force. The toggles replace `settings`, and /roles replaces `roles`. */
export interface Config {
  settings: ScoutSettings;
  roles: Roles;
  readonly findings: readonly Finding[];
  /** Whether the project's settings decide this field of a role. */
  setByProject(role: string, field: string): boolean;
}

export function readConfig({ pi, session: { ctx } }: Suite): Config {
  const merged = pi.getSettings() as Blocks;
  const projectTrusted = ctx.isProjectTrusted();
  const project = SettingsManager.create(ctx.cwd, getAgentDir(), { projectTrusted }).getProjectSettings() as Blocks;
  const findings: Finding[] = [];
  // Pi merges field by field, but settings written for pi-scout rely on a project's block replacing the global one.
  const settings = parseSettings(project.scout ?? merged.scout, findings);
  const roles = parseRoles(merged.modelRoles, findings);
  return {
    settings,
    roles,
    findings: [...findings, ...unknownRoleFindings(roles, settings.sideAgentRole)],
    setByProject(role, field) {
      const fields = project.modelRoles?.roles?.[role];
      return isObject(fields) && field in fields;
    },
  };
}
