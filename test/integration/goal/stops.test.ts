import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { until } from "../../support/until.ts";
import { announced, complete, isContinuation, plod, status, work } from "./support.ts";

const wait = (waitSeconds: number) => call("goal_pause", { reason: "CI is running", waitSeconds });

test("a model that only talks is paused after three runs, and resume gives it three more", async () => {
  const { pi, server } = await usePi({ script: () => "I am blocked." });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: no progress in 3 runs in a row");
  expect(server.requests).toHaveLength(3);
  await pi.submit("/goal resume");
  await announced(pi, "Goal paused");
  expect(server.requests).toHaveLength(6);
});

test.each([
  ["the goal's own tools", call("get_goal"), 8],
  ["a command whose output differs only in its times", call("bash", { command: "date; date +%s%N; time true" }), 9],
  ["a script, whose result begins with its wall time", call("codemode", { code: "return 1" }), 9],
])("eight responses in a row that repeat %s pause it", async (_name, reply, requests) => {
  const { pi, server } = await usePi({ script: () => reply, settings: { defaultTools: ["+codemode"] } });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: no progress in 8 responses in a row");
  expect(server.requests).toHaveLength(requests);
});

test("the same call that changes a file is progress", async () => {
  const { pi, server } = await usePi({ script: () => call("bash", { command: "echo x >> log; wc -l log" }) });
  await pi.submit("/goal --max-turns 12 count");
  await announced(pi, "the budget of 12 turns is spent");
  expect(server.requests).toHaveLength(12);
});

test("goal_pause stops the run even beside another tool call", async () => {
  const tools = [...work().tools!, { name: "goal_pause", args: { reason: "need\na key" } }];
  const { pi, server } = await usePi({ script: () => ({ tools }) });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: blocked: need a key");
  expect(server.requests).toHaveLength(1);
});

test("a wait sends nothing until its time is up, and then exactly one run follows", async () => {
  const { pi, server } = await usePi({ script: inTurn(wait(1200), complete, "Done.") });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting 20m: CI is running");
  await pi.advance(1_100_000);
  expect(server.requests).toHaveLength(1);
  await pi.advance(100_000);
  await announced(pi, "Goal complete");
  expect(server.requests.map(({ last }) => isContinuation(last))).toEqual([false, true, false]);
});

test("a message ends a wait, and is the one run that follows", async () => {
  const { pi, server } = await usePi({ script: inTurn(wait(1200), complete, "Done.") });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting");
  await pi.submit("CI is green");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toBe("CI is green");
  expect(server.requests).toHaveLength(3);
});

test("repeated waits are bounded", async () => {
  const { pi, server } = await usePi({ script: () => wait(0.001) });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: no progress in 10 waits");
  expect(server.requests).toHaveLength(11);
});

test("the time budget ends a wait", async () => {
  const { pi, server } = await usePi({ script: () => wait(3000) });
  await pi.submit("/goal --max-time 1s deploy");
  await announced(pi, "the budget of 1s is spent");
  expect(server.requests.length).toBeLessThanOrEqual(1);
});

test("a command that hangs past the time budget is aborted", async () => {
  const { pi, server, workspace } = await usePi({
    script: () => call("bash", { command: "touch started; sleep 600" }),
  });
  await pi.submit("/goal --max-time 2h deploy");
  await until(() => existsSync(join(workspace.cwd, "started")));
  await pi.clock.advance(7_260_000);
  await announced(pi, "Goal paused: the budget of 2h is spent");
  expect(server.requests).toHaveLength(1);
});

const abortBetweenTurns = (api) => api.on("turn_end", (_event, ctx) => ctx.abort());
const abortBetweenRuns = (api) =>
  api.on("before_agent_start", (event, ctx) => (event.message ? ctx.abort() : undefined));

test.each([
  ["mid-stream", { text: "Working", until: forever }, undefined],
  ["mid-tool", call("bash", { command: "touch started; sleep 60" }), undefined],
  ["between turns", work(), abortBetweenTurns],
  ["between runs", "Later.", abortBetweenRuns],
])("an abort %s pauses the goal, also across a restart, until /goal resume", async (name, reply, extension) => {
  const { pi, server, workspace, restart } = await usePi({ script: () => reply, extensions: extension && [extension] });
  await pi.submit("/goal deploy");
  await until(() => (name === "mid-tool" ? existsSync(join(workspace.cwd, "started")) : server.requests.length > 0));
  if (!extension) await pi.session.abort();
  await announced(pi, "Goal paused: you stopped it");

  const second = await restart();
  await second.advance(3_600_000);
  expect(await status(second)).toContain("Goal paused: you stopped it");
  expect(server.requests).toHaveLength(1);
  if (extension) return;
  server.script = inTurn(complete, "Done.");
  await second.submit("/goal resume");
  await announced(second, "Goal complete");
  expect(isContinuation(server.requests[1].last)).toBe(true);
});

