// What happens while a handoff waits for its turn, or is between its two sessions.
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../../support/harness.ts";
import { byModel, call, forever, inTurn } from "../../../support/model-server.ts";
import { startRpc } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, stallIn, status, whileStalled, work } from "../support.ts";

const handoff = call("goal_handoff", { prompt: "Go on." });

test.each([
  ["abort", "session_before_switch", "Goal paused: you stopped it"],
  ["abort", "session_shutdown", "Goal paused: you stopped it"],
  ["/goal pause", "session_start", "Goal paused: you paused it"],
  ["/goal clear", "session_shutdown", "There is no goal"],
])("%s during another extension's %s hook holds in the next session", async (order, hook, state) => {
  const workspace = await useWorkspace({ script: inTurn(handoff, { until: forever }), agentFiles: stallIn(hook) });
  const pi = await startRpc(workspace);
  const sessionId = async () => (await pi.request({ type: "get_state" })).data.sessionId;
  const first = await sessionId();
  await pi.prompt("/goal port it");
  let ordered: Promise<unknown> = Promise.resolve();
  await whileStalled(workspace, () => {
    ordered = order === "abort" ? pi.request({ type: "abort" }) : pi.prompt(order);
    // Its answer shows that Pi has read the order.
    return sessionId();
  });
  await ordered;
  await expect.poll(sessionId).not.toBe(first);
  await expect.poll(async () => (await pi.prompt("/goal"), pi.notices().at(-1))).toContain(state);
  expect(workspace.server.requests).toHaveLength(1);
  expect(pi.errors()).toEqual([]);
});

test("a handoff waits for /oracle, and takes its report along", async () => {
  const [written, reported] = [Promise.withResolvers(), Promise.withResolvers()];
  const { pi, server } = await usePi({
    agentFiles: { "pi-escalate.json": '{"model":"scripted/oracle"}' },
    script: byModel({
      main: inTurn({ ...handoff, until: written.promise }, complete, "Done."),
      oracle: () => ({ text: "THE-REPORT", until: reported.promise }),
    }),
  });
  await pi.submit("/goal port it");
  await pi.submit("/oracle is the design sound?");
  await until(() => server.to("oracle").length);
  written.resolve(0);
  await expect.poll(() => status(pi)).toContain("held: the handoff waits for the oracle");
  reported.resolve(0);
  await announced(pi, "Goal complete");
  expect(server.to("main")[1].raw).toMatch(/THE-REPORT.*now in session 2/);
});

test("a handoff that the model would not write keeps what the user said", async () => {
  const steered = Promise.withResolvers();
  const full = () => ({ ...work(), usage: { input: 178_000, output: 10 } });
  const script = inTurn({ ...work(), until: steered.promise }, full, work, work, complete, "Done.");
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal port it");
  await until(() => server.requests.length);
  await pi.submit("Leave the database alone", { streamingBehavior: "steer" });
  steered.resolve(0);
  await announced(pi, "Goal complete");
  expect(server.requests[4].last.text).toMatch(
    /session 2.*during the goal:\nLeave the database alone\n.*wrote no handoff/s,
  );
});

test("reading the same files again in the next session is no stall", async () => {
  const files = Object.fromEntries(Array.from({ length: 9 }, (_, index) => [`${index}.ts`, `file ${index}`]));
  const reads = Object.keys(files).map((path) => call("read", { path }));
  const { pi } = await usePi({ files, script: inTurn(...reads, handoff, ...reads, complete, "Done.") });
  await pi.submit("/goal port it");
  expect(await announced(pi, "Goal ")).toContain("Goal complete");
});

test("/goal handoff outlasts a rate limit", async () => {
  const script = inTurn(call("goal_pause", { reason: "x" }), { status: 429, text: "rate limit" }, complete, "Done.");
  const { pi, server } = await usePi({ script, settings: { goal: { retryDelaySeconds: 0.01 } } });
  await pi.submit("/goal --retry port it");
  await announced(pi, "Goal paused");
  await pi.submit("/goal handoff");
  await announced(pi, "Goal complete");
  expect(server.requests[2].last.text).toContain("call goal_handoff");
});
