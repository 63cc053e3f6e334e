// What many goals on record cost: the first frame of /goals, and Pi's start.
import { newGoal, NOTHING } from "../src/engine/goal/goal.ts";
import { GoalStore } from "../src/engine/goal/storage/goal-store.ts";
import { startTerminal } from "../test/support/pi-terminal.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";
import { sampleStart } from "./overhead.ts";
import { median, printTable } from "./support/figures.ts";
import { attachStopwatch } from "./support/stopwatch.ts";

const DRAWS = 7;
const STARTS = 15;

async function withGoals(count: number): Promise<Workspace> {
  const workspace = await createWorkspace();
  const store = new GoalStore(workspace.agentDir);
  for (let index = 0; index < count; index++) {
    const at = Date.now() - index * 60_000;
    const plan = [1, 2, 3, 4].map((id) => ({
      id,
      text: `Part ${id}`,
      status: "done" as const,
      author: "user" as const,
    }));
    const goal = {
      ...newGoal(`Port module ${index}`, { limits: NOTHING, retry: false }, at),
      plan,
      phase: { kind: "complete" as const },
    };
    store.folder(goal.id).write({ goal, totals: NOTHING, cwd: workspace.cwd, project: workspace.cwd, updatedAt: at });
  }
  return workspace;
}

/** The first opening in a new Pi, which loads the code too, and the next one. */
async function timeOpenings(workspace: Workspace): Promise<number[]> {
  const terminal = await startTerminal(workspace);
  const stopwatch = await attachStopwatch(terminal);
  const times: number[] = [];
  for (const _ of ["first", "next"]) {
    await terminal.type("/goal");
    await stopwatch.time("s");
    times.push(await stopwatch.time("Enter", "Port module 0"));
    await terminal.press("Escape");
    await terminal.lose("Port module 0");
  }
  stopwatch.stop();
  process.kill(terminal.pid, "SIGTERM");
  return times;
}

export async function run(): Promise<void> {
  const [none, few, many] = [await withGoals(0), await withGoals(50), await withGoals(5000)];
  const start = async (workspace: Workspace, bare = false): Promise<number> =>
    (await sampleStart(workspace, [], { bare })).startMs;
  try {
    const draws: number[][][] = [];
    for (let round = 0; round < DRAWS; round++) draws.push([await timeOpenings(few), await timeOpenings(many)]);
    const starts: number[][] = [];
    for (let round = 0; round < STARTS; round++)
      starts.push([await start(none, true), await start(none), await start(many)]);
    const drawn = (at: number): string[] => [
      `${median(draws.map(([small]) => small[at])).toFixed(0)} ms`,
      `${median(draws.map(([small, large]) => large[at] / small[at])).toFixed(2)}x`,
    ];
    printTable(
      ["/goals", "50 goals", "5,000 goals", "Target"],
      [
        ["First opening", ...drawn(0), "2x"],
        ["Next opening", ...drawn(1), "2x"],
      ],
    );
    const ratio = (at: number): string => `${median(starts.map((round) => round[at] / round[0])).toFixed(2)}x`;
    printTable(["Start, against bare Pi", "No goal", "5,000 goals"], [["The suite", ratio(1), ratio(2)]]);
  } finally {
    for (const workspace of [none, few, many]) await workspace.close();
  }
}
