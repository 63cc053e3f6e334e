import { expect, test } from "vitest";
import { isLive, newGoal, NOTHING } from "../../../src/engine/goal/goal.ts";
import { INITIAL, transition } from "../../../src/engine/goal/machine/machine.ts";

/** A goal whose first run has begun, on the model "a". `send` returns the types of the last event's effects. */
function running(options = {}) {
  const goal = newGoal("ship it", { limits: NOTHING, ...options });
  const facts = {
    now: 0,
    totals: NOTHING,
    context: "roomy",
    retryDelayMs: 30_000,
    canAsk: true,
    model: { model: "a" },
  };
  const machine = {
    facts,
    state: { ...INITIAL, goal },
    send(...events) {
      let effects: any[] = [];
      for (const event of events) ({ state: machine.state, effects } = transition(machine.state, event, facts));
      facts.model = effects.find(({ type }) => type === "select-model")?.to ?? facts.model;
      return effects.map(({ type }) => type);
    },
    /** The run ends in a rate limit that is said to last `ms`. A second later, or after the wait, the next begins. */
    limited(ms: number) {
      const failure = { kind: "limited", cause: "rate limit", description: "429", until: facts.now + ms };
      machine.send({ type: "settled", outcome: "error", failure });
      facts.now = machine.state.goal.phase.until ?? facts.now + 1000;
      machine.send({ type: "tick" }, { type: "run-began", origin: "goal" });
      return facts.model.model;
    },
  };
  machine.send({ type: "run-began", origin: "goal" });
  return machine;
}

const ENDS = { type: "settled", outcome: "completed" };
const PAUSE = { type: "pause", cause: "user", reason: "you paused it" };
const PROMPT = { type: "run-began", origin: "user" };

test.each([
  [0.5, "working"],
  [1, "paused"],
])("with %d of the budget spent, the answer to the model's question leaves the goal %s", (cost, phase) => {
  const machine = running({ limits: { ...NOTHING, cost: 1 } });
  machine.send({ type: "pause", cause: "blocked", reason: "Which key?" }, ENDS);
  machine.facts.totals = { ...NOTHING, cost };
  machine.send(PROMPT, { type: "user-spoke", text: "The blue one." });
  expect(machine.state.goal.phase.kind).toBe(phase);
});

test("a queued message gets a paused goal's run one more request, and no second", () => {
  const { send } = running();
  const request = { type: "request", userWaiting: true };
  expect(send(PAUSE, request)).not.toContain("halt");
  expect(send(request)).toContain("halt");
});

test.each([
  ["nothing has happened since", [], "switching"],
  [
    "the model has worked since",
    [PROMPT, { type: "turn", turn: { progress: true, calledTools: true } }, ENDS],
    "working",
  ],
])("a resume carries out the handoff that a pause held up only if its notes are current: %s", (_name, since, phase) => {
  const machine = running();
  machine.send({ type: "handoff-written", prompt: "notes" }, PAUSE, ENDS, ...since);
  machine.send({ type: "resume", options: machine.state.goal.options });
  expect(machine.state.goal.phase.kind).toBe(phase);
});

test("a provider that keeps asking for a short wait loses the goal to the fallback after three", () => {
  const { limited } = running({ retry: true, fallback: ["b"] });
  expect([1, 2, 3, 4].map(() => limited(60_000))).toEqual(["a", "a", "a", "b"]);
});

test("two models that fail in turn do not pass the goal back and forth for ever", () => {
  const machine = running({ fallback: ["b"] });
  const models: string[] = [];
  while (isLive(machine.state.goal) && models.length < 20) models.push(machine.limited(500));
  expect(models.slice(0, 2)).toEqual(["b", "a"]);
  expect(machine.state.goal.phase).toMatchObject({ kind: "paused", cause: "error" });
});
