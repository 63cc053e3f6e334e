import { expect, test } from "vitest";
import { DAY_MS, SpendLedger } from "../../../src/base/spend-ledger.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { readEntries } from "../../support/workspace.ts";
import { askOracle, DIME, mainCalls, runEscalate, script, useOracle, useTimers } from "./support.ts";

const look = { ...call("ls"), usage: DIME };
const inLedger = ({ agentDir }) =>
  new SpendLedger(agentDir).between(Date.now() - DAY_MS, Date.now() + DAY_MS).reduce((sum, { cost }) => sum + cost, 0);
const hang = { until: forever };

/** Lets a script wait, as `await tools.gate({})`, until the test opens the gate. */
function gateTool(opened: Promise<unknown>) {
  const execute = () => opened.then(() => ({ content: [] }));
  const parameters = { type: "object", properties: {} };
  return (pi) =>
    pi.registerTool({ name: "gate", label: "", description: "", exposure: "codemode", parameters, execute });
}

test.each([
  ["/escalate", "succeeds", undefined],
  ["/escalate", "fails after it is billed", "error"],
  ["/oracle", "succeeds", undefined],
  ["/oracle", "fails after it is billed", "error"],
])("%s: three requests at $0.10 cost $0.30 when the third %s", async (command, _name, stop) => {
  const { pi, server, workspace } = await useOracle({
    oracle: inTurn(look, look, { text: "REPORT", usage: DIME, stop }, { status: 401 }),
  });
  await (command === "/oracle" ? askOracle(pi) : runEscalate(pi, "check"));
  expect(pi.notices.at(-1)).toContain(stop ? "The oracle's request failed" : "REPORT");
  expect(pi.cost()).toBeCloseTo(0.3, 9);
  expect(inLedger(workspace)).toBeCloseTo(0.3, 9);
  const billed = pi.branch().filter((entry) => (entry.message ?? entry).usage?.cost.total > 0);
  expect(billed.map((entry) => entry.kind ?? entry.message.role)).toEqual(
    command === "/oracle" ? Array(3).fill("sidekicks:escalate") : ["toolResult"],
  );
  expect(server.to("main").at(-1)?.last.text.includes("Script failed") ?? Boolean(stop)).toBe(Boolean(stop));
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain("escalate: scripted/oracle · thinking high ($0.30, 18k tokens");
});

test.each([
  ["/escalate", "the run is aborted", (pi) => pi.session.abort()],
  ["/escalate", "/oracle cancel stops it", (pi) => pi.send("/oracle cancel")],
  ["/escalate", "Pi quits", (pi) => pi.stop()],
  ["/oracle", "Pi reloads", (pi) => pi.session.reload()],
])("%s is counted once, and its request ends, when %s", async (command, _name, interrupt) => {
  const { pi, server, workspace } = await useOracle({
    main: inTurn("hi", mainCalls()),
    oracle: inTurn(look, look, hang),
  });
  await pi.send("hello");
  const before = pi.cost();
  await pi.submit(`${command} check`);
  await expect.poll(() => server.to("oracle")).toHaveLength(3);
  await interrupt(pi);
  await expect.poll(() => server.to("oracle")[2].aborted).toBe(true);
  await pi.stop();
  const costs = readEntries(pi.session.sessionFile!).map((entry) => (entry.message ?? entry).usage?.cost.total ?? 0);
  expect(costs.reduce((sum, cost) => sum + cost) - before).toBeCloseTo(0.2, 9);
  expect(inLedger(workspace)).toBeCloseTo(0.2, 9);
});

test.each([
  ["does not await the call", 'tools.escalate({ question: "q" }); await tools.gate({});'],
  ["throws meanwhile", 'tools.escalate({ question: "q" }); await tools.gate({}); throw new Error("x");'],
])("the cost is counted once when the script %s", async (_name, code) => {
  const gate = Promise.withResolvers<void>();
  const { pi, server, workspace } = await useOracle({
    extensions: [gateTool(gate.promise)],
    main: mainCalls(script(code)),
    oracle: inTurn(look, () => (gate.resolve(), hang)),
  });
  await runEscalate(pi, "check");
  await expect.poll(() => server.to("oracle")[1].aborted).toBe(true);
  expect(pi.cost()).toBeCloseTo(0.1, 9);
  expect(inLedger(workspace)).toBeCloseTo(0.1, 9);
});

test("the cost is counted once when the script times out", async () => {
  const timers = useTimers();
  const { pi, server, workspace } = await useOracle({
    main: mainCalls(script('// @options: {"timeout_ms": 500000}\nawait tools.escalate({ question: "q" });')),
    oracle: inTurn(look, hang),
  });
  await pi.submit("/escalate check");
  await expect.poll(() => server.to("oracle")).toHaveLength(2);
  timers.fireFirst((ms) => ms > 400_000 && ms <= 500_000);
  await pi.idle();
  expect(server.requests.at(-1)!.last.text).toContain("timed out");
  expect(pi.cost()).toBeCloseTo(0.1, 9);
  expect(inLedger(workspace)).toBeCloseTo(0.1, 9);
});

test("the cost is counted once when the script ends while another extension holds the finished call", async () => {
  const [gate, release] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const slowHook = (pi) =>
    pi.on("tool_result", ({ toolName }) => (toolName === "escalate" ? (gate.resolve(), release.promise) : undefined));
  const { pi, workspace } = await useOracle({
    extensions: [gateTool(gate.promise), slowHook],
    main: mainCalls(script('tools.escalate({ question: "q" }); await tools.gate({});')),
    oracle: () => ({ text: "REPORT", usage: DIME }),
  });
  await runEscalate(pi, "check");
  release.resolve();
  await pi.idle();
  expect(pi.cost()).toBeCloseTo(0.1, 9);
  expect(inLedger(workspace)).toBeCloseTo(0.1, 9);
});

test("/sidekicks cost has an /escalate beside a waiting goal once, and not for the goal", async () => {
  const free = { input: 0, output: 0 };
  const wait = { ...call("goal_pause", { reason: "CI", waitSeconds: 600 }), usage: free };
  const escalating = mainCalls();
  const { pi, server, workspace } = await useOracle({
    main: (request) => (server.to("main").length === 1 ? wait : escalating(request)),
    oracle: () => ({ text: "REPORT", usage: DIME }),
  });
  await pi.submit("/goal ship it");
  await expect.poll(() => server.requests.length > 0 && pi.session.isIdle).toBe(true);
  await runEscalate(pi, "check");
  expect(inLedger(workspace)).toBeCloseTo(0.1, 9);
  await pi.send("/sidekicks cost");
  expect(pi.notices.at(-1)).toMatch(/escalate\W+\$0\.10/);
});
