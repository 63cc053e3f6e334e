import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byModel, call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { ERRORS } from "../../support/provider-errors.ts";
import {
  askOracle,
  DIME,
  mainCalls,
  runEscalate,
  script,
  skipWaits,
  storedReports,
  useOracle,
  useTimers,
} from "./support.ts";

const read = { name: "read", args: { path: "src/cart.ts" } };
const round = { tools: [read] };
const rounds = (count: number) => Array(count).fill(round);
const bash = { name: "bash", args: { command: "touch ran" } };
const LONG = `The total is wrong. ${"Evidence follows. ".repeat(20)}`.trim();

const SLIPS = {
  "one 529": [ERRORS.anthropicOverload, LONG],
  "a stream that breaks": [{ text: "Half", fault: "cut" }, LONG],
  "Read for read": [call("Read", { file_path: "src/cart.ts" }), ({ last }) => last.text.includes("PRIVATE") && LONG],
  "an empty reply": [{}, LONG],
  "only thinking": [{ thinking: "hm" }, LONG],
  "thinking up to the output cap": [{ thinking: "hm", stop: "length" }, LONG],
  "a call that is cut off": [{ ...round, stop: "length" }, LONG],
  "a report with one more call": [{ text: LONG, ...round }, "Confirmed.", LONG],
  "a report with a call in the last request": [round, round, { text: LONG, ...round }],
  "a reply that only says what comes next": ["Now let me check the tests.", LONG],
};

test.each(["/oracle", "/escalate"])("after nine good rounds, no slip costs %s its report", async (command) => {
  const { pi, server } = await useOracle({ provider: { api: "anthropic-messages" } });
  skipWaits(pi);
  for (const [name, replies] of Object.entries(SLIPS)) {
    server.script = byModel({ main: mainCalls(), oracle: inTurn(...rounds(9), ...replies) });
    await (command === "/oracle" ? askOracle(pi) : runEscalate(pi, "check"));
    expect(pi.notices.at(-1), name).toContain(LONG);
  }
});

test("/oracle also gets past a forbidden call, a cut report, and slips in its last request", async () => {
  const { pi, server, workspace } = await useOracle();
  for (const replies of [
    [...rounds(9), { tools: [bash, read] }, ({ last }) => last.text.includes("PRIVATE") && LONG],
    [round, { text: "Half a", stop: "length" }, LONG],
    [...rounds(11), "Next I will read the tests.", LONG],
    [...rounds(11), round, {}, LONG],
    [{ text: LONG, ...round }, {}],
  ]) {
    server.script = inTurn(...replies);
    expect(await askOracle(pi)).toContain(LONG);
  }
  expect(server.requests[10].messages.at(-2)!.text).toContain("there is no such tool");
  expect(existsSync(join(workspace.cwd, "ran"))).toBe(false);
});

test("under /escalate a retry is one of the 12 requests, and under /oracle it is not", async () => {
  const replies = () => inTurn(round, { status: 500 }, ({ last }) => (last.role === "tool" ? round : "REPORT"));
  const { pi, server } = await useOracle({ oracle: replies() });
  skipWaits(pi);
  await runEscalate(pi, "check");
  expect([server.to("oracle").length, pi.notices.at(-1)]).toEqual([12, expect.stringContaining("REPORT")]);
  server.script = replies();
  expect(await askOracle(pi)).toContain("REPORT");
  expect(server.to("oracle")).toHaveLength(12 + 13);
});

test("a stated wait within the deadline is kept, and shown", async () => {
  const limited = { status: 429, headers: { "retry-after": "120" } };
  const { pi, server } = await useOracle({ oracle: inTurn(round, limited, "REPORT") });
  const outcome = askOracle(pi);
  await expect.poll(() => pi.statuses.get("sidekicks:oracle")).toMatch(/waiting to retry at \d\d:\d\d \(rate limit\)/);
  await pi.clock.advance(100_000);
  expect(server.requests).toHaveLength(2);
  await pi.clock.advance(20_000);
  expect(await outcome).toBe("REPORT");
});

test("the fallback takes over what a limited model has read, and the report says so", async () => {
  const { pi, server } = await useOracle({
    settings: { oracle: { fallback: "scripted/small" } },
    oracle: inTurn(round, ERRORS.anthropicWindow),
  });
  expect(await askOracle(pi)).toBe("ok\n\n[scripted/small took over from scripted/oracle: usage limit.]");
  expect(server.to("small")[0].raw).toContain("PRIVATE_EVIDENCE");
  expect(storedReports(pi)).toMatchObject([{ model: "scripted/small", truncated: false }]);
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toMatch(/usage limit has been reached.*Try again at \d\d:\d\d/);
  expect(server.to("small")).toHaveLength(1);
});

test("a fallback that cannot work hands back to an oracle that is only overloaded", async () => {
  const { pi, server } = await useOracle({ settings: { oracle: { fallback: "scripted/small" } } });
  skipWaits(pi);
  server.script = byModel({
    oracle: inTurn(round, ...Array(4).fill({ status: 529 }), "REPORT"),
    small: () => ({ status: 401 }),
  });
  expect(await askOracle(pi)).toBe("REPORT\n\n[scripted/oracle took over from scripted/small: not authorised.]");
  expect(server.to("small")).toHaveLength(1);
});

test("when the fallback fails too, the error says which model had which failure", async () => {
  const { pi, server } = await useOracle({ settings: { oracle: { fallback: "scripted/small" } } });
  server.script = byModel({ oracle: () => ERRORS.anthropicWindow, small: () => ERRORS.anthropicNoCredit });
  expect(await askOracle(pi)).toMatch(
    /scripted\/oracle: .*usage limit.*Try again at .*scripted\/small: .*out of credit/,
  );
});

