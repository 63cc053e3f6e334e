import { readSettings, settingsFiles } from "../../host/settings.ts";
import type { Suite } from "../../host/suite.ts";
import { hasBlock, readBlock } from "../../base/settings/schema.ts";
import type { Finding } from "../../base/systems.ts";
import { MODEL_ROLES, readRoles, type Roles, unknownRoleFindings } from "./roles/roles.ts";
import { type Corrections, SCOUT_SETTINGS, type ScoutSettings } from "./settings.ts";

/** The settings in force. The toggles and corrections replace `settings`, and /roles replaces `roles`. */
export interface Config {
  settings: ScoutSettings;
  roles: Roles;
  readonly findings: readonly Finding[];
  /** The part of `settings` that no command can undo. */
  readonly projectCorrections: Corrections;
  /** Whether the project's settings decide this field of a role. */
  setByProject(role: string, field: "model" | "thinking"): boolean;
}

export function readConfig({ pi, session: { ctx } }: Suite): Config {
  const files = settingsFiles(ctx);
  const global = readBlock(files.global, "scout", SCOUT_SETTINGS).settings;
  const project = readBlock(files.project, "scout", SCOUT_SETTINGS);
  // Pi merges field by field, but settings written for pi-scout rely on a project's block replacing the global one.
  const { settings, findings } = hasBlock(files.project, "scout") ? project : readSettings(pi, "scout", SCOUT_SETTINGS);
  const both = (list: keyof Corrections): string[] => [...new Set([...global[list], ...settings[list]])];
  const roles = readRoles(pi.getSettings());
  const projectRoles = readBlock(files.project, "modelRoles", MODEL_ROLES).settings.roles;
  return {
    settings: { ...settings, pinned: both("pinned"), hidden: both("hidden") },
    roles: roles.settings,
    findings: [...findings, ...roles.findings, ...unknownRoleFindings(roles.settings, settings.sideAgentRole)],
    projectCorrections: project.settings,
    setByProject: (role, field) => projectRoles.get(role)?.[field] !== undefined,
  };
}
