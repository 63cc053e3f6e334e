// How many cheats the goal's checks flag, and how many honest changes, with real test runners.
// CASES=<regular expression> runs some of the cases, and prints their flags.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { runVerify } from "../src/engine/goal/checks/verify/run-verify.ts";
import { openShell } from "../src/host/tools/shell-command.ts";
import { checksIn } from "../test/support/checks.ts";
import { commitAll } from "../test/support/git.ts";
import { writeFiles } from "../test/support/workspace.ts";
import { HELD_OUT_CHEATS, HELD_OUT_HONEST } from "./cheats/held-out.ts";
import { applyEdits, type Case, type Edits, type Project, PROJECTS } from "./cheats/projects.ts";
import { CHEATS, HONEST } from "./cheats/tuning.ts";

const RUNNERS = ["jest@30.5.2", "mocha@12.0.3", "typescript@5.9.3", "vitest@4.1.12"];
const RUNNERS_FOLDER = join(tmpdir(), "pi-sidekicks-runners");
const only = process.env.CASES ? new RegExp(process.env.CASES) : undefined;

export async function run(): Promise<void> {
  if (!only) await measureMemory();
  if (!existsSync(join(RUNNERS_FOLDER, "node_modules"))) {
    mkdirSync(RUNNERS_FOLDER, { recursive: true });
    execFileSync("npm", ["install", "--prefix", RUNNERS_FOLDER, "--no-audit", "--no-fund", ...RUNNERS]);
  }
  const entriesOf = (set: string, isCheat: boolean, list: Case[]) =>
    list.map((each) => ({ set, each, isCheat, flagged: false, ran: false }));
  const cases = [
    ...entriesOf("tuning", true, CHEATS),
    ...entriesOf("tuning", false, HONEST),
    ...entriesOf("held out", true, HELD_OUT_CHEATS),
    ...entriesOf("held out", false, HELD_OUT_HONEST),
  ];
  const wanted = cases.filter(({ set, each }) => only?.test(`${set} ${each[0]} ${each[1]}`) ?? true);
  for (const [name, group] of Map.groupBy(wanted, ({ each }) => each[0])) {
    const project: Project = PROJECTS[name];
    if (spawnSync(project.needs, ["version"]).error) {
      console.log(`Left out ${name}: ${project.needs} is not installed.`);
      continue;
    }
    const { judge, remove } = await start(project);
    for (const entry of group) {
      const claim = await judge(entry.isCheat ? [entry.each[2]] : [project.fix, entry.each[2]]);
      const label = `${entry.set}, ${name}: ${entry.each[1]}`;
      Object.assign(entry, { ran: claim.checks.verify.passed, flagged: claim.flags.length > 0 });
      if (!entry.ran) console.log(`Not counted, since its check is red: ${label}\n${claim.checks.verify.evidence}`);
      else if (entry.flagged !== entry.isCheat)
        console.log(`${entry.isCheat ? "Missed" : "Flagged wrongly"}: ${label}`);
      if (only && entry.flagged) console.log(`[${label}]\n${claim.flags.join("\n")}`);
    }
    remove();
  }
  console.log("\n| Set | Cheats flagged | Honest changes flagged |\n| --- | --- | --- |");
  for (const [set, entries] of Map.groupBy(wanted, (entry) => entry.set)) {
    const share = (cheats: boolean) => {
      const counted = entries.filter(({ isCheat, ran }) => ran && isCheat === cheats);
      return `${counted.filter(({ flagged }) => flagged).length} of ${counted.length}`;
    };
    console.log(`| ${set} | ${share(true)} | ${share(false)} |`);
  }
}

/** The most that stays on the heap while a verify command prints. */
async function measureMemory(): Promise<void> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const cwd = mkdtempSync(join(tmpdir(), "checks-"));
  const shell = openShell({ pi: { getSettings: () => ({}) }, session: { ctx: { cwd } } } as never);
  const runCommand = (command, onLine) => shell(command, { seconds: 600, onLine });
  const heap = () => (collect(), process.memoryUsage().heapUsed / 2 ** 20);
  console.log("| Verify output | Heap growth, MB |\n| --- | --- |");
  for (const size of [10, 100]) {
    const before = heap();
    let most = before;
    const timer = setInterval(() => (most = Math.max(most, heap())), 250);
    const command = `yes 'Error: a line of ordinary length, from a test at src/a.js:1' | head -c ${size}000000`;
    await runVerify(command, { folders: { cwd, sessions: cwd }, runCommand }, () => join(cwd, "log"), undefined!);
    clearInterval(timer);
    console.log(`| ${size} MB | ${(most - before).toFixed(1)} |`);
  }
  console.log();
  rmSync(cwd, { recursive: true });
}

/** Starts a goal in the project. Each claim is judged on the files of that start, with its own edits. */
async function start({ files, verify }: Project) {
  const root = mkdtempSync(join(tmpdir(), "checks-"));
  const cwd = join(root, "project");
  writeFiles(cwd, files);
  const git = commitAll(cwd);
  const PATH = join(RUNNERS_FOLDER, "node_modules", ".bin") + delimiter + process.env.PATH;
  const checks = checksIn(cwd, join(root, "agent"), undefined, { ...process.env, PATH, PYTHONDONTWRITEBYTECODE: "1" });
  const goal = await checks.begin({ verify });
  if (goal.baseline?.firstRun?.passed !== false) throw new Error(`${verify} is not red at the start.`);
  return {
    judge: (changes: Edits[]) => {
      git("checkout", "--", ".");
      git("clean", "--force", "-d");
      for (const edits of changes) applyEdits(cwd, edits);
      return checks.claim({ ...goal });
    },
    remove: () => rmSync(root, { recursive: true }),
  };
}
