import { type ModelChoice, modelOptions, THINKING_LEVELS } from "../../../base/models.ts";
import { listRoles, OWN_LEVEL, OWN_MODEL, type RoleList } from "./role-list.ts";
import { saveSettings } from "../../../host/settings.ts";
import { openPanel } from "../../../host/screen/show.ts";
import { say } from "../../../host/screen/output.ts";
import type { Session } from "../../../host/suite.ts";
import type { Scout } from "../scout.ts";

/** Opens the picker for one role, and saves the choice. With `cheap`, it needs a model of its own, and the cheapest come first. */
export async function chooseModel(session: Session, scout: Scout, name: string, { cheap = false } = {}): Promise<void> {
  const row = rolesOf(session, scout).rows.find((candidate) => candidate.name === name);
  if (!row) return;
  const own = { id: OWN_MODEL, name: "whichever you have selected", levels: THINKING_LEVELS };
  const available = session.ctx.modelRegistry.getAvailable();
  const models = cheap
    ? modelOptions(available.toSorted((a, b) => a.cost.input - b.cost.input))
    : [own, ...modelOptions(available)];
  const choice = await session.scope.wait(
    openPanel<"ModelPicker", ModelChoice>(session, "ModelPicker", (close) => ({
      subject: `Role ${name}:`,
      models: models.map((model) => ({
        ...model,
        levels: row.thinking === OWN_LEVEL ? [OWN_LEVEL, ...model.levels] : model.levels,
      })),
      current: { model: row.model, level: row.thinking },
      alwaysSave: true,
      onDone: close,
    })),
  );
  if (choice) await save(session, scout, name, choice);
}

export function rolesOf({ ctx }: Session, { config }: Scout): RoleList {
  return listRoles(config.roles, config.settings.sideAgentRole, ctx.modelRegistry);
}

async function save(
  { ctx }: Session,
  { config, side }: Scout,
  name: string,
  { model, level }: ModelChoice,
): Promise<void> {
  const choice = {
    model: model === OWN_MODEL ? null : model,
    thinking: THINKING_LEVELS.find((known) => known === level),
  };
  const fields = ["model", "thinking"] as const;
  const result = await saveSettings(
    fields.map((field) => ({ path: ["modelRoles", "roles", name, field], change: () => choice[field] })),
  );
  if (result.kind === "failed") return say(ctx, `The role was not saved. ${result.problem}`, "error");
  // Pi reads its settings again only at /reload.
  const overridden = fields.filter((field) => config.setByProject(name, field));
  const applied = Object.fromEntries(
    fields.filter((field) => !overridden.includes(field)).map((field) => [field, choice[field]]),
  );
  const all = config.roles.all.map((role) => (role.name === name ? { ...role, ...applied } : role));
  config.roles = { ...config.roles, all };
  side.forgetFailures();
  const saved = `Saved the role ${name}: ${model}, thinking ${level}.`;
  if (overridden.length === 0) say(ctx, saved);
  else say(ctx, `${saved} In this project, .pi/settings.json overrides its ${overridden.join(" and ")}.`, "warning");
}
