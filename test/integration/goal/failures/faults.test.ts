// A goal beside a disk that fails, a guard of another extension's, and a second Pi.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../../support/harness.ts";
import { call, forever, inTurn } from "../../../support/model-server.ts";
import { startRpc } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { ROOT } from "../../../support/workspace.ts";
import { takeFolderAway } from "../../host/support.ts";
import { announced, complete, status, work } from "../support.ts";

const handoff = call("goal_handoff", { prompt: "NEXT-STEP" });
const wait = call("goal_pause", { reason: "CI", waitSeconds: 1200 });
const PLAN_MODE = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/examples/extensions/plan-mode");

test.each([
  ["the user pauses", (pi) => pi.submit("/goal pause"), "Goal paused: you paused it"],
  ["a timer fires", (pi) => pi.clock.advance(600_000), "Goal paused: the budget of 10m is spent"],
])("a write that fails when %s is one error line, and is made good once the disk works", async (_name, act, state) => {
  const { pi, restart } = await usePi({ script: () => wait });
  await pi.submit("/goal --max-time 10m deploy");
  await announced(pi, "Goal waiting");
  const plugIn = takeFolderAway(pi);
  await act(pi);
  await announced(pi, state);
  await pi.clock.advance(60_000);
  expect(pi.notices).toEqual([expect.stringContaining("Could not write")]);
  plugIn();
  await pi.clock.advance(60_000);
  expect(readFileSync(pi.session.sessionFile!, "utf8")).toContain('"status":"paused"');
  expect(await status(await restart())).toContain(state);
});

test.each([
  ["at Escape", { text: "Hm", until: forever }, (pi) => pi.session.abort().catch(() => {})],
  ["as a response ends", work(), () => {}],
])("a disk that fails %s leaves the goal paused, and it goes on once the disk works", async (_name, reply, act) => {
  const gate = Promise.withResolvers<void>();
  const { pi, server, restart } = await usePi({
    script: inTurn(work(), { until: gate.promise, ...reply }, complete, "Done."),
  });
  await pi.submit("/goal deploy");
  await until(() => server.requests.length === 2);
  const plugIn = takeFolderAway(pi);
  gate.resolve();
  await act(pi);
  await announced(pi, "Goal paused");
  await pi.advance(60_000);
  expect(server.requests).toHaveLength(2);
  // Pi reports its own failed append as an error of whoever began the run.
  expect(pi.errors.splice(0).filter((error) => !error.includes("ENOENT"))).toEqual([]);
  plugIn();
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(await status(await restart())).toContain("Goal complete");
});

test("under --retry, a disk that fails in the middle of a run costs only a wait", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: inTurn(work(), { until: gate.promise, ...work() }, complete, "Done.") });
  await pi.submit("/goal --retry deploy");
  await until(() => server.requests.length === 2);
  const plugIn = takeFolderAway(pi);
  gate.resolve();
  await announced(pi, "Goal waiting");
  await pi.advance(300_000);
  expect(server.requests).toHaveLength(2);
  expect(pi.errors.splice(0).filter((error) => !error.includes("ENOENT"))).toEqual([]);
  plugIn();
  await pi.advance(300_000);
  await announced(pi, "Goal complete");
});

test("a run that is due while the disk is away waits for it, and the goal then goes on by itself", async () => {
  const { pi, server } = await usePi({ script: inTurn(wait, complete, "Done.") });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting");
  await pi.idle();
  const plugIn = takeFolderAway(pi);
  await pi.advance(1_260_000);
  expect(pi.notices).toEqual([expect.stringContaining("Could not write")]);
  expect(await status(pi)).toContain("Goal held: the session file cannot be written");
  expect(server.requests).toHaveLength(1);
  plugIn();
  await pi.advance(10_000);
  await announced(pi, "Goal complete");
});

test("a disk that stays away for 16 minutes pauses the goal", async () => {
  const { pi, server } = await usePi({ script: () => wait });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting");
  await pi.idle();
  const plugIn = takeFolderAway(pi);
  await pi.advance(1_260_000);
  await pi.advance(16 * 60_000);
  await announced(pi, "Goal paused: the session file could not be written for 16m");
  plugIn();
  await pi.advance(60_000);
  expect(server.requests).toHaveLength(1);
});

test("a disk that fails as the old session ends does not stop the handoff", async () => {
  let plugIn;
  const flicker = (api) => {
    api.on("session_before_switch", () => void (plugIn = takeFolderAway(started.pi)));
    api.on("session_shutdown", ({ reason }) => (reason === "new" ? void plugIn() : undefined));
  };
  const started = await usePi({ script: inTurn(handoff, complete, "Done."), extensions: [flicker] });
  await started.pi.submit("/goal migrate");
  await announced(started.pi, "Goal complete");
  expect(started.server.requests[1].last.text).toContain("NEXT-STEP");
});

