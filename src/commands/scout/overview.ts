import { roleOrDefault, unusableModelFindings } from "../../engine/scout/roles/roles.ts";
import type { Scout } from "../../engine/scout/scout.ts";
import type { Finding, SystemReport } from "../../base/systems.ts";
import { isBilledTo, spendOf } from "../../base/usage.ts";
import type { Suite } from "../../host/suite.ts";
import { chooseModel } from "../../engine/scout/roles/role-choice.ts";
import { learnOffer } from "./learn.ts";
import { showScout } from "./scout.ts";

/** Scout's part of /sidekicks. */
export async function describeScout(suite: Suite, scout: Scout): Promise<SystemReport> {
  const { session } = suite;
  const { modelRegistry, sessionManager } = session.ctx;
  const { findings, roles, settings } = scout.config;
  const choose = (role: string, label: string, effect: string, cheap = false): Finding["action"] => ({
    label,
    change: `You choose a model, which is saved as the role "${role}" in your global settings.json. ${effect}`.trim(),
    apply: () => chooseModel(session, scout, role, { cheap }),
  });
  const unusable = unusableModelFindings(roles, modelRegistry).map(({ role, ...finding }) => ({
    ...finding,
    action: choose(role, "choose a model", ""),
  }));
  const side = roleOrDefault(roles, settings.sideAgentRole);
  const offer = side?.model === null &&
    scout.skills.plan().kind === "route" && {
      problem: "Scout has no side model, so its own search picks every skill.",
      fix: `Give the role ${side.name} a cheap model in /roles.`,
      optional: true,
      action: choose(
        side.name,
        "choose a side model",
        "Scout then pays for one small request to it whenever its own search is unsure.",
        true,
      ),
    };
  const embeddings = settings.enabled ? ((await (await scout.meaning?.get())?.check()) ?? []) : [];
  return {
    state: scout.state,
    spent: spendOf(sessionManager.getEntries().filter((entry) => isBilledTo("scout", entry))),
    findings: [...findings, ...unusable, ...embeddings, ...(await learnOffer(suite, scout)), ...(offer ? [offer] : [])],
    settingKeys: ["scout", "modelRoles"],
    openView: () => showScout(session, scout),
  };
}
