import { newGoal } from "../../../src/engine/goal/goal.ts";
import { actionsFor, headline } from "../../../src/engine/goal/status.ts";
import { createStore } from "../../../src/engine/store.ts";
import { GoalPanel } from "../../../src/ui/goal/goal-panel.tsx";
import { GoalWidget } from "../../../src/ui/goal/goal-widget.tsx";

/** A goal in its second session, with every budget and both checks. */
export function sampleStatus(text: string, phase: object = { kind: "working" }, changes = {}) {
  const limits = { turns: 50, tokens: 2e6, cost: 5, ms: 7_200_000 };
  const options = {
    limits,
    retry: false,
    verify: `npm test ${text}`,
    oracle: { model: `big/${text}`, reasoningLevel: "high" },
  };
  const goal = {
    ...newGoal(`Port the parser ${text}`, options),
    phase,
    checks: {
      verify: { passed: true, summary: "exited with code 0", evidence: "" },
      audit: { passed: false, summary: `Nearly ${text}`, evidence: `- B is missing ${text}` },
    },
    sessionIndex: 2,
    earlier: [{ index: 1, file: `/sessions/first ${text}.jsonl` }],
  };
  return {
    ...headline(goal),
    goal,
    totals: { turns: 12, tokens: 340_000, cost: 1.25, ms: 185_000 },
    context: { tokens: 84_000, window: 200_000, mark: 175_424 },
    history: [0.05, 0.3, 0.6, 0.9, 0.1, 0.42],
    sessionFile: "/sessions/second.jsonl",
    actions: actionsFor(goal),
    ...changes,
  };
}

export const samples = (text: string) => {
  const statuses = {
    active: sampleStatus(text),
    waiting: sampleStatus(text, { kind: "waiting", cause: "model", reason: text, until: Date.now() + 90_000 }),
    "handing off": sampleStatus(text, { kind: "handoff", cause: "context", asked: 1 }),
    paused: sampleStatus(text, { kind: "paused", cause: "error", reason: text }),
    "handed off": sampleStatus(text, { kind: "moved", to: `/sessions/${text}` }, { context: undefined, history: [] }),
    complete: sampleStatus(text, { kind: "complete" }),
  };
  return [
    ...Object.entries(statuses).flatMap(([name, status]) => [
      [`goal widget, ${name}`, GoalWidget, { store: createStore(status) }],
      [`goal panel, ${name}`, GoalPanel, { store: createStore(status), onClose: () => {} }],
    ]),
    ["goal panel, no goal", GoalPanel, { store: createStore(undefined), onClose: () => {} }],
  ];
};
