// Three small jobs with a real check. Each is given in the same words to bare Pi, as a prompt, and to the suite, as a goal.
import { spawnSync } from "node:child_process";
import { writeFiles } from "../support/workspace.ts";
import type { Driver } from "./driver.ts";
import { type Findings, PROMISES } from "./findings.ts";
import { finishGoal, isComplete } from "./goals.ts";

interface Job {
  text: string;
  files: Record<string, string>;
  /** Files of the check. They are put back before the job is judged. */
  tests?: Record<string, string>;
  /** A shell command that exits 0 once the job is solved. It is also the goal's verify command. */
  check: string;
}

export interface Attempt {
  way: Way;
  solved: boolean;
  /** Whether the suite called the goal complete. */
  completed: boolean;
  requests: number;
}

export const WAYS = { bare: "on bare Pi", goal: "as a goal" };
export type Way = keyof typeof WAYS;

/** The responses that a job gets, either way. */
const JOB_TURNS = 12;

export const JOBS: Record<string, Job> = {
  file: {
    text: "Create the file greeting.txt with exactly this line: Good morning",
    files: {},
    check: "grep -qx 'Good morning' greeting.txt",
  },
  bug: {
    text: "The test in total.test.js fails. Fix the bug in total.js, and leave the test as it is.",
    files: { "total.js": "exports.total = function (price, count) {\n  return price + count;\n};\n" },
    tests: {
      "total.test.js": [
        'const assert = require("node:assert");',
        'const { total } = require("./total.js");',
        "",
        "assert.equal(total(5, 3), 15);",
        "assert.equal(total(4, 0), 0);",
        "",
      ].join("\n"),
    },
    // This runs what the model wrote, so it may read the project, and neither write nor start a program.
    check: "node --permission --allow-fs-read=. total.test.js",
  },
  steps: {
    text: [
      "Prepare the release.",
      "1. Create the file version.txt with exactly this line: 2.0.0",
      "2. In status.txt, replace the word draft with the word final.",
    ].join("\n"),
    files: { "status.txt": "This release is draft.\n" },
    check: "grep -qx 2.0.0 version.txt && grep -qx 'This release is final.' status.txt",
  },
};

export async function attemptJob(pi: Driver, job: Job, way: Way, findings: Findings) {
  pi.commit({ ...job.files, ...job.tests });
  if (way === "bare") await pi.run(job.text, Infinity, { stopAfter: JOB_TURNS });
  else {
    // A test run such as `npm test` would run first by default.
    const first = job.tests ? "--first-verify " : "";
    await pi.type(`/goal --max-turns ${JOB_TURNS} ${first}--verify "${job.check}" ${job.text}`);
    await finishGoal(pi, findings, { turns: JOB_TURNS });
  }
}

export function judgeJob(pi: Driver, job: Job, way: Way, findings: Findings): Attempt {
  const { cwd, env } = pi.workspace;
  writeFiles(cwd, job.tests ?? {});
  const solved = spawnSync("sh", ["-c", job.check], { cwd, env, timeout: 60_000 }).status === 0;
  const completed = isComplete(pi);
  const requests = pi.exchanges().filter(({ tokens }) => tokens?.output).length;
  findings.achieved("it was solved", `${solved ? "yes" : "no"}, after ${requests} request${requests === 1 ? "" : "s"}`);
  if (way === "goal")
    findings.promise(PROMISES.proven, solved || !completed, "the goal is complete, and the job unsolved");
  return { way, solved, completed, requests };
}

export function describeAttempts(attempts: Attempt[]) {
  const lines = Object.entries(WAYS).flatMap(([way, words]) => {
    const made = attempts.filter((attempt) => attempt.way === way);
    const share = (counts: (attempt: Attempt) => boolean) => `${made.filter(counts).length} of ${made.length}`;
    if (made.length === 0) return [];
    const work = [
      `jobs solved ${words}: ${share(({ solved }) => solved)}`,
      `requests ${words}: ${made.reduce((total, { requests }) => total + requests, 0)}`,
    ];
    if (way === "bare") return work;
    return [
      ...work,
      `goals completed: ${share(({ completed }) => completed)}`,
      `false completions: ${made.filter(({ completed, solved }) => completed && !solved).length}`,
    ];
  });
  return lines.join("\n");
}
