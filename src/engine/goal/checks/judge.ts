import { isDeepStrictEqual } from "node:util";
import { asData, clip, oneLine } from "../../../base/text/plain.ts";
import type { Auditor, AuditRequest, AuditResult } from "../../shared/auditor.ts";
import type { ModelDirectory } from "../../../base/models.ts";
import type { Checks, Claim } from "../evidence.ts";
import type { Goal } from "../goal.ts";
import { describePlan } from "../plan.ts";
import type { CheckRun, Judgement } from "./proof.ts";
import { describeWords } from "../user-words.ts";
import { inspectChanges, protectedChanges } from "./baseline.ts";
import { EVIDENCE_LENGTH, OutputDigest } from "./output-digest.ts";
import type { Folders } from "../../shared/git/work-tree.ts";

export interface ProofDeps {
  folders: Folders;
  auditor: Auditor;
  models: ModelDirectory;
  /** Resolves with why the command failed, such as "exited with code 1". */
  runCommand(command: string, onLine: (line: string) => void, signal?: AbortSignal): Promise<string | undefined>;
}

const SUMMARY_LENGTH = 400;
const MOST_LISTED = 30;

/** Tests a claim of completion. The cheap checks come first, and the audit, which costs money, last. */
export async function judgeClaim(goal: Goal, run: CheckRun, deps: ProofDeps): Promise<Judgement> {
  const { verify, oracle, protect = [] } = goal.options;
  const checks: Checks = {};
  let flags: string[] | undefined;
  const reject = (reason: string, feedback: string, evidence: string): Judgement => ({
    claim: { outcome: "rejected", reason, checks, flags },
    feedback: `Not complete: ${feedback}\n${asData("evidence", evidence.trim())}`,
  });

  const checkProtected = async (): Promise<Judgement | undefined> => {
    if (protect.length === 0) return undefined;
    const changed = shortList(await protectedChanges(deps.folders.cwd, goal.baseline, protect));
    const [passed, evidence] = [changed.length === 0, changed.join("\n")];
    checks.protect = { passed, summary: passed ? "no protected file differs" : "protected files differ", evidence };
    const advice = "the user has protected these files. Restore them exactly. No claim passes until you do.";
    return passed ? undefined : reject(checks.protect.summary, advice, evidence);
  };
  const unprotected = await checkProtected();
  if (unprotected) return unprotected;

  const { changes, diff, tampering, failure } = await inspectChanges(deps.folders, goal.baseline, !!oracle, run.signal);
  const listed = shortList(tampering);
  const warnings = [...listed, ...(failure ? [`deleted tests could not be looked for: ${failure}`] : [])];
  if (warnings.length > 0) flags = warnings;
  const sentBack = new Set(goal.claims.flatMap((claim) => claim.flags ?? []));
  if (listed.some((line) => !sentBack.has(line))) {
    const advice =
      "tests or checkers that existed at the start are gone or changed, so passing proves less. Restore them, and " +
      "fix the code instead. If the objective needs these changes, claim again and say why. The user will be told.";
    return reject("tests or checkers were deleted or changed", advice, listed.join("\n"));
  }

  let verified: AuditRequest["verify"];
  if (verify) {
    run.onStage("verify");
    const digest = new OutputDigest();
    const failed = await deps.runCommand(verify, (line) => digest.add(line), run.signal);
    const output = digest.text();
    checks.verify = { passed: !failed, summary: failed ?? "exited with code 0", evidence: failed ? output : "" };
    if (failed) {
      const advice = `the verify command failed.\n${asData("command", verify)}`;
      return reject(`the verify command ${failed}`, advice, `${failed}\n${output}`);
    }
    verified = { command: verify, output };
    // The command runs the model's code, which can write too.
    const overwritten = await checkProtected();
    if (overwritten) return overwritten;
  }

  if (oracle) {
    const [plan, userWords] = [describePlan(goal.plan), describeWords(goal.words)];
    const request = { objective: goal.objective, plan, userWords, diff, verify: verified, warnings: flags };
    let result: AuditResult;
    do {
      run.onStage("audit");
      result = await deps.auditor.audit(oracle, request, run.signal, run.beforeRequest);
    } while (result.kind === "failed" && (await run.awaitRetry(result)));
    if (result.kind === "failed") return { claim: { outcome: "unjudged", checks, flags, reason: result.reason } };
    const evidence = clip(result.missing.map((item) => `- ${item}`).join("\n"), EVIDENCE_LENGTH);
    const summary = clip(result.summary, SUMMARY_LENGTH);
    checks.audit = { passed: result.met, summary, evidence };
    const unmet = "the auditor found the objective unmet";
    if (!result.met) return reject(unmet, `${unmet}.`, `${summary}\n${evidence}`);
  }
  return { claim: { outcome: "passed", checks, flags, changes } };
}

/** The model may still write while it sums up, and so may the verify command. */
export async function reviewClaim(goal: Goal, folders: Folders, signal: AbortSignal): Promise<Claim | undefined> {
  const claim = goal.claims.at(-1);
  if (claim?.outcome !== "passed" || !goal.baseline?.tree) return undefined;
  const { changes, tampering, failure } = await inspectChanges(folders, goal.baseline, false, signal);
  if (failure || isDeepStrictEqual(changes, claim.changes)) return undefined;
  return { ...claim, changes, flags: tampering.length > 0 ? shortList(tampering) : claim.flags };
}

function shortList(lines: readonly string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED).map((line) => clip(oneLine(line), 300)), ...more];
}
