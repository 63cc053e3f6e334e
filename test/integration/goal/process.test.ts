import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { runPi, spawnPi, startRpc } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { readEntries } from "../../support/workspace.ts";
import { complete, work } from "./support.ts";

const handoff = call("goal_handoff", { prompt: "Go on." });
const wait = call("goal_pause", { reason: "CI", waitSeconds: 0.05 });

test("pi -p waits through a wait and a handoff, prints the outcome and exits 0", async () => {
  const workspace = await useWorkspace({ script: inTurn(work(), wait, handoff, "Hm.", complete, "It is ported.") });
  const { code, stdout } = await runPi(workspace, ["-p", "/goal port the parser"]);
  expect(stdout).toMatch(/^It is ported.\n\nGoal complete\nUsed: .* 6 turns.*\n$/);
  expect(code).toBe(0);
  expect(workspace.sessionFiles()).toHaveLength(2);
});

test("pi -p ends with the changed files, waits for goal.onStop, and prints the report without a request", async () => {
  const settings = { goal: { onStop: "sleep 0.3; cat > ../outcome.json" } };
  const workspace = await useWorkspace({ script: inTurn(work(), complete, "Done."), settings });
  commitAll(workspace.cwd);
  const { stdout } = await runPi(workspace, ["-p", "/goal port it", "/goal log"]);
  expect(stdout).toMatch(
    /\n1 file changed, \+1 -0\n  work.txt \(added, \+1 -0\)\n# Goal complete\n.*\*\*Session 1:[^\n]*\n$/s,
  );
  expect(JSON.parse(readFileSync(join(workspace.home, "outcome.json"), "utf8")).changes.count).toBe(1);
  expect(workspace.server.requests).toHaveLength(3);
});

test.each([
  [1, "a provider error", "/goal x", () => ({ status: 401, text: "bad key" }), "bad key"],
  [2, "a spent budget", "/goal --max-turns 2 x", work, "budget of 2 turns"],
  [3, "no progress", "/goal x", () => "Hm.", "no progress"],
  [4, "a blocked model", "/goal x", () => call("goal_pause", { reason: "no key" }), "blocked: no key"],
])("pi -p exits %i on %s", async (expected, _name, line, script, reason) => {
  const { code, stdout } = await runPi(await useWorkspace({ script }), ["-p", line]);
  expect(stdout).toContain(reason);
  expect(code).toBe(expected);
});

test("a headless goal is refused while a side thread is open, since nobody could close it", async () => {
  const { code, stderr } = await runPi(await useWorkspace(), ["--mode", "json", "/qq why?", "/goal port it"]);
  expect(stderr).toContain("A side thread is open");
  expect(code).toBe(1);
});

test("a goal that the model creates under pi -p sets the exit code too", async () => {
  const workspace = await useWorkspace({ script: inTurn(call("create_goal", { objective: "port it" }), "Hm.") });
  const { code, stderr } = await runPi(workspace, ["-p", "make it a goal"]);
  expect(stderr).toMatch(/^Goal paused: no progress.*\nUsed: /);
  expect(code).toBe(3);
});

test("JSON mode ends with the outcome, also after a handoff and without a session file", async () => {
  const workspace = await useWorkspace({ script: inTurn(handoff, work) });
  const { code, stdout } = await runPi(workspace, ["--mode", "json", "--no-session", "/goal --max-turns 3 port it"]);
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.at(-1).message).toMatchObject({
    customType: "pi-goal:outcome",
    details: { state: "paused", exitCode: 2, totals: { turns: 3 } },
  });
  expect(code).toBe(2);
});

test.each([
  ["SIGTERM", 143],
  ["SIGKILL", null],
] as const)("%s in the very first request ends Pi, and the goal opens as interrupted", async (signal, expected) => {
  const workspace = await useWorkspace({
    script: inTurn({ until: forever }, complete, "Done."),
    settings: { goal: { onStop: "cat >> stops" } },
  });
  const { server } = workspace;
  const pi = spawnPi(workspace, ["-p", "/goal port the parser"]);
  pi.child.stdin.end();
  await until(() => server.requests.length === 1);
  expect((await pi.kill(signal)).code).toBe(expected);
  expect(server.requests).toHaveLength(1);

  const { code, stdout } = await runPi(workspace, ["-p", "-c", "/goal", "/goal resume"]);
  expect(stdout).toMatch(/^Goal interrupted: .*\nObjective: port the parser\n.*Goal complete/s);
  expect(code).toBe(0);
  const states = readEntries(join(workspace.cwd, "stops")).map(({ state }) => state);
  expect(states).toEqual(signal === "SIGTERM" ? ["interrupted", "complete"] : ["complete"]);
});

test("an RPC abort stops a goal that never leaves Pi idle", async () => {
  const workspace = await useWorkspace({ script: ({ last }) => (last.role === "tool" ? "More." : work()) });
  const rpc = await startRpc(workspace);
  await rpc.prompt("/goal --max-turns 0 go on");
  await until(() => workspace.server.requests.length > 5);
  await rpc.request({ type: "abort" });
  await until(() => rpc.notices().some((notice) => notice.includes("Goal paused: you stopped it")));
  expect((await rpc.request({ type: "get_state" })).data.isStreaming).toBe(false);
  expect(rpc.events.findLast(({ type }) => type.startsWith("agent_")).type).toBe("agent_settled");
  const widgets = rpc.events.filter(({ widgetKey }) => widgetKey === "sidekicks:goal");
  expect(widgets.map(({ widgetLines }) => widgetLines)).toEqual([["Goal active"], ["Goal paused: you stopped it"]]);
  expect(rpc.errors()).toEqual([]);
});
