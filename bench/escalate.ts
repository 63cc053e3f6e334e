// The oracle's confined tools against Pi's own, on a generated project. Each figure is the median of fresh processes.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createReadOnlyTools } from "@earendil-works/pi-coding-agent";
import { createBoundary } from "../src/engine/shared/read-only/boundary.ts";
import { createConfinedTools } from "../src/engine/shared/read-only/tools.ts";
import { writeFiles } from "../test/support/workspace.ts";

const ROUNDS = 5;
const CASES = [
  { title: "read the start of a 1 GiB log", tool: "read", input: { path: "big.log" } },
  { title: "read a 200-line file", tool: "read", input: { path: "src/d0/f0.ts" } },
  { title: "grep 5,000 files, 100 matches", tool: "grep", input: { pattern: "needle", path: "src" } },
  { title: "find 100 of 5,000 files", tool: "find", input: { pattern: "f7.ts", path: "src" } },
];

type Side = "pi" | "oracle";
type Sample = { ms: number; mib: number };

/** Runs in the child process. */
export async function measure(side: Side, root: string): Promise<Sample[]> {
  const tools =
    side === "pi" ? createReadOnlyTools(root) : createConfinedTools(await createBoundary(root), { seesImages: true });
  const samples: Sample[] = [];
  for (const { tool, input } of CASES) {
    const start = performance.now();
    await tools.find(({ name }) => name === tool)!.execute("id", input);
    samples.push({ ms: performance.now() - start, mib: process.resourceUsage().maxRSS / 1024 });
  }
  return samples;
}

function generate(root: string): void {
  const source = "export const value = compute(input);\n".repeat(199);
  for (let file = 0; file < 5000; file++) {
    writeFiles(root, { [`src/d${Math.floor(file / 50)}/f${file % 50}.ts`]: source + (file % 50 ? "\n" : "needle\n") });
  }
  const mebibyte = `${"x".repeat(127)}\n`.repeat(8192);
  for (let written = 0; written < 1024; written++) appendFileSync(join(root, "big.log"), mebibyte);
}

export async function run(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "sidekicks-"));
  const rounds: Record<Side, Sample[][]> = { pi: [], oracle: [] };
  try {
    generate(root);
    const code = `const { measure } = await import(${JSON.stringify(import.meta.url)});
      console.log(JSON.stringify(await measure(...process.argv.slice(1))));`;
    const env = { PATH: process.env.PATH, HOME: root, PI_OFFLINE: "1" };
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of ["pi", "oracle"] as const) {
        rounds[side].push(
          JSON.parse(execFileSync(process.execPath, ["-e", code, side, root], { env, encoding: "utf8" })),
        );
      }
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  const row = (title: string, index: number, figure: keyof Sample, unit: string): string => {
    const [pi, oracle] = [rounds.pi, rounds.oracle].map(
      (all) => all.map((samples) => samples[index][figure]).sort((a, b) => a - b)[ROUNDS >> 1],
    );
    return `| ${title} | ${pi.toFixed(1)} ${unit} | ${oracle.toFixed(1)} ${unit} | ${(oracle / pi).toFixed(2)}x |`;
  };
  console.log("| Call | Pi's tool | The oracle's | Ratio |\n| --- | --- | --- | --- |");
  CASES.forEach(({ title }, index) => console.log(row(title, index, "ms", "ms")));
  console.log(row("peak process memory after the 1 GiB read", 0, "mib", "MiB"));
}
