import { buildReport, SCOUTING, statusOf } from "../../../src/engine/scout/report.ts";
import { createStore } from "../../../src/base/store.ts";
import { RolesPanel } from "../../../src/ui/scout/roles-panel.tsx";
import { ScoutPanel } from "../../../src/ui/scout/scout-panel.tsx";
import { ScoutStatus } from "../../../src/ui/scout/scout-status.tsx";

const nothing = () => {};

const pick = (name: string, why: string) => ({ skill: { name, filePath: `/${name}` }, sure: true, why });

function outcomes(text: string) {
  const picks = [pick(text, ""), pick("pdf-forms", "")];
  const decision = { by: "side model", why: text, picks, role: { name: text } };
  const decided = { prompt: text, decision, routing: { model: text }, routesSkills: true };
  const local = {
    by: "local search",
    trouble: "timed out",
    why: "The side model did not answer within scout.timeoutMs.",
    picks: [pick("sql-tuning", "matches slow, queries")],
  };
  const failed = { prompt: "why are these queries slow?", decision: local, routesSkills: true };
  const routing = { model: text, declined: "no images" };
  return [decided, failed, { ...decided, prompt: "looks good", decision: { ...decision, picks: [] }, routing }];
}

export function reportOf(text: string, decisions = outcomes(text)) {
  return buildReport({
    state: "routing 120 skills",
    side: text,
    modules: { skillRouter: true, modelRouter: false, shortCircuit: true, localGate: true },
    saving: { piList: 52_000, sent: 4100 },
    corrections: { pinned: ["sql-tuning"], hidden: [] },
    worthPinning: [text],
    outcomes: decisions,
    read: new Set(["/pdf-forms"]),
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
  [
    "scout panel",
    ScoutPanel,
    { report: createStore(reportOf(text)), onToggle: nothing, onCorrect: nothing, onClose: nothing },
  ],
  [
    "scout panel, unused",
    ScoutPanel,
    { report: createStore(reportOf(text, [])), onToggle: nothing, onCorrect: nothing, onClose: nothing },
  ],
  ["roles panel", RolesPanel, { roles: rolesOf(text), initial: text, onDone: nothing }],
  ["scout status, working", ScoutStatus, SCOUTING],
  ...outcomes(text).map((outcome, index) => [`scout status ${index + 1}`, ScoutStatus, statusOf(outcome)]),
];
