import { asData, clip, plainText } from "../../text/plain.ts";
import type { Auditor, AuditResult } from "../audit.ts";
import type { CheckResult, Checks } from "./evidence.ts";
import type { Goal } from "./goal.ts";
import type { CheckRun, Judgement } from "./proof.ts";

export const EVIDENCE_LENGTH = 4000;
const SUMMARY_LENGTH = 400;

export interface CommandResult {
  /** Why the command failed, such as "exited with code 1". */
  failure?: string;
  output: string;
}

/** Tests a claim of completion. The audit costs money, so it runs only once the command has passed. */
export async function judgeClaim(
  goal: Goal,
  run: CheckRun,
  auditor: Auditor,
  runCommand: (command: string) => Promise<CommandResult>,
): Promise<Judgement> {
  const { verify, oracle } = goal.options;
  const checks: Checks = {};
  const rejected = (): Judgement => ({
    claim: { outcome: "rejected", checks },
    feedback: describeFailure(checks, verify),
  });
  if (verify) {
    run.onStage("verify");
    const { failure, output } = await runCommand(verify);
    checks.verify = {
      passed: !failure,
      summary: failure ?? "exited with code 0",
      evidence: failure ? tail(output) : "",
    };
    if (failure) return rejected();
  }
  if (oracle) {
    let result: AuditResult;
    do {
      run.onStage("audit");
      result = await auditor.audit(oracle, { objective: goal.objective }, run.signal, run.beforeRequest);
    } while (result.kind === "failed" && (await run.awaitRetry(result)));
    if (result.kind === "failed") return { claim: { outcome: "unjudged", checks, reason: result.reason } };
    const evidence = clip(result.missing.map((item) => `- ${item}`).join("\n"), EVIDENCE_LENGTH);
    checks.audit = { passed: result.met, summary: clip(result.summary, SUMMARY_LENGTH), evidence };
    if (!result.met) return rejected();
  }
  return { claim: { outcome: "passed", checks } };
}

/** What the model is told about a claim that failed. */
function describeFailure({ verify, audit }: Checks, command = ""): string {
  const report = (lead: string, { summary, evidence }: CheckResult): string =>
    `${lead}\n${asData("evidence", `${summary}\n${evidence}`.trim())}`;
  if (audit) return report("Not complete: the auditor found the objective unmet.", audit);
  return verify ? report(`Not complete: this command failed.\n${asData("command", command)}`, verify) : "Not complete.";
}

/** Test runners sum up at the end. */
function tail(output: string): string {
  const text = plainText(output).trim();
  return text.length > EVIDENCE_LENGTH ? `…${text.slice(1 - EVIDENCE_LENGTH).toWellFormed()}` : text;
}
