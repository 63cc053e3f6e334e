import { asData, clip, oneLine } from "../../../../base/text/plain.ts";
import { hashText } from "../../../shared/git/files.ts";
import type { CheckResult, FirstRun } from "../../evidence.ts";
import type { Goal } from "../../goal.ts";
import type { Check, CheckSetup, ProofDeps, Trial } from "../check.ts";
import { isPlainCheck } from "./plain-checks.ts";
import { hiddenFailure, resultFlags } from "./result-flags.ts";
import { runVerify } from "./run-verify.ts";
import { programsOf } from "./shell-words.ts";
import { describeCounts } from "./test-counts.ts";

/** The shell's codes for a program that is missing or cannot be started. */
const CANNOT_RUN = /^exited with code 12[67]\b/;
const MOST_RUNS_THAT_CANNOT = 3;
const NO_CHANGE = hashText("");

export const verify: Check = {
  id: "verify",

  async prepare(setup) {
    const { goal, isNew, flags, deps, options, baseline, warnings } = setup;
    const command = (options.verify = (flags.verify ?? goal.options.verify) || undefined);
    if (flags.verify) warnings.push(...(await missingPrograms(flags.verify, deps)));
    // Another command's counts say nothing of this one's.
    if (command !== goal.options.verify) baseline.firstRun = undefined;
    if (setup.typed.firstVerify && !(isNew && command))
      warnings.push("--first-verify does nothing here: it is for a new goal with --verify.");
    return isNew && command && (flags.firstVerify ?? isPlainCheck(command)) ? runFirst(setup, command) : undefined;
  },

  async run(trial) {
    const { goal, run, deps, checks, flags, forAuditor } = trial;
    const command = goal.options.verify;
    if (!command) return undefined;
    run.onStage("verify");
    const start = goal.baseline?.firstRun;
    const earlier = goal.claims.flatMap((claim) => claim.checks.verify ?? []);
    const files = await filesChecked(trial, command, earlier);
    const result = await runVerify(command, deps, () => deps.store.folder(goal.id).file("verify.log"), run.signal);
    const { failure, wrote } = result;
    const summary = [failure ?? "exited with code 0", describeCounts(start?.counts, result.counts)];
    const hidden = !failure && hiddenFailure(result);
    const evidence = failure || hidden ? result.digest.text() + result.whereLogged : "";
    checks.verify = { passed: !failure, summary: summary.filter(Boolean).join("; "), evidence, files, wrote };
    if (failure) {
      const reason = `the verify command ${failure}`;
      const stuck = `the verify command could not run, ${MOST_RUNS_THAT_CANNOT} times in a row: it ${failure}`;
      return {
        reason,
        advice: `the verify command failed.\n${asData("command", command)}${result.whereLogged}`,
        evidence: `${failure}\n${result.digest.text()}`,
        pause: keepsFailingToRun([...earlier, checks.verify]) ? { cause: "stalled", reason: stuck } : undefined,
      };
    }
    const unchanged = files === NO_CHANGE + hashText(command);
    const failedOnSameFiles = [
      ...earlier.filter((each) => files && each.files === files),
      ...(start && unchanged ? [start] : []),
    ].some(({ passed, summary: how }) => !passed && !CANNOT_RUN.test(how));
    flags.push(...resultFlags(result, { start, unchanged, failedOnSameFiles }));
    forAuditor.verify = { command, output: result.digest.lastLines, counts: summary[1] };
    return undefined;
  },

  describe(goal) {
    const { verify: command } = goal.options;
    if (!command) return undefined;
    const rule = `update_goal runs this command, which must pass:\n${asData("command", command)}${firstResult(goal)}`;
    return { name: "Verify", subjects: [command], need: "a pass of", rule, atStart: goal.baseline?.firstRun?.summary };
  },
};

async function runFirst({ goal, deps, baseline }: CheckSetup, command: string): Promise<string | void> {
  const logFile = (): string => deps.store.folder(goal.id).file("first-verify.log");
  const result = await deps.withProgress(`Running ${clip(oneLine(command), 60)} before the goal starts`, (signal) =>
    runVerify(command, deps, logFile, signal).then((run) => (signal.aborted ? undefined : run)),
  );
  if (!result) return "The goal was not started: you stopped its first verify run. --no-first-verify skips that run.";
  const { failure, hiddenCode, wrote } = result;
  // A run that was cut short has counted only some of the tests.
  const counts = failure && !failure.startsWith("exited") ? undefined : result.counts;
  const passed = !failure && !hiddenFailure(result);
  const ending = failure ?? `exited with code ${hiddenCode ? `${hiddenCode} before its end` : 0}`;
  const summary = [ending, describeCounts(counts)].filter(Boolean).join("; ");
  const evidence = passed ? result.digest.lastLines : result.digest.text() + result.whereLogged;
  baseline.firstRun = { passed, summary, evidence, counts, wrote } satisfies FirstRun;
}

/** The output is out of date once the model has worked on. */
function firstResult({ baseline, sessionIndex, claims }: Goal): string {
  if (!baseline?.firstRun) return "";
  const { summary, evidence } = baseline.firstRun;
  const output = sessionIndex === 1 && claims.length === 0 && evidence ? `\n${asData("output", evidence)}` : "";
  return `\nBefore your first step, it ${summary}.${output}`;
}

/** A digest that is equal whenever the command and the goal's work are. What earlier runs wrote is not that work. */
async function filesChecked({ work }: Trial, command: string, earlier: CheckResult[]): Promise<string | undefined> {
  const written = new Set(earlier.flatMap(({ wrote = [] }) => wrote));
  const patch = work.tree && work.gaps.length === 0 ? await work.patch(0).catch(() => undefined) : undefined;
  const texts = patch?.filter(({ path }) => !written.has(path)).map(({ text }) => text);
  // The patch leaves out what lies above the working directory.
  const beyond = work.files.some(({ path }) => path.startsWith("../")) ? work.tree : "";
  return texts && hashText(texts.join("") + beyond) + hashText(command);
}

/** True at every third run in a row, so that a resumed goal gets three more. */
function keepsFailingToRun(results: CheckResult[]): boolean {
  const streak = results.length - 1 - results.findLastIndex(({ summary }) => !CANNOT_RUN.test(summary));
  return streak > 0 && streak % MOST_RUNS_THAT_CANNOT === 0;
}

/** A mistyped program would otherwise show only at the first claim, hours later. */
async function missingPrograms(command: string, deps: ProofDeps): Promise<string[]> {
  const programs = [...new Set(programsOf(command))];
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
