import { buildReport, SCOUTING, statusOf } from "../../../src/engine/scout/report.ts";
import { createStore } from "../../../src/engine/store.ts";
import { RolesPanel } from "../../../src/ui/scout/roles-panel.tsx";
import { ScoutPanel } from "../../../src/ui/scout/scout-panel.tsx";
import { ScoutStatus } from "../../../src/ui/scout/scout-status.tsx";

const nothing = () => {};

function outcomes(text: string) {
  const decision = {
    by: "side model",
    why: text,
    skills: [{ name: text }, { name: "pdf-forms" }],
    role: { name: text },
  };
  const decided = { prompt: text, decision, routing: { model: text }, routesSkills: true, ms: 1240 };
  const failed = { ...decided, decision: { ...decision, by: "local search", trouble: "timed out" }, ms: 4000 };
  return [decided, failed, { ...decided, routing: { model: text, declined: "no images" } }];
}

export function reportOf(text: string, decisions = outcomes(text)) {
  return buildReport({
    state: "routing 120 skills",
    side: text,
    modules: { skillRouter: true, modelRouter: false, shortCircuit: true, localGate: true },
    saving: { avoided: { tokens: 52_000, cost: 0.25 }, sideCalls: { tokens: 2000, cost: 0.01 } },
    outcomes: decisions,
  });
}

export function rolesOf(text: string) {
  const row = (name, model, rest = {}) => ({ name, model, thinking: "low", description: text, tags: [], ...rest });
  const rows = [
    row("default", "current model"),
    row("heavy", "a/gone", { problem: "not found" }),
    row(text, text, { tags: ["side model", "hidden"] }),
  ];
  return { rows, defaultRole: text };
}

export const samples = (text: string) => [
  ["scout panel", ScoutPanel, { report: createStore(reportOf(text)), onToggle: nothing, onClose: nothing }],
  ["scout panel, unused", ScoutPanel, { report: createStore(reportOf(text, [])), onToggle: nothing, onClose: nothing }],
  ["roles panel", RolesPanel, { roles: rolesOf(text), initial: text, onDone: nothing }],
  ["scout status, working", ScoutStatus, SCOUTING],
  ...outcomes(text).map((outcome, index) => [`scout status ${index + 1}`, ScoutStatus, statusOf(outcome)]),
];
