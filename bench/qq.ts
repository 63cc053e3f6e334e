// Times /nvm on large sessions, against the time that Pi takes to open the same file.
import { closeSync, fsyncSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { noUsage } from "../src/base/usage.ts";
import { startSession } from "../test/support/pi-session.ts";
import { until } from "../test/support/until.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";

const ROUNDS = 11;
const SOURCE = 'export function add(a: number, b: number) {\n  return a + b; // "sum" → total\n}\n'.repeat(170);

/** Turns of a prompt, a call, 13 kB of source as its result, and an answer. A compaction keeps the requests small. */
function writeSession(file: string, cwd: string, bytes: number): void {
  const timestamp = new Date().toISOString();
  const lines = [JSON.stringify({ type: "session", version: 3, id: "bench", timestamp, cwd })];
  let size = 0;
  const add = (type: string, fields: object): void => {
    const parentId = lines.length > 1 ? `e${lines.length - 1}` : null;
    const line = JSON.stringify({ type, id: `e${lines.length}`, parentId, timestamp, ...fields });
    lines.push(line);
    size += line.length;
  };
  const say = (message: object): void => add("message", { message: { timestamp: 0, ...message } });
  const reply = { role: "assistant", api: "openai-completions", provider: "scripted", model: "main", usage: noUsage() };
  while (size < bytes) {
    const call = { type: "toolCall", id: `c${lines.length}`, name: "read", arguments: { path: "add.ts" } };
    say({ role: "user", content: "Read the next file." });
    say({ ...reply, stopReason: "toolUse", content: [call] });
    say({ role: "toolResult", toolCallId: call.id, toolName: "read", content: [{ type: "text", text: SOURCE }] });
    say({ ...reply, stopReason: "stop", content: [{ type: "text", text: "It adds two numbers. ".repeat(20) }] });
  }
  add("compaction", { summary: "Files were read.", firstKeptEntryId: `e${lines.length - 40}`, tokensBefore: 0 });
  writeFileSync(file, `${lines.join("\n")}\n`);
  const descriptor = openSync(file, "r+");
  fsyncSync(descriptor);
  closeSync(descriptor);
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function measure(megabytes: number): Promise<string[]> {
  const workspace = await createWorkspace();
  try {
    const file = join(workspace.home, "session.jsonl");
    writeSession(file, workspace.cwd, megabytes * 1e6);
    const pi = await startSession(workspace, { resume: file });
    const times = { dismiss: [] as number[], load: [] as number[], resume: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      await pi.submit("/qq DISMISS-ME");
      await until(() => pi.statuses.get("sidekicks:qq")?.includes("thread"));
      times.dismiss.push(
        await timed(async () => {
          await pi.submit("/nvm");
          while (!/^Side thread d|rewound/.test(pi.notices.at(-1) ?? "")) await nextTurn();
        }),
      );
      if (readFileSync(file).includes("DISMISS-ME")) throw new Error(`Not deleted: ${pi.notices.at(-1)}`);
      times.load.push(await timed(() => SessionManager.open(file).buildSessionContext()));
      times.resume.push(await timed(() => pi.runtime.switchSession(file)));
    }
    const [dismiss, load, resume] = [times.dismiss, times.load, times.resume].map(median);
    const size = statSync(file).size / 1e6;
    const ms = (value: number): string => `${value.toFixed(0)} ms`;
    const against = (other: number): string[] => [ms(other), `${(dismiss / other).toFixed(2)}x`];
    return [
      `${size.toFixed(0)} MB`,
      ms(dismiss),
      `${(dismiss / size).toFixed(1)} ms`,
      ...against(load),
      ...against(resume),
    ];
  } finally {
    await workspace.close();
  }
}

export async function run(): Promise<void> {
  printTable(
    ["Session", "Dismissal", "Per MB", "Pi loads the file", "Ratio", "Pi resumes the session", "Ratio"],
    [await measure(5), await measure(50)],
  );
}
