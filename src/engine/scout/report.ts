// What scout tells the user, as data for the views and as plain text.
import { clip } from "../../base/text/plain.ts";
import type { Decision } from "./decide/decide.ts";
import { correctionOf, type Corrections, type ModuleName, type Modules } from "./settings.ts";

/** What the model router made of a decision. */
export interface Routing {
  /** The id of the model that answers. */
  model: string;
  declined?: string;
}

export interface DecidedPrompt {
  /** The start of the prompt. */
  prompt: string;
  decision: Decision;
  routing?: Routing;
  routesSkills: boolean;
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
  /** Newest first. */
  recent: PromptRow[];
}

export interface PromptRow {
  prompt: string;
  by: string;
  /** Sentences on the decision as a whole. */
  remarks: string;
  hasTrouble: boolean;
  /** Absent when skills were not routed. */
  picks?: PickRow[];
}

export interface PickRow {
  name: string;
  why: string;
  read: boolean;
  correction?: keyof Corrections;
}

/** The skill text of one main request, in bytes. */
export interface Saving {
  piList: number;
  sent: number;
}

export const MODULE_LABELS: Record<ModuleName, string> = {
  skillRouter: "skill router",
  modelRouter: "model router",
  shortCircuit: "short circuit",
  localGate: "local gate",
};

export const SCOUTING: Status = { kind: "working", mark: "…", text: "scouting" };
/** The longest name that Pi takes without a warning. */
const STATUS_NAME_CHARS = 64;

/** The model comes first, since a narrow footer cuts the end. */
export function statusOf({ decision, routing, routesSkills }: DecidedPrompt): Status {
  const { by, trouble, role, wholeList } = decision;
  const [first, ...others] = decision.picks;
  const names = first && clip(first.skill.name, STATUS_NAME_CHARS) + (others.length > 0 ? ` +${others.length}` : "");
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
  embeddings?: string;
  modules: Modules;
  /** Absent while Pi's own list is sent. */
  saving: Saving | undefined;
  corrections: Corrections;
  worthPinning: readonly string[];
  outcomes: readonly DecidedPrompt[];
  /** The files of the skills that the model has read. */
  read: ReadonlySet<string>;
}): ScoutReport {
  const { state, side, embeddings = "", modules, saving, corrections, worthPinning, outcomes, read } = parts;
  const facts: ScoutReport["facts"] = [
    ["Saving", saving ? describeSaving(saving) : ""],
    ["Side model", side],
    ["Embeddings", embeddings],
    ["Pinned", corrections.pinned.join(", ")],
    ["Hidden", corrections.hidden.join(", ")],
    ["Suggested", worthPinning.map((name) => `/scout pin ${name} (it asks for every conversation)`).join(", ")],
  ];
  return {
    state,
    modules: (Object.keys(MODULE_LABELS) as ModuleName[]).map((name) => ({
      name,
      label: MODULE_LABELS[name],
      on: modules[name],
    })),
    facts: facts.filter(([, text]) => text),
    recent: outcomes.map(({ prompt, decision, routing, routesSkills }) => ({
      prompt,
      by: decision.by,
      remarks: remarksOn(decision, routing),
      hasTrouble: decision.trouble !== undefined,
      picks: routesSkills
        ? decision.picks.map(({ skill: { name, filePath }, why }) => ({
            name,
            why,
            read: read.has(filePath),
            correction: correctionOf(name, corrections),
          }))
        : undefined,
    })),
  };
}

function describeSaving({ piList, sent }: Saving): string {
  const size = (bytes: number): string => `${(bytes / 1000).toFixed(1)} KB`;
  return `${size(sent)} sent in place of Pi's list of ${size(piList)} (${Math.round((100 * sent) / piList)}%)`;
}

function remarksOn({ why, role, wholeList }: Decision, routing: Routing | undefined): string {
  const declined = routing?.declined ? `, declined: ${routing.declined}` : "";
  const model = routing && `Model: ${routing.model} (${role ? `role ${role.name}${declined}` : "no role chosen"}).`;
  return [why, wholeList && "The model got the whole list in brief.", model].filter(Boolean).join(" ");
}

export function describeReport({ state, modules, facts, recent }: ScoutReport): string {
  return [
    `Scout: ${state}`,
    `Modules: ${modules.map(({ label, on }) => `${label} ${on ? "on" : "off"}`).join(", ")}`,
    ...facts.map(([label, text]) => `${label}: ${text}`),
    recent.length > 0 ? "Recent prompts:" : "No decision yet.",
    ...recent.flatMap(({ prompt, by, remarks, picks }) => [
      `  ${prompt} (${by})`,
      ...(remarks ? [`    ${remarks}`] : []),
      ...(picks?.map(({ name, why, read }) => `    ${name}: ${why && `${why}; `}${read ? "read" : "not read"}`) ?? []),
      ...(picks?.length === 0 ? ["    no skills"] : []),
    ]),
  ].join("\n");
}
