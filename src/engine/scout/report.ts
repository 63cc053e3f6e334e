// What scout tells the user, as data for the views and as plain text.
import { count, dollars } from "../../text/format.ts";
import { clip } from "../../text/plain.ts";
import type { Spend } from "../usage.ts";
import type { Decision } from "./decide.ts";
import { netSaving, type Saving } from "./saving.ts";
import type { ModuleName, Modules } from "./settings.ts";

/** What the model router made of a decision. */
export interface Routing {
  /** The id of the model that answers. */
  model: string;
  declined?: string;
}

export interface Outcome {
  /** The start of the prompt. */
  prompt: string;
  decision: Decision;
  routing?: Routing;
  routesSkills: boolean;
  ms: number;
}

export interface Status {
  kind: "working" | "done" | "trouble";
  mark: string;
  text: string;
}

export interface ScoutReport {
  state: string;
  modules: { name: ModuleName; label: string; on: boolean }[];
  /** Labelled facts about the set-up and the saving. */
  facts: [label: string, text: string][];
  /** Labelled facts about the last decision. */
  last: [label: string, text: string][];
  /** Newest first. */
  recent: { latency: string; by: string; prompt: string; trouble?: string }[];
}

export const MODULE_LABELS: Record<ModuleName, string> = {
  skillRouter: "skill router",
  modelRouter: "model router",
  shortCircuit: "short circuit",
  localGate: "local gate",
};

export const SCOUTING: Status = { kind: "working", mark: "…", text: "scouting" };
const STATUS_NAME_CHARS = 24;

/** The model comes first, since a narrow footer cuts the end. */
export function statusOf({ decision, routing, routesSkills }: Outcome): Status {
  const { by, trouble, role, skills, wholeList } = decision;
  const names = skills[0] && clip(skills[0].name, STATUS_NAME_CHARS) + (skills[1] ? ` +${skills.length - 1}` : "");
  const picks = `${wholeList ? "all skills" : (names ?? "no skills")}${by === "side model" ? "" : " (local)"}`;
  const parts = [
    by === "short circuit" && "(skipped) trivial ack",
    routing && (role && !routing.declined ? `${role.name} → ${routing.model}` : routing.model),
    routing?.declined && `not ${role?.name}: ${routing.declined}`,
    trouble,
    routesSkills && by !== "short circuit" && by !== "nobody" && picks,
  ];
  const text = parts.filter(Boolean).join(" · ");
  return trouble || routing?.declined ? { kind: "trouble", mark: "!", text } : { kind: "done", mark: "✓", text };
}

export function statusText({ mark, text }: Status): string {
  return `${mark} scout: ${text}`;
}

export function buildReport(parts: {
  state: string;
  side: string;
  modules: Modules;
  saving: Saving;
  outcomes: readonly Outcome[];
}): ScoutReport {
  const { state, side, modules, saving, outcomes } = parts;
  const amount = ({ tokens, cost }: Spend): string => `${count(Math.round(tokens))} tokens, ${dollars(cost)}`;
  return {
    state,
    modules: (Object.keys(MODULE_LABELS) as ModuleName[]).map((name) => ({
      name,
      label: MODULE_LABELS[name],
      on: modules[name],
    })),
    facts: [
      ["Net saving", `about ${amount(netSaving(saving))}`],
      ["Avoided", amount(saving.avoided)],
      ["Side calls", amount(saving.sideCalls)],
      ["Side model", side],
    ],
    last: outcomes[0] ? lastFacts(outcomes[0]) : [],
    recent: outcomes.map(({ prompt, decision: { by, trouble }, ms }) => ({
      latency: latency(ms),
      by,
      trouble,
      prompt,
    })),
  };
}

function lastFacts({ decision, routing, routesSkills, ms }: Outcome): ScoutReport["last"] {
  const { by, why, skills, wholeList, role } = decision;
  const names = [...skills.map(({ name }) => name), ...(wholeList ? ["the whole list in brief"] : [])];
  const facts: ScoutReport["last"] = [["By", `${by}, ${latency(ms)}`]];
  if (routesSkills) facts.push(["Skills", names.join(", ") || "none"]);
  if (routing) {
    const declined = routing.declined ? `, declined: ${routing.declined}` : "";
    facts.push(["Model", `${routing.model} (${role ? `role ${role.name}${declined}` : "no role chosen"})`]);
  }
  return [...facts, ["Why", why]];
}

function latency(ms: number): string {
  return ms < 999.5 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`;
}

export function describeReport({ state, modules, facts, last, recent }: ScoutReport): string {
  return [
    `Scout: ${state}`,
    `Modules: ${modules.map(({ label, on }) => `${label} ${on ? "on" : "off"}`).join(", ")}`,
    ...facts.map(([label, text]) => `${label}: ${text}`),
    last.length > 0 ? "Last decision:" : "No decision yet.",
    ...last.map(([label, text]) => `  ${label}: ${text}`),
    ...(recent.length > 0 ? ["Recent:"] : []),
    ...recent.map((row) => `  ${row.latency} ${row.by}${row.trouble ? ` (${row.trouble})` : ""}: ${row.prompt}`),
  ].join("\n");
}
