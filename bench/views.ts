// What Ink costs inside Pi: the first opening, the time from key to frame, and memory over many openings.
import { type PiTerminal, startTerminal } from "../test/support/pi-terminal.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";
import { sampleStart } from "./overhead.ts";
import { median, percentile, printTable } from "./support/figures.ts";
import { attachStopwatch, type Stopwatch } from "./support/stopwatch.ts";

const MODELS = 2000;
const KEY_ROUNDS = 7;
const OPENINGS = 1000;
const FAMILIES = ["atlas", "borealis", "cedar", "delta", "ember", "fjord", "granite", "harbor"];
const HEAP_COMMAND = `let asked = 0;
export default (pi) => pi.registerCommand("heap", { handler: async (_args, ctx) => {
  gc();
  const { heapUsed, external } = process.memoryUsage();
  ctx.ui.notify("heap " + ++asked + " is " + (heapUsed + external) + " bytes");
} });`;

async function withTerminal<T>(
  workspace: Workspace,
  options: Parameters<typeof startTerminal>[1],
  measure: (terminal: PiTerminal, stopwatch: Stopwatch) => Promise<T>,
): Promise<T> {
  const terminal = await startTerminal(workspace, options);
  const stopwatch = await attachStopwatch(terminal);
  try {
    return await measure(terminal, stopwatch);
  } finally {
    stopwatch.stop();
    process.kill(terminal.pid, "SIGTERM");
  }
}

async function open(terminal: PiTerminal, stopwatch: Stopwatch, command: string, title: string): Promise<number> {
  await terminal.type(command.slice(0, -1));
  await stopwatch.time(command.slice(-1));
  return stopwatch.time("Enter", title);
}

/** Types queries, moves through the matches and deletes the queries again. */
async function keyTimes(stopwatch: Stopwatch): Promise<number[]> {
  const times: number[] = [];
  for (const family of FAMILIES) {
    const letters = family.split("");
    for (const key of [...letters, "Down", "Down", ...letters.map(() => "BSpace")])
      times.push(await stopwatch.time(key));
  }
  return times;
}

async function heapOverOpenings(terminal: PiTerminal, stopwatch: Stopwatch): Promise<string[]> {
  const readings: string[] = [];
  for (let opened = 1; opened <= OPENINGS; opened++) {
    await stopwatch.time("/sidekicks Enter", "Sidekicks");
    await terminal.press("Escape");
    await terminal.lose("Sidekicks");
    if (opened % (OPENINGS / 4) !== 0) continue;
    await terminal.submit("/heap");
    const reading = new RegExp(`heap ${readings.length + 1} is (\\d+) bytes`);
    readings.push((Number(reading.exec(await terminal.see(reading))?.[1]) / 2 ** 20).toFixed(1));
  }
  return readings;
}

export async function run(): Promise<void> {
  const ids = Array.from({ length: MODELS - 3 }, (_, index) => `${FAMILIES[index % FAMILIES.length]}-${index}`);
  const crowded = await createWorkspace({ models: Object.fromEntries(ids.map((id) => [id, {}])) });
  const plain = await createWorkspace({ files: { "heap.ts": HEAP_COMMAND } });
  try {
    const starts: number[] = [];
    const openings: number[] = [];
    for (let round = 0; round < 9; round++) {
      starts.push((await sampleStart(plain, [], { bare: true })).startMs);
      openings.push(await withTerminal(plain, {}, (...pi) => open(...pi, "/escalate set", "Oracle model")));
    }
    const p95 = (bare: boolean, command: string, title: string): Promise<number> =>
      withTerminal(crowded, { bare }, async (terminal, stopwatch) => {
        await open(terminal, stopwatch, command, title);
        return percentile(await keyTimes(stopwatch), 0.95);
      });
    const theirs: number[] = [];
    const ours: number[] = [];
    for (let round = 0; round < KEY_ROUNDS; round++) {
      theirs.push(await p95(true, "/model", "[scripted]"));
      ours.push(await p95(false, "/escalate set", "Oracle model"));
    }
    const row = (name: string, bare: number, suite: number, target: string): string[] => [
      name,
      `${bare.toFixed(1)} ms`,
      `${suite.toFixed(1)} ms`,
      `${(suite / bare).toFixed(2)}x`,
      target,
    ];
    printTable(
      ["Measure", "Bare Pi", "The suite", "Ratio", "Target"],
      [
        row("First opening of a view, against Pi's start-up", median(starts), median(openings), "0.3x"),
        row("Key to frame with 2,000 models, p95, against /model", median(theirs), median(ours), "1.5x"),
      ],
    );
    const options = { args: ["-e", "./heap.ts"], env: { NODE_OPTIONS: "--expose-gc" } };
    const heap = await withTerminal(plain, options, heapOverOpenings);
    console.log(`\nLive memory after 250, 500, 750 and 1,000 openings: ${heap.join(", ")} MB`);
  } finally {
    await crowded.close();
    await plain.close();
  }
}
