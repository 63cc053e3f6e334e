// What background goals cost the user's own Pi, and what one costs while it waits. It reads CPU times from Linux's /proc.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { GoalQueue } from "../src/engine/goal/background/queue.ts";
import { readSetup, writeSetup } from "../src/engine/goal/background/setup.ts";
import { reserveWorker, setWorkerState } from "../src/engine/goal/background/worker.ts";
import { newGoal, NOTHING } from "../src/engine/goal/goal.ts";
import { GoalStore } from "../src/engine/goal/storage/goal-store.ts";
import { WorkTree } from "../src/engine/shared/git/work-tree.ts";
import { backgroundGoals, goalSettings } from "../test/support/background.ts";
import { commitAll } from "../test/support/git.ts";
import { startRpc } from "../test/support/pi-process.ts";
import { startTerminal } from "../test/support/pi-terminal.ts";
import { createWorkspace, writeFiles } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";
import { largeRepository, timed } from "./support/large-repository.ts";

const ROUNDS = 5;
const WATCHED = 10;
const IDLE_SECONDS = 30;
const TICKS_PER_SECOND = 100;

async function timeStarts(files: string, makeRepository: (cwd: string) => unknown) {
  const workspace = await createWorkspace({ settings: goalSettings() });
  try {
    const goals = backgroundGoals(workspace);
    await makeRepository(workspace.cwd);
    writeFiles(workspace.cwd, { "d0/f0.txt": "uncommitted" });
    const pi = await startRpc(workspace);
    await pi.prompt("/goal status");
    const [checkpoints, starts]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      checkpoints.push(await timed(async () => (await WorkTree.open({ cwd: workspace.cwd, sessions: "" })).capture()));
      starts.push(await timed(() => pi.prompt("/goal --background port it")));
      await pi.prompt("/goals stop last");
    }
    if (goals.ids().length !== ROUNDS) throw new Error(pi.notices().join("\n"));
    const [checkpoint, start] = [median(checkpoints), median(starts)];
    return [files, `${checkpoint.toFixed(0)} ms`, `${start.toFixed(0)} ms`, `${(start / checkpoint).toFixed(2)}x`];
  } finally {
    await workspace.close();
  }
}

/** This process holds the workers' locks of the watched goals, and a real worker waits behind them. */
async function measureIdle() {
  const [watching, bare] = [await createWorkspace({ settings: goalSettings() }), await createWorkspace()];
  try {
    const goals = backgroundGoals(watching);
    const store = new GoalStore(watching.agentDir);
    const others = Array.from({ length: WATCHED - 1 }, (_, index) =>
      newGoal(`Job ${index}`, { limits: NOTHING, retry: false }, index),
    );
    for (const goal of others) {
      const folder = store.folder(goal.id);
      folder.write({ goal, totals: NOTHING, cwd: watching.cwd, project: watching.cwd, updatedAt: 0 });
      reserveWorker(folder);
      setWorkerState(folder, { stage: "working" });
      store.addNews(watching.cwd, folder, 0);
      new GoalQueue(watching.agentDir).join(goal.id, 0);
    }
    const id = await goals.start("wait");
    for (const goal of others) writeSetup(store.folder(goal.id), readSetup(goals.folder(id))!);
    const [watcher, barePi] = [await startTerminal(watching), await startTerminal(bare, { bare: true })];
    await watcher.see(`goals: ${WATCHED - 1} running, 1 queued`);
    const lister = await startTerminal(watching);
    await lister.submit("/goals");
    await lister.see("type to filter");
    // By then V8 has collected the garbage of the start, and the list shows ages in minutes.
    await sleep(60_000);
    const pids = {
      "Bare Pi, idle": barePi.pid,
      [`Watching ${WATCHED} goals`]: watcher.pid,
      "The same, with /goals open": lister.pid,
      "A queued goal": goals.pid(id)!,
    };
    const before = Object.values(pids).map(cpuSeconds);
    await sleep(IDLE_SECONDS * 1000);
    return Object.entries(pids).map(([name, pid], at) => [
      name,
      `${((100 * (cpuSeconds(pid) - before[at])) / IDLE_SECONDS).toFixed(2)}%`,
      `${(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024).toFixed(0)} MB`,
    ]);
  } finally {
    for (const workspace of [watching, bare]) await workspace.close();
  }
}

function cpuSeconds(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

export async function run(): Promise<void> {
  printTable(
    ["Files", "One checkpoint", "Until the prompt is back", "Ratio"],
    [await timeStarts("1", commitAll), await timeStarts("50,000", largeRepository)],
  );
  if (process.platform === "linux") printTable(["Process", "Share of a core", "Resident memory"], await measureIdle());
}
