import { expect, test } from "vitest";
import { NOTHING } from "../../../src/engine/goal/goal.ts";
import { readGoal } from "../../../src/engine/goal/storage/restore.ts";
import { noUsage } from "../../../src/base/usage.ts";

const options = { limits: NOTHING, retry: false };
const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const state = (data: object, seconds = 0) => ({
  type: "custom",
  customType: "pi-goal:state",
  timestamp: at(seconds),
  data: { version: 1, goalId: "a", event: "status_changed", ...data },
});
const response = (seconds: number) => ({
  type: "message",
  timestamp: at(seconds),
  message: { role: "assistant", stopReason: "stop", usage: { ...noUsage(), totalTokens: 100 } },
});
const created = state({ event: "created", status: "active", objective: "first" });
const read = (...branch) => readGoal(branch, options);

test.each([
  [{ status: "paused" }, "paused"],
  [{ event: "budget_limited", status: "budget_limited", contextPercent: 96 }, "working"],
  [{ event: "handoff_requested", status: "handoff_started" }, "working"],
  [{ event: "handoff_requested", status: "handoff_started", handoffPrompt: "notes" }, "moved"],
  [{ event: "completed", status: "complete" }, "complete"],
  [{ event: "cleared", status: "cleared" }, undefined],
])("pi-goal's %j reads as %s", (data, kind) => {
  expect(read(created, state(data))?.goal.phase.kind).toBe(kind);
});

test("pi-goal's later session keeps its index, its parent and its handoff", () => {
  const data = {
    event: "handoff_completed",
    objective: "first",
    sessionIndex: 2,
    parentSession: "/a",
    handoffPrompt: "notes",
  };
  expect(read(state(data))!.goal).toMatchObject({
    sessionIndex: 2,
    earlier: [{ index: 1, file: "/a" }],
    inherited: "notes",
  });
});

test("entries that are damaged, of another version or of an unknown goal are skipped", () => {
  const { goal } = read(
    created,
    { ...created, data: null },
    state({ version: 2, status: "complete" }),
    state({ goalId: "b", status: "complete" }),
    state({ status: "complete", objective: 7 }),
    state({ status: "active", sidekicks: { terms: { verify: 7 } } }),
  )!;
  expect(goal).toMatchObject({ objective: "first", phase: { kind: "working" }, options });
});

test("totals come from the entries made while the goal ran", () => {
  const branch = [response(0), created, response(5), state({ status: "paused" }, 5), response(50)];
  const resumed = [state({ status: "active" }, 100), response(102), { type: "model_change", timestamp: at(9000) }];
  expect(read(...branch, ...resumed)!.totals).toEqual({ turns: 2, tokens: 200, cost: 0, ms: 7000 });
});

test("a goal with fields and values that this release does not know keeps its budgets and its checks", () => {
  const limits = { turns: 5, tokens: 0, cost: 2, ms: 0, joules: 9 };
  const terms = {
    limits,
    retry: "always",
    verify: "npm test",
    oracle: { model: "a/b", reasoningLevel: "ultra" },
    new: 1,
  };
  const sidekicks = { terms, totals: { ...NOTHING, cost: 1 }, checks: 7, pause: { cause: "weather", reason: "rain" } };
  expect(read(created, state({ status: "paused", sidekicks }))).toMatchObject({
    totals: { cost: 1 },
    goal: {
      options: { limits, verify: "npm test", oracle: { model: "a/b" } },
      phase: { kind: "paused", reason: "rain" },
    },
  });
});
