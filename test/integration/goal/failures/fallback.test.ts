import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../../support/harness.ts";
import { byModel, call, forever, inTurn } from "../../../support/model-server.ts";
import { startRpc } from "../../../support/pi-process.ts";
import { ERRORS } from "../../../support/provider-errors.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, work } from "../support.ts";

const HOUR = 3_600_000;
const handoff = call("goal_handoff", { prompt: "Go on." });
const modelsOf = ({ requests }) => requests.map(({ model }) => model);

test.each(["anthropicWindow", "anthropicNoCredit", "anthropicOverload"])(
  "after %s the goal goes on with its fallback, says so, and gives the user's model back",
  async (error) => {
    const script = byModel({ main: () => ERRORS[error], small: inTurn(complete, "Done.") });
    const { pi, server } = await usePi({ script, settings: { defaultThinkingLevel: "high" } });
    await pi.submit("/goal --fallback scripted/small deploy");
    await announced(pi, "Goal complete");
    expect(modelsOf(server)).toEqual(["main", "small", "small"]);
    expect(pi.notices.join()).toMatch(/goes on with scripted\/small.*scripted\/main/);
    expect([pi.session.model!.id, pi.session.thinkingLevel]).toEqual(["main", "high"]);
    await pi.submit("/goal log");
    expect(pi.notices.pop()).toMatch(/## Models.*scripted\/small.*scripted\/main/s);
  },
);

test("the fallbacks of goal.defaultFlags are tried in order, and the goal pauses when none is left", async () => {
  const settings = { goal: { defaultFlags: "--retry --fallback scripted/oracle,scripted/small" } };
  const { pi, server } = await usePi({ script: () => ERRORS.openAiNoCredit, settings });
  await pi.submit("/goal deploy");
  expect(await announced(pi, "Goal paused")).toContain("out of credit");
  expect(modelsOf(server)).toEqual(["main", "oracle", "small"]);
  expect(pi.session.model!.id).toBe("main");
});

test("under --retry, a stated wait of under five minutes is waited out first", async () => {
  const { pi, server } = await usePi({ script: inTurn(ERRORS.geminiMinute, complete, "Done.") });
  await pi.submit("/goal --retry --fallback scripted/small deploy");
  await announced(pi, "Goal waiting");
  await pi.clock.advance(16_000);
  await announced(pi, "Goal complete");
  expect(modelsOf(server)).toEqual(["main", "main", "main"]);
});

test("under --retry, a fallback without credit leaves the goal waiting for the first model", async () => {
  const main = inTurn(ERRORS.anthropicWindow, complete, "Done.");
  const { pi, server } = await usePi({ script: byModel({ main, small: () => ERRORS.openAiNoCredit }) });
  await pi.submit("/goal --retry --fallback scripted/small deploy");
  await announced(pi, "Goal waiting");
  await pi.clock.advance(2 * HOUR);
  await announced(pi, "Goal complete");
  expect(modelsOf(server)).toEqual(["main", "small", "main", "main"]);
});

test("the first model returns at a handoff, once its limit has ended", async () => {
  const main = inTurn(ERRORS.anthropicWindow, complete, "Done.");
  const wait = call("goal_pause", { reason: "CI", waitSeconds: 3600 });
  const small = inTurn(work(), handoff, wait, wait, work(), handoff);
  const { pi, server } = await usePi({ script: byModel({ main, small }) });
  await pi.submit("/goal --fallback scripted/small deploy");
  for (const _ of [1, 2]) {
    await announced(pi, "Goal waiting");
    await pi.clock.advance(HOUR + 1000);
  }
  await announced(pi, "Goal complete");
  expect(modelsOf(server)).toEqual(["main", ...Array(6).fill("small"), "main", "main"]);
});

test("a fallback whose window is too small gets a handoff, and no request that cannot fit", async () => {
  const main = inTurn({ ...work(), usage: { input: 90_000, output: 10 } }, ERRORS.anthropicWindow);
  const script = byModel({ main, small: inTurn(complete, "Done.") });
  const { pi, server } = await usePi({ script, models: { small: { contextWindow: 64_000 } } });
  await pi.submit("/goal --fallback scripted/small deploy");
  await announced(pi, "Goal complete");
  expect(modelsOf(server)).toEqual(["main", "main", "small", "small"]);
  expect(server.requests[2].last.text).toMatch(/now in session 2.*work\.txt/s);
  expect(pi.session.model!.id).toBe("main");
});

test("the user's model is back after a restart in the middle of a fallback", async () => {
  const script = byModel({ main: () => ERRORS.anthropicWindow, small: inTurn(work(), { until: forever }) });
  const { pi, server, restart } = await usePi({ script });
  await pi.submit("/goal --fallback scripted/small deploy");
  await until(() => server.requests.length === 3);
  const next = await restart();
  await expect.poll(() => next.session.model!.id).toBe("main");
});

test("the user's thinking level is back too, after Pi was closed in the middle of a fallback", async () => {
  const script = byModel({ main: () => ERRORS.anthropicWindow, small: inTurn(work(), { until: forever }) });
  const workspace = await useWorkspace({ script });
  const first = await startRpc(workspace, ["--thinking", "high"]);
  await first.prompt("/goal --fallback scripted/small deploy");
  await until(() => workspace.server.requests.length === 3);
  await first.kill("SIGTERM");
  const second = await startRpc(workspace, ["-c"]);
  const state = async () => (await second.request({ type: "get_state" })).data;
  await expect.poll(state, { timeout: 10_000 }).toMatchObject({ model: { id: "main" }, thinkingLevel: "high" });
});

test("a new session, whose screen is empty, says again why the goal is on its fallback", async () => {
  const script = byModel({ main: () => ERRORS.anthropicWindow, small: inTurn(work(), handoff, complete, "Done.") });
  const { pi } = await usePi({ script });
  await pi.submit("/goal --fallback scripted/small deploy");
  await announced(pi, "Goal complete");
  expect(pi.notices.filter((notice) => notice.includes("goes on with scripted/small"))).toHaveLength(2);
});

test("an unusable fallback is refused at the start", async () => {
  const { pi, server } = await usePi();
  await pi.send("/goal --fallback scripted/small,scripted/typo deploy");
  expect(pi.notices.pop()).toMatch(/--fallback.*scripted\/typo/);
  expect(server.requests).toEqual([]);
});

test("a model that the user picks during a usage limit ends the wait, and stays", async () => {
  const script = byModel({ main: () => ERRORS.anthropicWindow, small: inTurn(complete, "Done.") });
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal --retry deploy");
  await announced(pi, "Goal waiting");
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "small")!);
  await announced(pi, "Goal complete");
  expect(modelsOf(server)).toEqual(["main", "small", "small"]);
  expect(pi.session.model!.id).toBe("small");
});
