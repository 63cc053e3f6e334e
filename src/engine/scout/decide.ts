import { isAck } from "./ack.ts";
import type { Catalogue, SkillCard } from "./catalogue.ts";
import { ends } from "./excerpt.ts";
import { findRole, type Role } from "./roles.ts";
import type { Ranking } from "./search.ts";
import { localCap, type ScoutSettings } from "./settings.ts";
import type { Answer, Question } from "./side-model.ts";
import { briefList } from "./skill-text.ts";

export interface Turn {
  prompt: string;
  previous: string;
  hasImages: boolean;
}

export interface Means {
  settings: ScoutSettings;
  /** Absent when skills are not routed. */
  catalogue?: Catalogue;
  roles?: Question["roles"];
  /** Absent when scout is local only. */
  ask?: (question: Question) => Promise<Answer>;
}

export interface Decision {
  by: "short circuit" | "local gate" | "local search" | "side model" | "nobody";
  why: string;
  /** In a few words, why the usual way to decide was not open. */
  trouble?: string;
  skills: readonly SkillCard[];
  /** Whether the main model needs the whole catalogue, because no search could serve the prompt. */
  wholeList?: boolean;
  role?: Role;
}

export const CANCELLED: Decision = { by: "nobody", trouble: "cancelled", why: "The wait was cancelled.", skills: [] };
export const INDEXING: Decision = { by: "nobody", trouble: "indexing", why: "The index was not ready.", skills: [] };
export const SHORTLIST = 40;
/** Up to this many skills, the side model sees them all. */
const SHORTLIST_ABOVE = 50;
const CANDIDATE_DESCRIPTION_CHARS = 200;
const PROMPT_CHARS = 2000;
const PREVIOUS_CHARS = 500;

/** The decision for a prompt that needs neither a search nor a model, if it is one. */
export function shortCircuit({ prompt, hasImages }: Turn, settings: ScoutSettings): Decision | undefined {
  const { modules, shortCircuit: rule } = settings;
  if (!modules.shortCircuit || !rule.trivialAck || hasImages || !isAck(prompt, rule)) return undefined;
  return { by: "short circuit", why: "The prompt is a trivial acknowledgment.", skills: [] };
}

/** Tries the cheapest means first. The local search ends the chain, so there is always a decision. */
export async function decide(turn: Turn, { settings, catalogue, roles, ask }: Means): Promise<Decision> {
  const foreign = catalogue?.isForeign(turn.prompt) ?? false;
  const ranking = catalogue?.search(turn.prompt, turn.previous, localCap(settings));
  const local = { skills: ranking?.best ?? [], wholeList: foreign };
  if (!ask) {
    const why = foreign ? "The prompt is in another script than the skills." : "The side role has no model of its own.";
    return { by: "local search", why, ...local };
  }
  if (settings.modules.localGate && ranking?.confident && !foreign && !roles) {
    return { by: "local gate", why: "The best match stood far above the skills left out.", ...local };
  }

  const answer = await ask({
    prompt: ends(turn.prompt, PROMPT_CHARS),
    previous: ends(turn.previous, PREVIOUS_CHARS),
    skills: catalogue && {
      ...candidates(catalogue.skills, foreign ? undefined : ranking),
      most: settings.maxSelectedSkills,
    },
    roles,
  });
  if (answer.kind === "cancelled") return CANCELLED;
  if (answer.kind === "failed") {
    return { by: catalogue ? "local search" : "nobody", trouble: answer.reason, why: answer.detail, ...local };
  }
  const picks = new Set(answer.skills.flatMap((name) => catalogue?.named(name) ?? []));
  return {
    by: "side model",
    why: answer.reasoning || "It gave no reason.",
    skills: [...picks].slice(0, settings.maxSelectedSkills || undefined),
    role: findRole(roles?.choices ?? [], answer.role ?? ""),
  };
}

function candidates(
  all: readonly SkillCard[],
  ranking: Ranking<SkillCard> | undefined,
): { list: string; constant: boolean } {
  if (all.length <= SHORTLIST_ABOVE) return { list: briefList(all, CANDIDATE_DESCRIPTION_CHARS), constant: true };
  if (!ranking) return { list: briefList(all), constant: true };
  return { list: briefList(ranking.shortlist(SHORTLIST), CANDIDATE_DESCRIPTION_CHARS), constant: false };
}