test("an abort during Pi's own retry delay pauses the goal, even with --retry", async () => {
  const settings = { retry: { enabled: true, baseDelayMs: 60_000 } };
  const { pi, server } = await usePi({ script: () => ({ status: 500 }), settings });
  await pi.submit("/goal --retry deploy");
  await until(() => pi.events.some(({ type }) => type === "auto_retry_start"));
  await pi.session.abort();
  await announced(pi, "Goal paused: you stopped it");
  expect(server.requests).toHaveLength(1);
});

test("an error pauses the goal with the provider's message", async () => {
  const { pi, server } = await usePi({ script: () => ({ status: 429, text: "rate limit" }) });
  await pi.submit("/goal deploy");
  expect(await announced(pi, "Goal paused")).toContain("rate limit");
  expect(server.requests).toHaveLength(1);
});

test("--retry waits out rate limits and server errors, but not a refused key", async () => {
  const script = inTurn({ status: 429 }, { status: 503 }, work(), { status: 401, text: "bad key" });
  const { pi, server } = await usePi({ script, settings: { goal: { retryDelaySeconds: 0.001 } } });
  await pi.submit("/goal --retry deploy");
  expect(await announced(pi, "Goal paused")).toContain("bad key");
  expect(pi.notices.map((notice) => /\((.*)\)/.exec(notice)?.[1])).toEqual(["rate limit", "server error"]);
  expect(server.requests).toHaveLength(4);
});

test("a run that cannot start pauses the goal and says why", async () => {
  const { pi, server } = await usePi();
  vi.spyOn(pi.session.modelRuntime, "hasConfiguredAuth").mockReturnValueOnce(false);
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: the run did not start. scripted has no credentials");
  await pi.submit("/goal resume");
  await announced(pi, "no progress");
  expect(server.requests[0].last.text).toContain("<objective>");
});

test("the cost budget is checked after every response, and resume can raise it", async () => {
  const { pi, server } = await usePi({ script: () => ({ ...work(), usage: { input: 100_000, output: 0 } }) });
  await pi.submit("/goal --max-cost 0.9 deploy");
  await announced(pi, "Goal paused: the budget of $0.90 is spent (--max-cost)");
  expect(server.requests).toHaveLength(3);

  await pi.send("/goal resume");
  expect(pi.notices.at(-1)).toContain("cannot go on");
  await pi.submit("/goal resume --max-cost 1.5");
  await announced(pi, "the budget of $1.50 is spent");
  expect(server.requests).toHaveLength(5);
});

test("side calls count against a budget, and the user's own prompts during a pause do not", async () => {
  const { pi, server, restart } = await usePi({ script: inTurn(wait(1200), "ok") });
  await pi.submit("/goal --max-tokens 1m deploy");
  await announced(pi, "Goal waiting");
  const { usage } = pi.branch().find(({ message }) => message?.usage).message;
  pi.session.sessionManager.appendUsage("sidekicks:escalate", "scripted", "oracle", { ...usage, totalTokens: 2e6 });
  await pi.send("an unrelated question");
  await announced(pi, "the budget of 1M tokens is spent");
  await pi.send("another");
  expect(server.requests).toHaveLength(3);
  expect(await status(await restart())).toContain("2M of 1M tokens, 1 turn");
});

test("settings change both turn caps, and --max-turns 0 lifts the cap", async () => {
  const settings = { goal: { maxTurns: 3, maxTurnsWhenModelCreated: 2 } };
  const { pi, server } = await usePi({ script: inTurn(call("create_goal", { objective: "deploy" }), plod), settings });
  await pi.submit("make it a goal");
  await announced(pi, "the budget of 2 turns is spent");
  await pi.submit("/goal deploy");
  await announced(pi, "the budget of 3 turns is spent");
  expect(server.requests).toHaveLength(1 + 2 + 3);

  server.script = inTurn(work, work, work, work, complete, "Done.");
  await pi.submit("/goal --max-turns 0 deploy");
  expect(await announced(pi, "Goal complete")).toContain(" 6 turns");
});

test("a goal completed with its last turn is complete, and sends nothing more", async () => {
  const { pi, server } = await usePi({ script: inTurn(work(), complete) });
  await pi.submit("/goal --max-turns 2 deploy");
  await announced(pi, "Goal complete");
  expect(server.requests).toHaveLength(2);
});
