import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi } from "../../../support/harness.ts";
import { byModel, call, forever, inTurn } from "../../../support/model-server.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, stateEntries, status, work } from "../support.ts";

const write = (path: string) => call("write", { path, content: path });
const oracleSettings = (model: string) => JSON.stringify({ model: `scripted/${model}`, reasoningLevel: "low" });
const agentFiles = { "pi-escalate.json": oracleSettings("oracle") };
const verdict = (...missing: string[]) => JSON.stringify({ met: missing.length === 0, missing, summary: "Looked." });

test("a failing verify command keeps the goal active, and the model gets the end of its output", async () => {
  const { pi, server } = await usePi({ script: inTurn(complete, write("b"), complete, "Done.") });
  await pi.submit(`/goal --verify 'test -f b || { seq 100000; echo "b is missing" >&2; exit 3; }' write b`);
  await announced(pi, "Goal complete");

  const evidence = server.requests[1].last.text;
  expect(evidence).toMatch(/^Not complete.*<evidence>\nexited with code 3\n….*\n100000\nb is missing\n<\/evidence>/s);
  expect(evidence.length).toBeLessThan(4400);
  expect(await status(pi)).toContain("passed, exited with code 0");
});

test("a claim is checked after the edits that come with it", async () => {
  const tools = [{ name: "bash", args: { command: "sleep 0.1; touch b" } }, ...complete.tools!];
  const { pi, server } = await usePi({ script: inTurn({ tools }, "Done.") });
  await pi.submit('/goal --verify "test -f b" write b');
  await announced(pi, "Goal complete");
  expect(server.requests).toHaveLength(2);
});

test("three failures with no progress between them pause the goal, and a time-out is a failure", async () => {
  const script = inTurn(complete, complete, work(), complete);
  const { pi, server, restart } = await usePi({ script, settings: { goal: { verifyTimeoutSeconds: 0.1 } } });
  await pi.submit('/goal --verify "sleep 60" hang');
  await announced(pi, "Goal paused: the checks failed 3 times");
  expect(server.requests).toHaveLength(6);
  expect(await status(await restart())).toContain("Verify (sleep 60): failed, timed out after 0.1 s");
});

test.each([
  ["an abort", (pi) => pi.session.abort(), "Goal paused: you stopped it"],
  ["/goal pause", (pi) => pi.submit("/goal pause"), "Goal paused: you paused it"],
  ["/goal clear", (pi) => pi.submit("/goal clear"), "Goal cleared"],
])("%s ends a running verify command, which then proves nothing", async (_name, stop, notice) => {
  const { pi, server, workspace } = await usePi({ script: () => complete });
  await pi.submit('/goal --verify "touch started; sleep 600" hang');
  await until(() => existsSync(join(workspace.cwd, "started")));
  expect(await status(pi)).toContain("Goal verifying");
  await stop(pi);
  await announced(pi, notice);
  expect(server.requests).toHaveLength(1);
  expect(stateEntries(pi.branch()).map((data) => data.status)).not.toContain("complete");
});

test("the auditor's finding goes to the model, with the goal still active and its objective unchanged", async () => {
  const gate = Promise.withResolvers<void>();
  const main = inTurn(write("A"), complete, { ...write("B"), until: gate.promise }, complete, "Done.");
  const oracle = inTurn(verdict("File B is missing"), verdict());
  const { pi, server, workspace } = await usePi({ agentFiles, script: byModel({ main, oracle }) });
  await pi.submit("/goal --audit write files A and B");
  await until(() => server.to("main").length === 3);
  expect(server.to("main")[2].last.text).toContain("- File B is missing");
  expect(await status(pi)).toMatch(/^Goal active\nObjective: write files A and B\n.*failed, Looked.\n- File B/s);
  expect(server.to("oracle")[0].raw).toContain("write files A and B");

  gate.resolve();
  await announced(pi, "Goal complete");
  expect(stateEntries(pi.branch()).at(-1).sidekicks.totals.cost).toBeCloseTo(workspace.bill(), 9);
});

test("--audit without an oracle starts nothing", async () => {
  const { pi, server } = await usePi();
  await pi.send("/goal --audit write it");
  expect(pi.notices).toEqual([expect.stringContaining("--audit needs the oracle")]);
  expect(server.requests).toEqual([]);
});

test.each([
  ["fails", { status: 401, text: "bad key" }],
  ["gives no verdict", "It looks fine to me."],
])("an audit that %s pauses the goal", async (_name, reply) => {
  const { pi, server } = await usePi({ agentFiles, script: byModel({ main: () => complete, oracle: () => reply }) });
  await pi.submit("/goal --audit write it");
  await announced(pi, "Goal paused: the audit gave no verdict");
  expect(server.to("main")).toHaveLength(1);
});

test("an abort ends the audit", async () => {
  const script = byModel({ main: () => complete, oracle: () => ({ until: forever }) });
  const { pi, server } = await usePi({ agentFiles, script });
  await pi.submit("/goal --audit write it");
  await until(() => server.to("oracle").length === 1);
  expect(await status(pi)).toContain("Goal auditing");
  await pi.session.abort();
  await announced(pi, "Goal paused: you stopped it");
  await until(() => server.to("oracle")[0].aborted);
});

test("the audit's model is settled at the start, carries across a handoff, and waits for the command to pass", async () => {
  const { pi, server, workspace } = await usePi({ agentFiles });
  const changeOracle = () => {
    writeFileSync(join(workspace.agentDir, "pi-escalate.json"), oracleSettings("main"));
    return call("goal_handoff", { prompt: "Go on." });
  };
  server.script = byModel({
    main: inTurn(changeOracle, complete, write("b"), complete, "Done."),
    oracle: () => verdict(),
  });
  await pi.submit('/goal --audit --verify "test -f b" write b');
  await announced(pi, "Goal complete");
  expect(server.requests.map(({ model }) => model)).toEqual(["main", "main", "main", "main", "oracle", "main"]);
});