test("where no request can help, what was read is kept for --continue", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(round, ERRORS.anthropicNoCredit, "src/cart.ts:2") });
  expect(await askOracle(pi)).toMatch(/out of credit.*\/oracle --continue/);
  expect(await askOracle(pi, "--continue")).toBe("src/cart.ts:2");
  expect(extendsRequest(server.requests[1], server.requests[2])).toBe(true);
});

test("a finished investigation goes by its own question, in the session and for a second opinion", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(round, ERRORS.anthropicNoCredit, "REPORT") });
  await askOracle(pi, "why so low?");
  await askOracle(pi, "--continue");
  expect(server.requests[2].last.text).toContain("Finish the investigation");
  expect(storedReports(pi).map(({ question, follows }) => [question, follows])).toEqual([["why so low?", undefined]]);
  await askOracle(pi, "--model small");
  expect(server.to("small")[0].messages).toEqual(server.requests[0].messages);
});

test("--continue finishes the work of the one model among several that failed", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(round, ERRORS.anthropicNoCredit, "REPORT") });
  await pi.submit("/oracle --model oracle,small why?");
  await expect.poll(() => pi.notices.join("\n")).toMatch(/^scripted\/oracle: .*out of credit.*\/oracle --continue/m);
  await expect.poll(() => pi.statuses.get("sidekicks:oracle")).toBeUndefined();
  expect(await askOracle(pi, "--continue")).toBe("REPORT");
  expect(extendsRequest(server.to("oracle")[1], server.to("oracle")[2])).toBe(true);
});

test("after a cancellation, or a script that ends too soon, the user is told that the reading is kept", async () => {
  const { pi, server } = await useOracle({
    main: mainCalls(script('// @options: {"timeout_ms": 500000}\nawait tools.escalate({ question: "q" });')),
    oracle: inTurn(round, { until: forever }, round, { until: forever }, "REPORT"),
  });
  const timers = useTimers();
  await pi.submit("/oracle why?");
  await expect.poll(() => server.to("oracle")).toHaveLength(2);
  expect(await askOracle(pi, "cancel")).toMatch(/cancelled.*\/oracle --continue/);
  await pi.submit("/escalate check");
  await expect.poll(() => server.to("oracle")).toHaveLength(4);
  timers.fireFirst((ms) => ms > 490_000 && ms <= 500_000);
  await expect.poll(() => pi.notices.at(-1)).toMatch(/cancelled.*\/oracle --continue/);
  await pi.idle();
  expect(await askOracle(pi, "--continue")).toBe("REPORT");
});

test.each([
  ["overflows", ERRORS.anthropicOverflow, 1],
  ["is rejected", { status: 400 }, 1],
  ["keeps failing", { status: 500 }, 9],
])("when the transcript %s, what was read becomes a report in one more request", async (_name, failure, failures) => {
  const { pi, server } = await useOracle({
    oracle: inTurn(round, ({ messages }) => (messages.length > 1 ? failure : "REPORT")),
  });
  skipWaits(pi);
  expect(await askOracle(pi)).toMatch(/^REPORT\n\n\[Stopped early. The oracle's request failed/);
  expect(server.requests).toHaveLength(2 + failures);
  expect(server.requests.at(-1)!.last.text).toMatch(/check.*PRIVATE_EVIDENCE.*Write your final message now/s);
});

test("a condensed transcript is kept too, when its request fails", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(round, { status: 400 }, { status: 400 }, "REPORT") });
  expect(await askOracle(pi)).toContain("/oracle --continue");
  expect(await askOracle(pi, "--continue")).toBe("REPORT");
  expect(server.requests[3].raw).toContain("PRIVATE_EVIDENCE");
});

test("a context window that fills up, and a request that hangs, each still leave a report", async () => {
  const { pi, server } = await useOracle({
    oracle: inTurn({ ...round, usage: { input: 300_000, output: 1 } }, "REPORT"),
  });
  expect(await askOracle(pi)).toContain("REPORT\n\n[Stopped at the limit of its context window.");
  server.script = inTurn(round, { until: forever }, "REPORT");
  const outcome = askOracle(pi);
  await expect.poll(() => server.requests).toHaveLength(4);
  await pi.clock.advance(13 * 60_000);
  expect(await outcome).toContain("REPORT\n\n[Stopped at the limit of 15 minutes.");
});

test("--max-cost has the report written while the money lasts", async () => {
  const { pi } = await useOracle({
    oracle: ({ last }) => ({ ...(last.text.includes("Write your final") ? { text: "REPORT" } : round), usage: DIME }),
  });
  expect(await askOracle(pi, "--max-cost $0.45 why?")).toContain("REPORT\n\n[Stopped at the limit of $0.45.");
  expect(pi.cost()).toBeCloseTo(0.4, 9);
});

test.each([
  [undefined, [true, false]],
  [true, [true, true]],
  [false, [false, false]],
])("with oracle.cache %s, /oracle and /escalate use the cache: %j", async (cache, cached) => {
  const { pi, server } = await useOracle({ provider: { api: "anthropic-messages" }, settings: { oracle: { cache } } });
  await askOracle(pi);
  await runEscalate(pi, "check");
  expect(server.to("oracle").map(({ raw }) => raw.includes('"cache_control":{"type":"ephemeral"}'))).toEqual(cached);
});
