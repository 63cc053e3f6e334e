// The ordinary events that could end a night badly: hung commands, signals, a client that leaves, and /new.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { spawnPi, startRpc } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { readEntries } from "../../support/workspace.ts";
import { announced, complete, stallIn, whileStalled, work } from "./support.ts";

const hang = call("bash", { command: "echo $$ > pid; exec sleep 100" });
const settings = { goal: { onStop: "cat >> stops" } };
const stops = ({ cwd }) => readEntries(join(cwd, "stops")).map(({ state }) => state);

async function hungCommand({ cwd }) {
  const file = join(cwd, "pid");
  await until(() => existsSync(file) && readFileSync(file, "utf8").endsWith("\n"));
  const status = `/proc/${readFileSync(file, "utf8").trim()}/status`;
  return { isRunning: () => existsSync(status) && !/^State:\s+Z/m.test(readFileSync(status, "utf8")) };
}

test.each([
  ["--max-time 30s", 100_000],
  ["", 6 * 60_000],
])("a command that hangs in the closing summary is ended (%s)", async (flag, ms) => {
  const { pi, workspace } = await usePi({ script: inTurn(complete, hang) });
  await pi.submit(`/goal ${flag} deploy`);
  const command = await hungCommand(workspace);
  await pi.clock.advance(ms);
  await announced(pi, "Goal complete");
  expect(command.isRunning()).toBe(false);
});

test.each([
  ["SIGINT", [hang], 130, "interrupted"],
  ["SIGINT", [complete, hang], 130, "complete"],
  ["SIGTERM", [complete, hang], 143, "complete"],
] as const)("%s ends pi -p and its tool, and onStop runs once (%#)", async (signal, replies, code, state) => {
  const workspace = await useWorkspace({ script: inTurn(...replies, { until: forever }), settings });
  const pi = spawnPi(workspace, ["-p", "/goal deploy"]);
  pi.child.stdin.end();
  const command = await hungCommand(workspace);
  expect((await pi.kill(signal)).code).toBe(code);
  expect(stops(workspace)).toEqual([state]);
  expect(command.isRunning()).toBe(false);
});

test("Pi ends when its RPC client leaves a permission dialog open", async () => {
  const gate = `export default (pi) => pi.on("tool_call", async (_event, ctx) => ({ block: !(await ctx.ui.confirm("Allow?", "")) }));`;
  const workspace = await useWorkspace({ script: work, settings, agentFiles: { "extensions/gate.ts": gate } });
  const rpc = await startRpc(workspace);
  await rpc.prompt("/goal deploy");
  await until(() => rpc.events.some(({ method }) => method === "confirm"));
  rpc.child.stdin.end();
  await until(() => rpc.child.exitCode !== null);
  expect(stops(workspace)).toEqual(["interrupted"]);
});

test("a closed standard error does not end the goal at a handoff", async () => {
  const script = inTurn(work(), call("goal_handoff", { prompt: "Go on." }), complete, "Done.");
  const workspace = await useWorkspace({ script, settings });
  const pi = spawnPi(workspace, ["-p", "/goal deploy"]);
  pi.child.stdin.end();
  pi.child.stderr.destroy();
  expect((await pi.exited).code).toBe(0);
  expect(stops(workspace)).toEqual(["complete"]);
});

test.each([false, true])("/new during a goal asks first (answer: %s)", async (answer) => {
  const { pi, server } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/goal deploy");
  await until(() => server.requests.length === 1);
  pi.confirm.answer = answer;
  expect(await pi.runtime.newSession()).toEqual({ cancelled: !answer });
  expect(pi.confirm.asked).toEqual(["The goal is running. Leave it?"]);
  await expect.poll(() => server.requests[0].aborted).toBe(answer);
});

test.each(["session_shutdown", "session_start"])("/new in the %s of a handoff is turned down", async (hook) => {
  const script = inTurn(call("goal_handoff", { prompt: "Go on." }), complete, "Done.");
  const workspace = await useWorkspace({ script, agentFiles: stallIn(hook) });
  const rpc = await startRpc(workspace);
  await rpc.prompt("/goal deploy");
  await whileStalled(workspace, async () => {
    expect((await rpc.request({ type: "new_session" })).data).toEqual({ cancelled: true });
  });
  await until(() => rpc.notices().some((notice) => notice.includes("Goal complete")));
  expect(rpc.errors()).toEqual([]);
});
