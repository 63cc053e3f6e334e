import * as fc from "fast-check";
import { expect, test } from "vitest";
import { spentBudget } from "../../../src/engine/goal/budget.ts";
import { isLive, newGoal, NOTHING, standingPhase } from "../../../src/engine/goal/goal.ts";
import { Journal } from "../../../src/engine/goal/storage/journal.ts";
import { BOUNDS, INITIAL, transition } from "../../../src/engine/goal/machine/machine.ts";
import { readGoal } from "../../../src/engine/goal/storage/restore.ts";

const options = {
  limits: { ...NOTHING, turns: 50 },
  retry: true,
  consult: { oracle: { model: "m", reasoningLevel: "low" }, times: 1 },
};
const goal = (id = "a") => ({ ...newGoal("ship it", options), id });
const FACTS = { now: 0, totals: NOTHING, context: "roomy", retryDelayMs: 30_000, silentMs: 0 };
const failedCheck = { verify: { passed: false, summary: "exited with code 1", evidence: "" } };

const kind = (type: string, fields = {}) =>
  fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });
const planStep = fc.record(
  {
    id: fc.integer({ min: 1, max: 3 }),
    text: fc.constant("a"),
    status: fc.constantFrom("doing", "done", "blocked"),
    author: fc.constant("model"),
  },
  { noNullPrototype: true },
);
const failure = (kind: string, until?: number) => ({ kind, cause: "server error", description: "500", until });
const events = fc.oneof(
  ...[
    "hand-off",
    "clear",
    "user-spoke",
    "manual-compaction",
    "abort-stands",
    "wake",
    "tick",
    "claim",
    "advised",
    "compaction-ended",
    "compaction-stalled",
  ].map((type) => kind(type)),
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
  kind("handoff-refused", { reason: fc.constant("plan mode") }),
  kind("user-spoke", { text: fc.constant("use blue") }),
  kind("planned", { steps: fc.tuple(planStep) }),
  { arbitrary: kind("claim"), weight: 2 },
  kind("compacted", { requestFollows: fc.boolean() }),
  { arbitrary: kind("run-began", { origin: fc.constantFrom("goal", "goal", "user", "apart") }), weight: 4 },
  { arbitrary: kind("request", { userWaiting: fc.boolean() }), weight: 3 },
  { arbitrary: kind("turn", { turn: fc.record({ progress: fc.boolean(), calledTools: fc.boolean() }) }), weight: 4 },
  {
    weight: 4,
    arbitrary: kind("settled", {
      outcome: fc.constantFrom("completed", "completed", "aborted", "error"),
      failure: fc.constantFrom("permanent", "passing", "overflow").map((kind) => failure(kind)),
    }),
  },
);
const facts = fc.record({
  context: fc.constantFrom("roomy", "roomy", "roomy", "full", "cramped"),
  totals: fc.nat(52).map((turns) => ({ ...NOTHING, turns })),
});

/** Calls `check` for every transition of many random histories. */
function forAnyHistory(makeCheck: () => (step) => void, numRuns = 400) {
  const histories = fc.array(fc.tuple(events, facts), { minLength: 30, maxLength: 80 });
  const holds = fc.property(histories, (history) => {
    const check = makeCheck();
    let before = INITIAL;
    for (const [event, given] of [[{ type: "start", goal: goal() }, FACTS], ...history]) {
      const { state: after, effects } = transition(before, event, { ...FACTS, ...given });
      check({ before, event, totals: given.totals, after, effects });
      before = after;
    }
  });
  return fc.assert(holds, { seed: 5, numRuns });
}

