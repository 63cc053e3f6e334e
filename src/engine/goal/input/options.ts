// Turns flags into a goal's options, and records the files that those options watch.
import { modelId, resolveModel } from "../../../base/models.ts";
import { type Flags, mergeFlags } from "./flags.ts";
import type { Goal } from "../goal.ts";
import type { GoalOptions } from "../schema.ts";
import type { Prepared } from "../checks/proof.ts";
import { takeBaseline } from "../checks/baseline.ts";
import type { ProofDeps } from "../checks/judge.ts";
import { programsOf } from "../checks/shell-words.ts";
import type { Finding } from "../../../base/systems.ts";

/** For a new goal. Typed flags win over the standing ones. */
export async function prepareStart(
  goal: Pick<Goal, "objective" | "options">,
  typed: Flags,
  standing: Flags | Finding,
  deps: ProofDeps,
): Promise<Prepared> {
  if ("problem" in standing) return { reason: `${standing.problem} ${standing.fix}` };
  return prepare(goal, mergeFlags(standing, typed), typed, deps);
}

export async function prepareResume(goal: Goal, typed: Flags, deps: ProofDeps): Promise<Prepared> {
  const prepared = await prepare(goal, typed, typed, deps);
  return goal.baseline || "reason" in prepared
    ? prepared
    : { ...prepared, baseline: { ...prepared.baseline, late: true } };
}

async function prepare(
  { objective, options: before, baseline: earlier }: Pick<Goal, "objective" | "options" | "baseline">,
  flags: Flags,
  typed: Flags,
  deps: ProofDeps,
): Promise<Prepared> {
  const { folders, auditor } = deps;
  const asker = flags.audit ? "audit" : flags.consult ? "consult" : undefined;
  const settled = asker && (await auditor.settle());
  if (asker && settled?.kind === "unavailable") {
    const source = typed[asker] ? "" : ` It comes from goal.defaultFlags, and --no-${asker} leaves it out.`;
    return { reason: `--${asker} needs the oracle.${source} ${settled.reason}` };
  }
  const oracle = settled?.kind === "ready" ? settled.oracle : undefined;
  const patterns = new Set(mergeFlags({ limits: {}, protect: before.protect }, flags).protect);
  const options: GoalOptions = {
    ...before,
    limits: { ...before.limits, ...flags.limits },
    retry: flags.retry ?? before.retry,
    verify: (flags.verify ?? before.verify) || undefined,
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

  const warnings = flags.verify ? await missingPrograms(flags.verify, deps) : [];
  const kept = earlier && flags.unprotect ? { ...earlier, protected: [] } : earlier;
  for (;;) {
    options.protect = patterns.size > 0 ? [...patterns] : undefined;
    const baseline = await takeBaseline(folders, { objective, ...options }, kept);
    if (!("reason" in baseline)) return { options, baseline, warnings };
    if (typed.protect?.includes(baseline.pattern)) return baseline;
    // A standing pattern cannot suit every project.
    warnings.push(`${baseline.reason} The goal goes without it.`);
    patterns.delete(baseline.pattern);
  }
}

/** A mistyped program would otherwise show only at the first claim, hours later. */
async function missingPrograms(verify: string, deps: ProofDeps): Promise<string[]> {
  const programs = [...new Set(programsOf(verify))];
  const warnings: string[] = [];
  if (programs.length === 0) return warnings;
  const lookUp = programs.map((program) => `command -v ${program} >/dev/null || echo ${program}`).join("\n");
  await deps.runCommand(lookUp, (line) => {
    if (!programs.includes(line)) return;
    warnings.push(
      `The verify command runs ${line}, which was not found. If that is a slip, use /goal resume --verify "…".`,
    );
  });
  return warnings;
}
