// What a checkpoint costs in a repository of 50,000 files, and how the review fares with a long diff.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CheckpointKeeper } from "../src/engine/goal/checkpoints/keeper.ts";
import { newGoal, NOTHING } from "../src/engine/goal/goal.ts";
import { GoalStore } from "../src/engine/goal/storage/goal-store.ts";
import { commitAll } from "../test/support/git.ts";
import { call, inTurn } from "../test/support/model-server.ts";
import { startTerminal } from "../test/support/pi-terminal.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";
import { largeRepository, timed } from "./support/large-repository.ts";
import { attachStopwatch } from "./support/stopwatch.ts";

const ROUNDS = 9;
const LENGTHS = [500, 50_000];

async function checkpointCost(): Promise<void> {
  const workspace = await createWorkspace();
  const { cwd, home, agentDir } = workspace;
  try {
    const git = await largeRepository(cwd);
    const folders = { cwd, sessions: home };
    const keeper = new CheckpointKeeper({ store: new GoalStore(agentDir), folders, now: Date.now, warn: console.warn });
    const baseline: any = { tree: git("rev-parse", "HEAD^{tree}").trim() };
    const goal = { ...newGoal("write", { limits: NOTHING, retry: false }), baseline };
    const objects = (): number => Number.parseInt(git("count-objects"));
    await keeper.starts(goal);
    const before = objects();
    const rounds = [];
    for (let id = 1; id <= ROUNDS; id++) {
      writeFileSync(join(cwd, `d${id}/f0.txt`), `step ${id}\n`);
      const status = await timed(() => git("status"));
      const checkpoint = await timed(() => keeper.planned(goal, [{ id, text: "", status: "done", author: "model" }]));
      rounds.push({ status, checkpoint });
    }
    const ms = (key: string): string => `${median(rounds.map((round) => round[key])).toFixed(0)} ms`;
    const ratio = median(rounds.map(({ checkpoint, status }) => checkpoint / status));
    printTable(
      ["git status", "A checkpoint", "Against git status", "Objects stored for one changed file"],
      [[ms("status"), ms("checkpoint"), `${ratio.toFixed(2)}x`, `${(objects() - before) / ROUNDS}`]],
    );
  } finally {
    await workspace.close();
  }
}

/** Opens the review of a goal that wrote one file of so many lines, then its diff, and pages through it. */
async function reviewOf(lines: number) {
  const write = call("bash", { command: `seq -f 'const value%g = "one line of the diff";' ${lines} > long.js` });
  const workspace = await createWorkspace({
    script: inTurn(write, call("update_goal", { status: "complete" }), "Done."),
  });
  commitAll(workspace.cwd);
  const terminal = await startTerminal(workspace);
  await terminal.submit("/goal write");
  await terminal.see("Goal complete");
  const stopwatch = await attachStopwatch(terminal);
  const times = { review: [], diff: [], page: [] };
  const round = async (): Promise<void> => {
    await terminal.submit("/goals");
    await terminal.see("type to filter");
    times.review.push(await stopwatch.time("Enter", `+${lines}`));
    times.diff.push(await stopwatch.time("Enter", "value1 "));
    for (let page = 0; page < 3; page++) times.page.push(await stopwatch.time("NPage"));
    for (const gone of ["value", "Review", "type to filter"]) {
      await terminal.see(gone);
      await terminal.press("Escape");
      await terminal.lose(gone === "value" ? "←→ file" : gone);
    }
  };
  const close = (): Promise<void> => (stopwatch.stop(), workspace.close());
  return { times, round, close };
}

export async function run(): Promise<void> {
  await checkpointCost();
  const reviews = [];
  try {
    for (const lines of LENGTHS) reviews.push(await reviewOf(lines));
    for (let round = 0; round < ROUNDS; round++) for (const review of reviews) await review.round();
    const labels = { review: "Opening the review, with its counts", diff: "Opening the diff", page: "A page down" };
    const rows = Object.entries(labels).map(([key, label]) => {
      const [short, long] = reviews.map(({ times }) => median(times[key]));
      return [label, `${short.toFixed(0)} ms`, `${long.toFixed(0)} ms`, `${(long / short).toFixed(2)}x`];
    });
    printTable(["", "500 lines", "50,000 lines", "Ratio"], rows);
  } finally {
    for (const review of reviews) await review.close();
  }
}
