// What change tracking adds to a goal's step in a repository of 50,000 files, in the real Pi against a scripted model.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { ChangeTracker } from "../src/engine/goal/progress/change-tracker.ts";
import { call } from "../test/support/model-server.ts";
import { startSession } from "../test/support/pi-session.ts";
import { until } from "../test/support/until.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";
import { largeRepository, timed } from "./support/large-repository.ts";

const ROUNDS = 5;
const STEPS = 8;

/** The longest time for which `work` kept the event loop, and so a frame, from running. */
async function longestStall(work: () => Promise<unknown>) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(3);
  await work();
  delay.disable();
  return delay.max / 1e6;
}

/** Runs a goal whose every step writes a file through bash, or only reads one. Gives the time to its first request, and between requests. */
async function runGoal(workspace: Workspace, writes: boolean) {
  const starts: number[] = [];
  workspace.server.script = () => {
    starts.push(performance.now());
    // Git is asked only about a command whose success shows nothing, such as an inline script.
    const write = `sh -c 'echo ${starts.at(-1)} > d0/f0.txt'`;
    return call("bash", { command: writes ? write : `cat d1/f${starts.length}.txt` });
  };
  const pi = await startSession(workspace);
  await pi.submit("/goal status");
  const began = performance.now();
  await pi.submit(`/goal --max-turns ${STEPS} write`);
  await until(() => starts.length === STEPS && pi.session.isIdle, undefined, 600_000);
  await pi.stop();
  return { start: starts[0] - began, step: median(starts.slice(1).map((at, index) => at - starts[index])) };
}

export async function run(): Promise<void> {
  const workspace = await createWorkspace();
  const { cwd, home } = workspace;
  try {
    const git = await largeRepository(cwd);

    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const statuses = [];
      for (let step = 0; step < STEPS; step++) statuses.push(await timed(() => git("status")));
      const [writing, reading] = [await runGoal(workspace, true), await runGoal(workspace, false)];
      rounds.push({ status: median(statuses), step: writing.step - reading.step, start: writing.start });
    }

    const tracker = new ChangeTracker({ cwd, sessions: home });
    const stalls = { tracking: [], spawning: [] };
    for (let step = 0; step < ROUNDS * STEPS; step++) {
      stalls.tracking.push(await longestStall(() => tracker.fingerprint()));
      stalls.spawning.push(await longestStall(() => promisify(execFile)("git", ["status"], { cwd })));
    }
    const stall = (all: number[]) => `${median(all).toFixed(0)} ms (worst ${Math.max(...all).toFixed(0)})`;

    const ms = (key: string) => `${median(rounds.map((round) => round[key])).toFixed(0)} ms`;
    const ratio = median(rounds.map(({ step, status }) => step / status));
    printTable(
      [
        "git status",
        "Added to a step",
        "Against git status",
        "From /goal to the first request",
        "Stall of the event loop",
        "Stall of a bare spawn",
      ],
      [[ms("status"), ms("step"), `${ratio.toFixed(2)}x`, ms("start"), stall(stalls.tracking), stall(stalls.spawning)]],
    );
  } finally {
    await workspace.close();
  }
}
