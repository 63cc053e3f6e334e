import { asData, clip, plainText } from "../../text/plain.ts";
import type { AuditModel, AuditResult } from "../audit.ts";
import type { CheckResult, Checks, Goal } from "./goal.ts";

export const EVIDENCE_LENGTH = 4000;
const SUMMARY_LENGTH = 400;

export interface CommandResult {
  /** Why the command failed, such as "exited with code 1". */
  failure?: string;
  output: string;
}

export interface Checker {
  runCommand(command: string): Promise<CommandResult>;
  audit(oracle: AuditModel, objective: string): Promise<AuditResult>;
  onStage(stage: keyof Checks): void;
  /** Waits out a rate limit or a server error. Resolves with whether to audit again. */
  awaitRetry(failures: number): Promise<boolean>;
}

export type Judgement =
  | { kind: "passed" | "failed"; checks: Checks }
  /** The auditor gave no verdict, which must never count as a pass. */
  | { kind: "unjudged"; checks: Checks; reason: string };

/** Tests a claim of completion. The audit costs money, so it runs only once the command has passed. */
export async function judgeClaim(goal: Goal, checker: Checker): Promise<Judgement> {
  const { verify, oracle } = goal.terms;
  const checks: Checks = {};
  if (verify) {
    checker.onStage("verify");
    const { failure, output } = await checker.runCommand(verify);
    checks.verify = {
      passed: !failure,
      summary: failure ?? "exited with code 0",
      evidence: failure ? tail(output) : "",
    };
    if (failure) return { kind: "failed", checks };
  }
  if (oracle) {
    let result: AuditResult;
    let failures = 0;
    do {
      checker.onStage("audit");
      result = await checker.audit(oracle, goal.objective);
    } while (result.kind === "failed" && result.transient && (await checker.awaitRetry(++failures)));
    if (result.kind === "failed") return { kind: "unjudged", checks, reason: result.reason };
    const evidence = clip(result.missing.map((item) => `- ${item}`).join("\n"), EVIDENCE_LENGTH);
    checks.audit = { passed: result.met, summary: clip(result.summary, SUMMARY_LENGTH), evidence };
    if (!result.met) return { kind: "failed", checks };
  }
  return { kind: "passed", checks };
}

/** What the model is told about a claim that failed. */
export function describeFailure({ verify, audit }: Checks, command = ""): string {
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
