import * as fc from "fast-check";
import { expect, test } from "vitest";
import { spentBudget } from "../../../src/engine/goal/budget.ts";
import { isLive, newGoal, NOTHING } from "../../../src/engine/goal/goal.ts";
import { Journal } from "../../../src/engine/goal/journal.ts";
import { BOUNDS, INITIAL, transition } from "../../../src/engine/goal/machine.ts";
import { readGoal } from "../../../src/engine/goal/restore.ts";

const options = { limits: { ...NOTHING, turns: 50 }, retry: true };
const goal = (id = "a") => ({ ...newGoal("ship it", options), id });
const FACTS = { now: 0, totals: NOTHING, context: "roomy", retryDelayMs: 30_000 };
const failedCheck = { verify: { passed: false, summary: "exited with code 1", evidence: "" } };

const kind = (type: string, fields = {}) =>
  fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });
const events = fc.oneof(
  ...["hand-off", "clear", "user-spoke", "manual-compaction", "abort-stands", "wake", "overdue"].map((type) =>
    kind(type),
  ),
  { arbitrary: kind("due"), weight: 4 },
  kind("start", { goal: fc.uuid().map(goal) }),
  { arbitrary: kind("resume", { options: fc.constant(options) }), weight: 2 },
  kind("edit", { objective: fc.constantFrom("ship it", "ship it well") }),
  kind("pause", { cause: fc.constantFrom("user", "blocked", "error"), reason: fc.constant("because") }),
  kind("wait", { reason: fc.constant("CI"), seconds: fc.nat() }),
  kind("handoff-written", { prompt: fc.constant("notes") }),
  kind("claim-checked", {
    claim: fc.nat(5).map((n) => ({ outcome: n === 0 ? "passed" : "rejected", checks: failedCheck })),
  }),
  kind("compacted", { requestFollows: fc.boolean() }),
  { arbitrary: kind("run-began", { owner: fc.constantFrom("goal", "goal", "user", "side", "escalate") }), weight: 4 },
  { arbitrary: kind("request", { userWaiting: fc.boolean() }), weight: 3 },
  { arbitrary: kind("step", { step: fc.record({ progress: fc.boolean(), calledTools: fc.boolean() }) }), weight: 4 },
  {
    weight: 4,
    arbitrary: kind("settled", {
      outcome: fc.constantFrom("completed", "completed", "aborted", "error"),
      error: fc.constant("500"),
      fault: fc.constantFrom(undefined, "transient", "overflow"),
    }),
  },
);
const facts = fc.record({
  context: fc.constantFrom("roomy", "roomy", "roomy", "full", "cramped"),
  totals: fc.nat(52).map((turns) => ({ ...NOTHING, turns })),
});

/** Calls `check` for every transition of many random histories. */
function forAnyHistory(makeCheck: () => (step) => void) {
  const histories = fc.array(fc.tuple(events, facts), { minLength: 30, maxLength: 80 });
  const holds = fc.property(histories, (history) => {
    const check = makeCheck();
    let before = INITIAL;
    for (const [event, given] of [[{ type: "start", goal: goal() }, FACTS], ...history]) {
      const { state: after, effect } = transition(before, event, { ...FACTS, ...given });
      check({ before, event, totals: given.totals, after, effect });
      before = after;
    }
  });
  return fc.assert(holds, { seed: 5, numRuns: 400 });
}

test("in any order of events, only the user sets a stopped goal going, and only a passed check completes it", async () => {
  await forAnyHistory(() => ({ before, event, totals, after, effect }) => {
    if (!isLive(before.goal) && isLive(after.goal)) {
      const undoesAbort = event.type === "manual-compaction" && before.beforeAbort;
      expect(undoesAbort || ["start", "resume", "hand-off"].includes(event.type)).toBeTruthy();
    }
    if (
      event.type !== "start" &&
      (before.goal?.phase.kind === "complete") !== (after.goal?.phase.kind === "complete")
    ) {
      expect(event.type === "clear" || (event.type === "claim-checked" && event.claim.outcome === "passed")).toBe(true);
    }
    if (effect?.type === "open") {
      expect([event.type, before.run, isLive(after.goal)]).toEqual(["due", undefined, true]);
      expect(spentBudget(options.limits, totals)).toBeUndefined();
    }
    if (
      event.type === "settled" &&
      event.outcome === "aborted" &&
      !before.run?.halted &&
      before.run?.role !== "apart"
    ) {
      expect(isLive(after.goal)).toBe(false);
    }
    if (before.run?.role === "apart" && ["step", "request"].includes(event.type)) expect(after).toEqual(before);
    // Never silently idle.
    if (event.type === "due" && !after.run && ["working", "handoff"].includes(after.goal?.phase.kind)) {
      expect(effect?.type).toBe("open");
    }
  });
});

