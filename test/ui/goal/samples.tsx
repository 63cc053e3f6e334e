import { newGoal } from "../../../src/engine/goal/goal.ts";
import { goalReport } from "../../../src/engine/goal/report/report.ts";
import { otherSessions } from "../../../src/engine/goal/report/sessions.ts";
import { headline, standingOf } from "../../../src/engine/goal/report/status.ts";
import { createStore } from "../../../src/base/store.ts";
import { GoalPanel } from "../../../src/ui/goal/goal-panel.tsx";
import { GoalsPanel } from "../../../src/ui/goal/goals-panel.tsx";
import { GoalWidget } from "../../../src/ui/goal/goal-widget.tsx";
import { GoalReport } from "../../../src/ui/goal/report-panel.tsx";
import { GoalReview } from "../../../src/ui/goal/review-panel.tsx";
import { GoalSessions } from "../../../src/ui/goal/sessions-panel.tsx";
import { GoalSteps } from "../../../src/ui/goal/steps-panel.tsx";

export const CHANGES = {
  count: 2,
  lines: { added: 212, removed: 40 },
  files: [
    { path: "src/lexer.ts", kind: "added", lines: { added: 180, removed: 0 } },
    { path: "src/parser.ts", kind: "changed", lines: { added: 32, removed: 40 } },
  ],
};

/** A goal in its second session, with a plan, every budget and both checks. */
export function sampleStatus(text: string, phase: object = { kind: "working" }, changes = {}, goalChanges = {}) {
  const limits = { turns: 50, tokens: 2e6, cost: 5, ms: 7_200_000 };
  const options = {
    limits,
    retry: false,
    verify: `npm test ${text}`,
    oracle: { model: `big/${text}`, reasoningLevel: "high" },
  };
  const checks = {
    verify: { passed: true, summary: "exited with code 0", evidence: "" },
    audit: { passed: false, summary: `Nearly ${text}`, evidence: `- B is missing ${text}` },
  };
  const at = new Date(2026, 2, 1, 4, 10).getTime();
  const goal = {
    ...newGoal(`Port the parser ${text}`, options, at - 185_000),
    phase,
    checks,
    claims: [{ at, sessionIndex: 2, outcome: "rejected", reason: "the auditor found the objective unmet", checks }],
    plan: [
      { id: 1, author: "user", status: "done", text: "lexer", note: `All tokens ${text}` },
      { id: 2, author: "user", status: "done", text: "grammar", note: "Ported" },
      { id: 3, author: "user", status: "doing", text: `docs ${text}`.trim() },
      { id: 4, author: "model", status: "todo", text: "changelog" },
    ],
    sessionIndex: 2,
    earlier: [
      {
        index: 1,
        file: "/sessions/first.jsonl",
        totals: { turns: 9, tokens: 300_000, cost: 1, ms: 120_000 },
        notes: `The lexer is done ${text}`,
      },
    ],
    ...goalChanges,
  };
  const totals = { turns: 12, tokens: 340_000, cost: 1.25, ms: 185_000, ...changes.totals };
  return {
    ...headline(goal),
    ...standingOf(goal, totals),
    goal,
    context: { tokens: 84_000, window: 200_000, mark: 175_424 },
    sessionFile: "/sessions/second.jsonl",
    ...changes,
    totals,
  };
}

export const spent = (text: string) =>
  sampleStatus(
    text,
    { kind: "paused", cause: "budget", reason: "the budget of $5.00 is spent" },
    { totals: { cost: 5 } },
  );

export const flagged = (text: string) => {
  const flags = [`the test file test/lexer${text}.test.ts was deleted`];
  const claims = [{ at: 0, sessionIndex: 2, outcome: "passed", checks: {}, flags }];
  return sampleStatus(text, { kind: "complete" }, {}, { claims, plan: [], checks: {} });
};

export const samples = (text: string) => {
  const statuses = {
    active: sampleStatus(text),
    waiting: sampleStatus(text, { kind: "waiting", cause: "model", reason: text, until: Date.now() + 90_000 }),
    "out of budget": spent(text),
    "handed off": sampleStatus(text, { kind: "moved", to: `/sessions/${text}` }, { context: undefined }),
    flagged: flagged(text),
  };
  const { active } = statuses;
  const onClose = () => {};
  const step = { name: "1", title: text, notes: [text], flags: [text], undone: false, files: CHANGES.files };
  const review = {
    rows: createStore([step, { ...step, name: "2", undone: true }]),
    lines: async () => [`+${text}`],
    verified: createStore({ text, tone: "warning" }),
    onClose,
  };
  const texts = { state: "paused", detail: text, objective: text, cwd: text, steps: "1/2", cost: "$1.25", age: "3h" };
  const row = (heading, id) => ({ ...texts, heading, id, mood: "stopped", flagged: false });
  return [
    ...Object.entries(statuses).flatMap(([name, status]) => [
      [`goal widget, ${name}`, GoalWidget, { store: createStore(status) }],
      [`goal panel, ${name}`, GoalPanel, { store: createStore(status), onClose }],
    ]),
    ["goal panel, no goal", GoalPanel, { store: createStore(undefined), onClose }],
    [
      "goals",
      GoalsPanel,
      { store: createStore({ partial: true, rows: [row("Needs you", "a"), row("Done", "b")] }), onClose },
    ],
    ["goals, none", GoalsPanel, { store: createStore({ partial: false, rows: [] }), onClose }],
    ["goal review", GoalReview, review],
    ["goal review, a diff", GoalReview, { ...review, opensDiff: true }],
    ["goal steps", GoalSteps, { store: createStore(active), onToggle: () => {}, onClose }],
    ["goal sessions", GoalSessions, { sessions: otherSessions(active.goal, active.totals), onClose }],
    ["goal report", GoalReport, { report: goalReport(spent(text), CHANGES), onCopy: async () => {}, onClose }],
  ];
};