test("a next session that was left empty does not strand the goal", async () => {
  const { pi, server, workspace, restart } = await usePi({
    script: inTurn(handoff, { until: forever }, complete, "Done."),
  });
  await pi.submit("/goal migrate");
  await until(() => server.requests.length === 2);
  await pi.stop();
  const [parent, child] = workspace.sessionFiles();
  writeFileSync(child, "");
  const second = await restart(parent);
  await second.submit("/goal resume");
  await announced(second, "Goal complete");
  expect(server.requests[2].last.text).toContain("NEXT-STEP");
});

test("a handoff waits for a dialog, and after 16 minutes the goal compacts and goes on in its session", async () => {
  const main = inTurn(work(), handoff, complete, "Done.");
  const ask = (api) => api.registerCommand("ask", { handler: (_args, ctx) => void ctx.ui.confirm("Sure?", "") });
  const { pi, server, workspace } = await usePi({
    script: (request) => (request.tools.length === 0 ? "Summary." : main(request)),
    settings: { compaction: { keepRecentTokens: 1 } },
    extensions: [ask],
  });
  pi.confirm.answer = forever;
  await pi.submit("/ask");
  await pi.submit("/goal migrate");
  await expect.poll(() => status(pi)).toContain("Goal held: the handoff waits for the open dialog");
  await pi.clock.advance(15 * 60_000);
  expect(server.requests).toHaveLength(2);
  await pi.clock.advance(2 * 60_000);
  await announced(pi, "Goal complete");
  expect(pi.notices).toEqual([
    "The goal stays in this session and compacts it, because it waited 16m for the open dialog.",
  ]);
  expect(server.requests.at(-2)!.raw).toMatch(/<handoff>\\nNEXT-STEP.*<objective>\\nmigrate/s);
  expect(workspace.sessionFiles()).toHaveLength(1);
});

test("in plan mode the goal stays in its session, says why, and writes no file", async () => {
  const tries = [call("write", { path: "a", content: "" }), call("bash", { command: "touch a" })];
  const workspace = await useWorkspace({
    script: inTurn(handoff, ...tries, call("goal_pause", { reason: "plan mode" })),
  });
  const pi = await startRpc(workspace, ["-e", PLAN_MODE]);
  await pi.prompt("/plan");
  await pi.prompt("/goal migrate");
  await until(
    () => pi.notices().some((notice) => notice.includes("Goal paused: blocked")),
    () => pi.notices().join("\n"),
  );
  expect(pi.notices()).toContainEqual(expect.stringMatching(/stays in this session.*switched off edit, write/));
  expect([existsSync(join(workspace.cwd, "a")), workspace.sessionFiles().length]).toEqual([false, 1]);
});

test("a second Pi can neither run nor change a goal that the first runs, until the first is killed", async () => {
  const workspace = await useWorkspace({ script: inTurn(work(), { until: forever }, complete, "Done.") });
  const { requests } = workspace.server;
  const first = await startRpc(workspace);
  await first.prompt("/goal migrate");
  await until(() => requests.length === 2);
  const [file] = workspace.sessionFiles();
  const written = readFileSync(file, "utf8");
  const second = await startRpc(workspace, ["--session", file]);
  const lines = ["/goal", "/goal resume", "/goal handoff", "/goal clear"];
  for (const line of lines) await second.prompt(line);
  const named = expect.stringContaining(`running in another Pi (process ${first.child.pid})`);
  expect(second.notices()).toEqual(lines.map(() => named));
  expect([requests.length, readFileSync(file, "utf8")]).toEqual([2, written]);

  await first.kill();
  await second.run("/goal resume");
  await expect.poll(second.notices).toContainEqual(expect.stringContaining("Goal complete"));
});

test("a second Pi does not run the first one's goal while the store cannot be written", async () => {
  const workspace = await useWorkspace({
    script: inTurn(work(), { until: forever }),
    agentFiles: { sidekicks: "A file in the place of the store's folder." },
  });
  const { requests } = workspace.server;
  const first = await startRpc(workspace);
  await first.prompt("/goal migrate");
  await until(() => requests.length === 2);
  const second = await startRpc(workspace, ["--session", workspace.sessionFiles()[0]]);
  await second.prompt("/goal resume");
  expect(second.notices()).toContainEqual(
    expect.stringContaining(`running in another Pi (process ${first.child.pid})`),
  );
  expect(requests).toHaveLength(2);
});

test("a Pi whose session has gone on elsewhere does not resume the goal from its old copy", async () => {
  const { pi, server, workspace } = await usePi({ script: () => call("goal_pause", { reason: "a break" }) });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal paused");
  const other = await startRpc(workspace, ["--session", pi.session.sessionFile!]);
  await other.run("/goal resume");
  await other.kill();
  await pi.send("/goal resume");
  expect(pi.notices).toEqual([expect.stringContaining("Open it again with /resume")]);
  expect(server.requests).toHaveLength(2);
});
