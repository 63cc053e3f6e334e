import { MODEL_ROLES, readRoles, type Roles, unknownRoleFindings } from "../../engine/scout/roles.ts";
import { SCOUT_SETTINGS, type ScoutSettings } from "../../engine/scout/settings.ts";
import { hasBlock, readBlock } from "../../engine/settings/schema.ts";
import type { Finding } from "../../engine/systems.ts";
import { readSettings, settingsFiles } from "../../host/settings.ts";
import type { Suite } from "../../host/suite.ts";

/** The settings in force. The toggles replace `settings`, and /roles replaces `roles`. */
export interface Config {
  settings: ScoutSettings;
  roles: Roles;
  readonly findings: readonly Finding[];
  /** Whether the project's settings decide this field of a role. */
  setByProject(role: string, field: "model" | "thinking"): boolean;
}

export function readConfig({ pi, session: { ctx } }: Suite): Config {
  const { project } = settingsFiles(ctx);
  // Pi merges field by field, but settings written for pi-scout rely on a project's block replacing the global one.
  const scout = hasBlock(project, "scout")
    ? readBlock(project, "scout", SCOUT_SETTINGS)
    : readSettings(pi, "scout", SCOUT_SETTINGS);
  const roles = readRoles(pi.getSettings());
  const projectRoles = readBlock(project, "modelRoles", MODEL_ROLES).settings.roles;
  return {
    settings: scout.settings,
    roles: roles.settings,
    findings: [
      ...scout.findings,
      ...roles.findings,
      ...unknownRoleFindings(roles.settings, scout.settings.sideAgentRole),
    ],
    setByProject: (role, field) => projectRoles.get(role)?.[field] !== undefined,
  };
}
