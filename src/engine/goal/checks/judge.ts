import { isDeepStrictEqual } from "node:util";
import { asData } from "../../../base/text/plain.ts";
import type { Claim } from "../evidence.ts";
import { asReason, type Goal } from "../goal.ts";
import { inspectChanges } from "./baseline.ts";
import { CHECKS } from "./check-list.ts";
import type { Objection, ProofDeps, Trial } from "./check.ts";
import { headlineOf, shortList } from "./flags/flag.ts";
import { flagsOnFiles } from "./flags/flags.ts";
import type { CheckRun, Judgement } from "./proof.ts";

/** Tests a claim of completion. The first check that objects ends it. */
export async function judgeClaim(goal: Goal, run: CheckRun, deps: ProofDeps): Promise<Judgement> {
  const work = await inspectChanges(deps.checkpoints, goal, { claim: true, signal: run.signal });
  const trial: Trial = { goal, run, deps, work, checks: {}, flags: [], gaps: [], forAuditor: {} };
  let objection: Objection | void = undefined;
  for (const check of CHECKS) if (!objection && !run.signal.aborted) objection = await check.run(trial);

  const flags = [...shortList(trial.flags), ...shortList(trial.gaps)];
  const claim = { checks: trial.checks, flags: flags.length > 0 ? flags : undefined, modelsWord: run.modelsWord };
  if (objection) {
    const { reason, advice, evidence, pause } = objection;
    const feedback = [`Not complete: ${advice ?? reason}`, evidence && asData("evidence", evidence.trim())];
    const outcome = advice ? "rejected" : "unjudged";
    return { claim: { ...claim, outcome, reason }, feedback: feedback.filter(Boolean).join("\n"), pause };
  }
  const { changes } = work;
  if (!goal.options.strict || !flags[0]) return { claim: { ...claim, outcome: "passed", changes } };
  const more = flags.length > 1 ? `, and ${flags.length - 1} more` : "";
  const reason = asReason(`the claim is flagged: ${headlineOf(flags[0])}${more}`);
  return {
    claim: { ...claim, outcome: "flagged", reason, changes },
    feedback: "Not complete: the user has to accept a flagged claim.",
    pause: { cause: "flagged", reason },
  };
}

/** The model may still write while it sums up, and so may the verify command. */
export async function reviewClaim(goal: Goal, deps: ProofDeps, signal: AbortSignal): Promise<Claim | undefined> {
  const claim = goal.claims.at(-1);
  if (claim?.outcome !== "passed" || !goal.baseline?.tree) return undefined;
  const work = await inspectChanges(deps.checkpoints, goal, { claim: true, signal });
  if (!work.tree || isDeepStrictEqual(work.changes, claim.changes)) return undefined;
  const found = [
    ...(claim.flags ?? []),
    ...shortList(await flagsOnFiles(goal, deps.folders.cwd, work).catch(() => [])),
  ];
  const flags = [...new Map(found.map((flag) => [headlineOf(flag), flag])).values()];
  return { ...claim, changes: work.changes, flags: flags.length > 0 ? flags : undefined };
}