test("in any order of events, only the user sets a stopped goal going, and only a passed check completes it", async () => {
  await forAnyHistory(() => ({ before, event, totals, after, effects }) => {
    const effect = effects.at(-1);
    // A live goal always has a timer, and a stopped one has nothing pending once its run is over.
    if (isLive(after.goal)) expect(effects[0].tickInMs).toBeGreaterThan(0);
    else expect([effects[0].due, after.run ? undefined : effects[0].tickInMs]).toEqual([false, undefined]);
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
      return entries.push(
        JSON.parse(JSON.stringify({ type: "custom", customType: "pi-goal:state", timestamp: "", data })),
      );
    });
    const lasting = (of) =>
      of && [
        of.id,
        of.objective,
        of.options,
        of.checks,
        of.plan,
        of.words,
        of.claims,
        of.consulted,
        isLive(of) || standingPhase(of),
      ];
    return ({ after, totals }) => {
      const written = entries.length;
      journal.record(after.goal, totals);
      expect(entries.length - written).toBeLessThanOrEqual(2);
      const current = entries.slice(entries.findLastIndex(({ data }) => data.event === "created"));
      expect(lasting(readGoal(current, options)?.goal)).toEqual(lasting(after.goal));
    };
  }, 80);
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
      return result.effects.at(-1).type;
    };
    send({ type: "start", goal: goal() });
    for (let requests = 0; isLive(state.goal);) {
      if (state.goal.phase.kind === "waiting") send({ type: "wake" });
      if (state.goal.phase.kind === "consulting") send({ type: "advised", advice: "Try B." });
      if (send({ type: "due" }) === "open") send({ type: "run-began", origin: "goal" });
      else if (state.goal.phase.kind === "switching") {
        const { streaks } = state;
        send({ type: "restored", goal: { ...goal(), phase: { kind: "paused" } } });
        send({ type: "arrived", streaks });
      }
      while (state.run && send({ type: "request", userWaiting: false }) !== "halt") {
        const move = habit[requests++ % habit.length];
        expect(requests).toBeLessThanOrEqual((BOUNDS.waits + 5) * 8);
        if (move === "claim") send({ type: "claim" });
        if (tools[move]) send(tools[move]);
        send({ type: "turn", turn: { progress: false, calledTools: move !== "talk" } });
        if (move === "talk") break;
      }
      if (state.run) send({ type: "settled", outcome: "completed" });
    }
    expect(state.goal.phase).toMatchObject({ kind: "paused", cause: "stalled" });
  });
  await fc.assert(stops, { seed: 5, numRuns: 500 });
});

/** The minutes of each wait, and the pause at the end, for a provider that always fails. */
function retries(stated?: number) {
  let { state } = transition(INITIAL, { type: "start", goal: goal() }, FACTS);
  const minutes: number[] = [];
  for (let now = 0; isLive(state.goal); now = state.goal.phase.until) {
    const settled = { type: "settled", outcome: "error", failure: failure("passing", stated && now + stated) };
    for (const event of [{ type: "tick" }, { type: "run-began", origin: "goal" }, settled]) {
      ({ state } = transition(state, event, { ...FACTS, now }));
    }
    if (state.goal.phase.until) minutes.push((state.goal.phase.until - now) / 60_000);
  }
  return { minutes, reason: state.goal.phase.reason };
}

test("retries wait 30 s, double up to 16 minutes, and end after six hours", () => {
  const reason = expect.stringContaining("still failing after 27 retries in 6h");
  expect(retries()).toEqual({ minutes: [0.5, 1, 2, 4, 8, ...Array(22).fill(16)], reason });
});

test("a stated time is waited for up to 24 hours, and is no longer trusted once it has been wrong three times", () => {
  expect(retries(6000).minutes.slice(0, 5)).toEqual([0.1, 0.1, 0.1, 4, 8]);
  expect(retries(86_400_000).minutes[0]).toBe(1440);
  expect(retries(86_400_001)).toEqual({ minutes: [], reason: expect.stringContaining("over 24 hours") });
});

test("a pause or an edit cancels the check of a claim, and a raised budget does not", () => {
  let state = { ...INITIAL, goal: goal() };
  for (const event of [{ type: "run-began", origin: "goal" }, { type: "claim" }])
    ({ state } = transition(state, event, FACTS));
  const cancels = (event) => transition(state, event, FACTS).effects.some(({ type }) => type === "cancel");
  expect(cancels({ type: "pause", cause: "user", reason: "" })).toBe(true);
  expect(cancels({ type: "edit", objective: "more" })).toBe(true);
  expect(cancels({ type: "resume", options: { ...options, verify: "false" } })).toBe(true);
  expect(cancels({ type: "resume", options: { ...options, limits: NOTHING } })).toBe(false);
});

test("a wait lasts an hour at most", () => {
  const { state } = transition({ ...INITIAL, goal: goal() }, { type: "wait", reason: "CI", seconds: 1e12 }, FACTS);
  expect(state.goal.phase.until).toBe(3_600_000);
});

test("a step that outlasts the time budget is aborted", () => {
  const timed = { ...goal(), options: { ...options, limits: { ...NOTHING, ms: 1000 } } };
  const running = transition({ ...INITIAL, goal: timed }, { type: "run-began", origin: "goal" }, FACTS).state;
  const { state, effects } = transition(running, { type: "tick" }, { ...FACTS, totals: { ...NOTHING, ms: 61_000 } });
  expect([state.goal.phase.cause, effects.at(-1)]).toEqual(["budget", { type: "halt" }]);
});
