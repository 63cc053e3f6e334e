import { clip } from "../../../base/text/plain.ts";
import { type AuditRequest, type AuditResult, LONGEST_AUDITED_DIFF } from "../../shared/auditor.ts";
import { cutDiff } from "../../shared/git/diff.ts";
import { openRepository } from "../../shared/git/repository.ts";
import { asReason, type Goal, typedObjective } from "../goal.ts";
import { describePlan } from "../plan.ts";
import { tasksForAudit } from "../task-files/prompts.ts";
import { describeWords } from "../user-words.ts";
import type { Check, Trial } from "./check.ts";
import { loggedCommands } from "./command-log.ts";
import { EVIDENCE_LENGTH } from "./verify/output-digest.ts";

const SUMMARY_LENGTH = 400;
const MOST_COMMITS = 50;
const COMMITS_LENGTH = 10_000;
const UNMET = "the auditor found the objective unmet";

export const audit: Check = {
  id: "audit",

  async run(trial) {
    const { goal, run, deps, checks, gaps } = trial;
    const { oracle } = goal.options;
    if (!oracle) return undefined;
    const request = await auditRequest(trial);
    let result: AuditResult;
    do {
      run.onStage("audit");
      result = await deps.auditor.audit(oracle, request, run.signal, run.beforeRequest);
    } while (result.kind === "failed" && (await run.awaitRetry(result)));
    if (result.kind === "failed") {
      const reason = asReason(`the audit gave no verdict. ${result.reason}`);
      return { reason, pause: { cause: "error", reason } };
    }
    const evidence = clip(result.missing.map((item) => `- ${item}`).join("\n"), EVIDENCE_LENGTH);
    const summary = clip(result.summary, SUMMARY_LENGTH);
    checks.audit = { passed: result.met, summary, evidence };
    gaps.push(...(result.unverified ?? []).map((item) => asReason(`not verified: ${item}`)));
    return result.met ? undefined : { reason: UNMET, advice: `${UNMET}.`, evidence: `${summary}\n${evidence}` };
  },

  describe: ({ options: { oracle } }) =>
    oracle && {
      name: "Audit",
      subjects: [oracle.model],
      need: "an audit by",
      rule: "An auditor will check the files and your commands against the objective. Put any answer that the user asked for in update_goal's evidence.",
    },
};

async function auditRequest({ goal, run, deps, work, flags, gaps, forAuditor }: Trial): Promise<AuditRequest> {
  const { objective, objectiveByModel, claims } = goal;
  const patch = work.tree ? await work.patch(3).catch(() => undefined) : undefined;
  const why = "unknown" in work.changes ? work.changes.unknown : "git could not make it";
  return {
    objective,
    objectiveByModel,
    plan: describePlan(goal.plan),
    taskFiles: tasksForAudit(goal),
    userWords: describeWords(goal.words),
    ...deps.conversation(typedObjective(goal)),
    ...(patch ? { diff: cutDiff(patch, LONGEST_AUDITED_DIFF) } : { noDiff: why }),
    commits: await commitsSinceStart(goal, deps.folders.cwd, run.signal),
    commands: loggedCommands(deps.store.folder(goal.id)),
    modelsWord: run.modelsWord,
    earlierFindings: claims.findLast(({ checks }) => checks.audit?.evidence)?.checks.audit?.evidence,
    warnings: [...flags, ...gaps],
    ...forAuditor,
  };
}

/** The commits, and what is left uncommitted. */
async function commitsSinceStart(goal: Goal, cwd: string, signal: AbortSignal): Promise<string | undefined> {
  const opened = await openRepository(cwd, signal);
  if (opened.kind === "failed") return undefined;
  const git = async (...args: string[]): Promise<string> => {
    const result = await opened.repository.run(args, { signal });
    return result.kind === "failed" ? "" : clip(result.stdout.trimEnd(), COMMITS_LENGTH);
  };
  const start = goal.baseline?.commit;
  const range = start ? `${start}..HEAD` : `--since=${new Date(goal.startedAt).toISOString()}`;
  const format = ["--no-show-signature", "--name-status", "--no-renames", "--format=commit %h%d%n%B"];
  const log = await git("log", `--max-count=${MOST_COMMITS}`, ...format, range, "--");
  const status = await git("status", "--short", "--branch", "--ignore-submodules=dirty");
  return `${log || "No commit since the goal began."}\n\n$ git status --short --branch\n${status}`;
}
