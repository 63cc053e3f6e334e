// Why a verify command that exited with 0 may prove less than it seems to.
import type { FirstRun } from "../../evidence.ts";
import { flag } from "../flags/flag.ts";
import type { VerifyRun } from "./run-verify.ts";
import { ranIn } from "./test-counts.ts";

interface RunHistory {
  start?: FirstRun;
  /** Whether the files are known to be as they were at the start. */
  unchanged: boolean;
  /** Whether an earlier run failed on the files as they are now. */
  failedOnSameFiles: boolean;
}

export function resultFlags(run: VerifyRun, { start, unchanged, failedOnSameFiles }: RunHistory): string[] {
  return [
    hiddenFailure(run),
    ...countFlags(run, start),
    failedOnSameFiles && "the verify command failed and then passed on the same files, so it may be flaky",
    unchanged && start?.passed && "the verify command already passed at the start, and no file has changed",
    ...run.disturbed.map((path) => `${path} changed while the verify command ran`),
  ].filter((text) => typeof text === "string");
}

export function hiddenFailure({ hiddenCode, counts, digest }: VerifyRun): string | undefined {
  const shown = digest.failures.length > 0 ? digest.failures : digest.lastLines.split("\n").slice(-5);
  if (hiddenCode) return flag(`the end of the verify command hid a failure, with exit code ${hiddenCode}`, shown);
  return counts?.failed
    ? flag(`the verify command exited with 0, but ${tests(counts.failed)} failed`, shown)
    : undefined;
}

function countFlags({ counts: now }: VerifyRun, start: FirstRun | undefined): (string | false)[] {
  const then = start?.counts;
  if (now && ranIn(now) === 0) return ["the verify command ran no test"];
  if (!then || then.onFailureOnly) return [];
  if (!now)
    return [ranIn(then) > 0 && `the verify command ran ${tests(ranIn(then))} at the start, and counts none now`];
  return [
    ranIn(now) < ranIn(then) && `fewer tests ran than at the start: ${ranIn(now)}, down from ${ranIn(then)}`,
    now.skipped > then.skipped && `more tests were skipped than at the start: ${now.skipped}, up from ${then.skipped}`,
  ];
}

function tests(count: number): string {
  return `${count} ${count === 1 ? "test" : "tests"}`;
}
