// What one full investigation bills for input, in this code and in release 0.1.0, which is built from the git history.
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { extendsRequest, type ModelRequest } from "../test/support/model-server.ts";
import { runPi } from "../test/support/pi-process.ts";
import { createWorkspace, ROOT } from "../test/support/workspace.ts";

const RELEASE = "77a23bb";
const PRICE = { read: 0.1, write: 1.25 };
const REQUESTS = 12;

const tokensOf = ({ transcript }: ModelRequest): number => Buffer.byteLength(transcript.join("")) / 4;
const isMarked = ({ body }: ModelRequest): boolean => JSON.stringify(body.messages.at(-1)).includes('"cache_control"');

/** Bills as Anthropic does: a request that is marked at its end reads the longest stored prefix, and stores the rest. */
function billedTokens(requests: ModelRequest[]): number {
  return requests.reduce((sum, request, index) => {
    if (!isMarked(request)) return sum + tokensOf(request);
    const stored = requests.slice(0, index).filter((earlier) => isMarked(earlier) && extendsRequest(earlier, request));
    const read = Math.max(0, ...stored.map(tokensOf));
    return sum + read * PRICE.read + (tokensOf(request) - read) * PRICE.write;
  }, 0);
}

function buildRelease(folder: string): string {
  mkdirSync(folder);
  const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: 2 ** 28 });
  execFileSync("tar", ["-x"], { cwd: folder, input: archive });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: folder });
  return folder;
}

async function investigate(isRelease: boolean): Promise<ModelRequest[]> {
  const source = "export const value = compute(input, options);\n".repeat(150);
  const read = (file: number) => ({ name: "read", args: { path: `src/f${file}.ts` } });
  let sent = 0;
  const workspace = await createWorkspace({
    provider: { api: "anthropic-messages" },
    agentFiles: { "pi-escalate.json": '{"model": "scripted/oracle"}' },
    files: Object.fromEntries(Array.from({ length: 2 * REQUESTS }, (_, file) => [`src/f${file}.ts`, source])),
    script: () => (++sent < REQUESTS ? { tools: [read(2 * sent), read(2 * sent + 1)] } : "The report."),
  });
  try {
    const suite = isRelease ? buildRelease(join(workspace.home, "release")) : ROOT;
    const { code, stderr } = await runPi(workspace, ["-e", suite, "-p", "/oracle Is it right?"], { bare: true });
    if (code !== 0 || sent !== REQUESTS) throw new Error(`The investigation ended after ${sent} requests: ${stderr}`);
    return workspace.server.requests;
  } finally {
    await workspace.close();
  }
}

export async function run(): Promise<void> {
  const sides = { "Release 0.1.0": await investigate(true), Now: await investigate(false) };
  const released = billedTokens(sides["Release 0.1.0"]);
  console.log("| Code | Input tokens sent | Billed, as uncached tokens | Ratio |\n| --- | --- | --- | --- |");
  for (const [name, requests] of Object.entries(sides)) {
    const [sent, billed] = [requests.map(tokensOf).reduce((a, b) => a + b), billedTokens(requests)];
    const figures = [sent, billed].map((tokens) => Math.round(tokens).toLocaleString("en"));
    console.log(`| ${name} | ${figures.join(" | ")} | ${(billed / released).toFixed(2)}x |`);
  }
}