test("in any order of events, the entries read back as the goal that was written", async () => {
  await forAnyHistory(() => {
    const entries: object[] = [];
    const journal = new Journal((data) => {
      entries.push(JSON.parse(JSON.stringify({ type: "custom", customType: "pi-goal:state", timestamp: "", data })));
    });
    const lasting = (of) => of && [of.id, of.objective, of.options, of.checks, isLive(of) || of.phase];
    return ({ after, totals }) => {
      const written = entries.length;
      journal.record(after.goal, totals);
      expect(entries.length - written).toBeLessThanOrEqual(2);
      const current = entries.slice(entries.findLastIndex(({ data }) => data.event === "created"));
      expect(lasting(readGoal(current, options)?.goal)).toEqual(lasting(after.goal));
    };
  });
});

test("whatever a model does, without progress the goal stops after a bounded number of requests", async () => {
  const moves = fc.constantFrom("talk", "repeat", "wait", "claim", "handoff");
  const tools = {
    wait: { type: "wait", reason: "CI", seconds: 5 },
    claim: { type: "claim-checked", claim: { outcome: "rejected", checks: failedCheck } },
    handoff: { type: "handoff-written", prompt: "notes" },
  };
  const stops = fc.property(fc.array(moves, { minLength: 1 }), fc.constantFrom("roomy", "full"), (habit, context) => {
    let state = INITIAL;
    const send = (event) => {
      const result = transition(state, event, { ...FACTS, context });
      state = result.state;
      return result.effect?.type;
    };
    send({ type: "start", goal: goal() });
    for (let requests = 0; isLive(state.goal);) {
      if (state.goal.phase.kind === "waiting") send({ type: "wake" });
      if (send({ type: "due" }) === "open") send({ type: "run-began", owner: "goal" });
      else if (state.goal.phase.kind === "switching") {
        const { streaks } = state;
        send({ type: "restored", goal: { ...goal(), phase: { kind: "paused" } } });
        send({ type: "arrived", streaks });
      }
      while (state.run && send({ type: "request", userWaiting: false }) !== "halt") {
        const move = habit[requests++ % habit.length];
        expect(requests).toBeLessThanOrEqual((BOUNDS.waits + BOUNDS.idleRuns * 3) * BOUNDS.idleResponses);
        if (tools[move]) send(tools[move]);
        send({ type: "step", step: { progress: false, calledTools: move !== "talk" } });
        if (move === "talk") break;
      }
      if (state.run) send({ type: "settled", outcome: "completed" });
    }
    expect(state.goal.phase).toMatchObject({ kind: "paused", cause: "stalled" });
  });
  await fc.assert(stops, { seed: 5, numRuns: 500 });
});

test("retries wait 30 s, double up to 16 minutes, and end after the twelfth", () => {
  let { state } = transition(INITIAL, { type: "start", goal: goal() }, FACTS);
  const minutes: number[] = [];
  while (isLive(state.goal)) {
    for (const event of [
      { type: "wake" },
      { type: "run-began", owner: "goal" },
      { type: "settled", outcome: "error", error: "429", fault: "transient" },
    ]) {
      ({ state } = transition(state, event, FACTS));
    }
    if (state.goal.phase.until) minutes.push(state.goal.phase.until / 60_000);
  }
  expect(minutes).toEqual([0.5, 1, 2, 4, 8, ...Array(7).fill(16)]);
});

test("a wait lasts an hour at most", () => {
  const { state } = transition({ ...INITIAL, goal: goal() }, { type: "wait", reason: "CI", seconds: 1e12 }, FACTS);
  expect(state.goal.phase.until).toBe(3_600_000);
});

test("a step that outlasts the time budget is aborted", () => {
  const timed = { ...goal(), options: { ...options, limits: { ...NOTHING, ms: 1000 } } };
  const running = transition({ ...INITIAL, goal: timed }, { type: "run-began", owner: "goal" }, FACTS).state;
  const { state, effect } = transition(running, { type: "overdue" }, { ...FACTS, totals: { ...NOTHING, ms: 61_000 } });
  expect([state.goal.phase.cause, effect]).toEqual(["budget", { type: "halt" }]);
});
