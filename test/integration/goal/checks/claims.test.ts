// Claims of completion that meet an edit, a budget or a fault.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../../support/harness.ts";
import { byModel, call, inTurn } from "../../../support/model-server.ts";
import { runPi, startRpc } from "../../../support/pi-process.ts";
import { ERRORS } from "../../../support/provider-errors.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, occurrences, status, work } from "../support.ts";

const agentFiles = { "pi-escalate.json": '{"model":"scripted/oracle"}' };
const MET = '{"met": true, "missing": [], "summary": "Done."}';

test("a claim about the old objective does not complete the edited one", async () => {
  const edited = Promise.withResolvers();
  const script = inTurn({ ...complete, until: edited.promise }, complete, "Done.");
  const workspace = await useWorkspace({ script });
  const { requests } = workspace.server;
  const pi = await startRpc(workspace);
  await pi.prompt("/goal write A");
  await until(() => requests.length);
  const editing = pi.prompt("/goal edit");
  const { id } = await until(() => pi.events.find(({ method }) => method === "editor"));
  pi.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, value: "write A and B" })}\n`);
  await editing;
  edited.resolve(0);
  await expect.poll(pi.notices).toContainEqual(expect.stringContaining("Goal complete"));
  expect(requests[1].raw).toContain("Not complete");
  expect(occurrences(requests[1], "write A and B")).toBe(1);
});

test("once the checks have passed, the closing responses can change nothing", async () => {
  const remove = call("bash", { command: "rm b" });
  const script = inTurn({ tools: [...complete.tools!, ...remove.tools!] }, remove, "Done.");
  const workspace = await useWorkspace({ script, files: { b: "" } });
  const { code } = await runPi(workspace, ["-p", '/goal --verify "test -f b" keep b']);
  expect([code, existsSync(join(workspace.cwd, "b"))]).toEqual([0, true]);
  expect(workspace.server.requests[2].last.text).toContain("nothing may change");
});

test("the verify command runs in a shell whose path starts with ~", async () => {
  const workspace = await useWorkspace({ script: inTurn(complete, "Done."), settings: { shellPath: "~/bin/sh" } });
  mkdirSync(join(workspace.home, "bin"));
  symlinkSync("/bin/sh", join(workspace.home, "bin/sh"));
  expect((await runPi(workspace, ["-p", '/goal --verify "true" port it'])).code).toBe(0);
});

test("an audit sends no request once the cost budget is spent", async () => {
  const oracle = () => ({ ...call("ls"), usage: { input: 100_000, output: 0 } });
  const { pi, server } = await usePi({ agentFiles, script: byModel({ main: () => complete, oracle }) });
  await pi.submit("/goal --audit --max-cost 1.5 port it");
  expect(await announced(pi, "Goal paused")).toContain("--max-cost");
  expect(server.requests.map(({ model }) => model)).toEqual(["main", "oracle", "oracle"]);
});

test.each([
  ["", "a rate limit", { status: 429, text: "rate limit" }, "Goal complete", 2],
  ["--retry", "a usage limit", ERRORS.anthropicWindow, "Goal complete", 2],
  ["", "a usage limit", ERRORS.anthropicWindow, "Goal paused: the audit gave no verdict", 1],
  ["--retry", "a bad key", ERRORS.anthropicBadKey, "Goal paused: the audit gave no verdict", 1],
])("with %j, an audit that meets %s ends as it should", async (flag, _name, refusal, ending, requests) => {
  const script = byModel({ main: inTurn(complete, "Done."), oracle: inTurn(refusal, MET) });
  const { pi, server } = await usePi({ agentFiles, script });
  await pi.submit(`/goal --audit --verify "true" ${flag} port it`);
  if (refusal === ERRORS.anthropicWindow && flag) {
    await until(async () => (await status(pi)).startsWith("Goal waiting"));
    await pi.clock.advance(3_600_000);
    expect(server.to("oracle")).toHaveLength(1);
    await pi.clock.advance(3_700_000);
  }
  await announced(pi, ending);
  expect(server.to("oracle")).toHaveLength(requests);
  expect(await status(pi)).toContain("Verify (true): passed");
});

test("a budget that the provider's responses cannot reach gets one warning", async () => {
  const { pi } = await usePi({ script: () => ({ ...work(), usage: { input: 0, output: 0 } }) });
  await pi.submit("/goal --max-tokens 5k --max-turns 3 port it");
  await announced(pi, "Goal paused");
  expect(pi.notices).toEqual([expect.stringContaining("main reports no usage")]);
});
