// Turns flags into a goal's options, and records the files that those options watch.
import { modelId, resolveModel } from "../../../base/models.ts";
import { type Flags, mergeFlags } from "./flags.ts";
import type { Goal } from "../goal.ts";
import type { GoalOptions } from "../schema.ts";
import { gapsAtStart, recordFiles } from "../checks/baseline.ts";
import { CHECKS } from "../checks/check-list.ts";
import type { CheckSetup, ProofDeps } from "../checks/check.ts";
import type { Prepared } from "../checks/proof.ts";
import type { Finding } from "../../../base/systems.ts";

/** For a new goal. Typed flags win over the standing ones. */
export async function prepareStart(
  goal: Goal,
  typed: Flags,
  standing: Flags | Finding,
  deps: ProofDeps,
): Promise<Prepared> {
  if ("problem" in standing) return { reason: `${standing.problem} ${standing.fix}` };
  const prepared = await prepare({ goal, isNew: true, flags: mergeFlags(standing, typed), typed, deps });
  const folder = deps.store.folder(goal.id);
  // A background goal has its record by now.
  if ("reason" in prepared && !folder.read()) folder.remove();
  return prepared;
}

export async function prepareResume(goal: Goal, typed: Flags, deps: ProofDeps): Promise<Prepared> {
  const prepared = await prepare({ goal, isNew: false, flags: typed, typed, deps });
  return goal.baseline || "reason" in prepared
    ? prepared
    : { ...prepared, baseline: { ...prepared.baseline, late: true } };
}

async function prepare(given: Omit<CheckSetup, "options" | "baseline" | "warnings">): Promise<Prepared> {
  const { goal, flags, typed, deps } = given;
  const before = goal.options;
  const { folders, auditor } = deps;
  const asker = flags.audit ? "audit" : flags.consult ? "consult" : undefined;
  const settled = asker && (await auditor.settle());
  if (asker && settled?.kind === "unavailable") {
    const source = typed[asker] ? "" : ` It comes from goal.defaultFlags, and --no-${asker} leaves it out.`;
    return { reason: `--${asker} needs the oracle.${source} ${settled.reason}` };
  }
  const oracle = settled?.kind === "ready" ? settled.oracle : undefined;
  const options: GoalOptions = {
    ...before,
    limits: { ...before.limits, ...flags.limits },
    retry: flags.retry ?? before.retry,
  };
  if (flags.audit !== undefined) options.oracle = flags.audit ? oracle : undefined;
  if (flags.limits.turns !== undefined) options.defaultTurns = undefined;
  if (flags.fallback) {
    options.fallback = [];
    for (const name of flags.fallback) {
      const found = resolveModel(name, deps.models);
      const source = typed.fallback ? "" : " It comes from goal.defaultFlags, and --no-fallback leaves it out.";
      if (found.kind === "unusable")
        return { reason: `--fallback cannot use ${name}: ${found.reason}.${source} /model lists the usable ones.` };
      options.fallback.push(modelId(found.model));
    }
  }
  if (flags.plan !== undefined) options.noPlan = !flags.plan;
  if (flags.consult !== undefined)
    options.consult = oracle && flags.consult ? { oracle, times: flags.consult } : undefined;

  const setup: CheckSetup = {
    ...given,
    options,
    baseline: { checkers: [], protected: [], ...goal.baseline },
    warnings: [],
  };
  for (const check of CHECKS) {
    const reason = await check.prepare?.(setup);
    if (reason) return { reason };
  }
  // Last of all, so that what a check has written is not the goal's work.
  const baseline = { ...setup.baseline, ...(!goal.baseline && (await recordFiles(folders))) };
  const gaps = gapsAtStart(baseline).map((gap) => `The result will be flagged, since ${gap}.`);
  return { options, baseline, warnings: [...setup.warnings, ...gaps] };
}
