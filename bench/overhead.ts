// What the suite costs a user who does not use it: start-up time, request bytes and memory.
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type ProcessOptions, startRpc } from "../test/support/pi-process.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";

const ROUNDS = 41;

interface Sample {
  startMs: number;
  bytes: number;
  megabytes: number;
}

/** Times a start up to the first RPC answer, then takes one turn. */
export async function sampleStart(workspace: Workspace, args: string[], options: ProcessOptions): Promise<Sample> {
  const began = performance.now();
  const pi = await startRpc(workspace, ["--no-session", ...args], options);
  const startMs = performance.now() - began;
  await pi.run("hello");
  const kilobytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pi.child.pid)], { encoding: "utf8" }));
  await pi.kill("SIGTERM");
  return {
    startMs,
    bytes: Buffer.byteLength(workspace.server.requests.at(-1)?.raw ?? ""),
    megabytes: kilobytes / 1024,
  };
}

export async function run(): Promise<void> {
  const workspace = await createWorkspace({ files: { "empty.ts": "export default (_pi: unknown): void => {};" } });
  // The loader's cache is in the temporary folder. Node's own compile cache stays warm for every variant.
  const env = { NODE_COMPILE_CACHE: join(workspace.home, "compile-cache") };
  const cold = (): Record<string, string> => ({ ...env, TMPDIR: mkdtempSync(join(workspace.home, "cold-")) });
  const variants = {
    bare: () => sampleStart(workspace, [], { bare: true, env }),
    empty: () => sampleStart(workspace, ["-e", "./empty.ts"], { bare: true, env }),
    suite: () => sampleStart(workspace, [], { env }),
    coldEmpty: () => sampleStart(workspace, ["-e", "./empty.ts"], { bare: true, env: cold() }),
    coldSuite: () => sampleStart(workspace, [], { env: cold() }),
  };
  type Variant = keyof typeof variants;
  const samples: { variant: string; sample: Sample }[] = [];
  try {
    for (const start of Object.values(variants)) await start();
    for (let round = 0; round < ROUNDS; round++) {
      for (const [variant, start] of Object.entries(variants)) samples.push({ variant, sample: await start() });
    }
  } finally {
    await workspace.close();
  }

  const all = (name: Variant, key: keyof Sample): number[] =>
    samples.filter(({ variant }) => variant === name).map(({ sample }) => sample[key]);
  const of = (name: Variant, key: keyof Sample): number => median(all(name, key));
  // Each start is set against the bare start of its own round, since the machine's speed drifts.
  const ratio = (name: Variant): string =>
    `${median(all(name, "startMs").map((ms, round) => ms / all("bare", "startMs")[round])).toFixed(2)}x`;
  const added = (name: Variant, key: keyof Sample, digits: number): string =>
    (of(name, key) - of("bare", key)).toFixed(digits);
  const bareStart = `${of("bare", "startMs").toFixed(0)} ms`;
  printTable(
    ["Measure", "Bare Pi", "An empty extension", "The suite", "Target"],
    [
      ["Warm start", bareStart, ratio("empty"), ratio("suite"), "1.05x"],
      ["Start with a cold loader cache", bareStart, ratio("coldEmpty"), ratio("coldSuite"), "1.8x"],
      [
        "Bytes added to a request",
        of("bare", "bytes"),
        added("empty", "bytes", 0),
        added("suite", "bytes", 0),
        "1,800",
      ],
      [
        "Resident memory added, MB",
        of("bare", "megabytes").toFixed(1),
        added("empty", "megabytes", 1),
        added("suite", "megabytes", 1),
        "5",
      ],
    ],
  );
}
