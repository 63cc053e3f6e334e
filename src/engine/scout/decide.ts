import { clip } from "../../text/plain.ts";
import { isAck } from "./ack.ts";
import type { Catalogue, SkillCard } from "./catalogue.ts";
import { findRole, type Role } from "./roles.ts";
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
export const SHORTLIST = 40;
/** Up to this many skills, the side model sees them all. */
const SHORTLIST_ABOVE = 50;
const CANDIDATE_DESCRIPTION_CHARS = 200;
const SEARCH_CHARS = 4000;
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
  const prompt = ends(turn.prompt, SEARCH_CHARS);
  const foreign = catalogue?.isForeign(prompt) ?? false;
  const { matches = [], confident } = catalogue?.search(prompt, ends(turn.previous, SEARCH_CHARS)) ?? {};
  const local = { skills: matches.slice(0, localCap(settings)), wholeList: foreign };
  if (!ask) {
    const why = foreign ? "The prompt is in another script than the skills." : "The side role has no model of its own.";
    return { by: "local search", why, ...local };
  }
  if (settings.modules.localGate && confident && !foreign && !roles) {
    return { by: "local gate", why: "One skill matched far better than the rest.", ...local };
  }

  const answer = await ask({
    prompt: ends(prompt, PROMPT_CHARS),
    previous: ends(turn.previous, PREVIOUS_CHARS),
    skills: catalogue && { ...candidates(catalogue.skills, matches, foreign), most: settings.maxSelectedSkills },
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

/** The best matches, and other skills where too few matched. */
export function shortlist(all: readonly SkillCard[], matches: readonly SkillCard[]): SkillCard[] {
  return [...new Set([...matches.slice(0, SHORTLIST), ...all.slice(0, SHORTLIST)])].slice(0, SHORTLIST);
}

function candidates(
  all: readonly SkillCard[],
  matches: readonly SkillCard[],
  foreign: boolean,
): { list: string; constant: boolean } {
  if (all.length <= SHORTLIST_ABOVE) return { list: briefList(all, CANDIDATE_DESCRIPTION_CHARS), constant: true };
  if (foreign) return { list: briefList(all), constant: true };
  return { list: briefList(shortlist(all, matches), CANDIDATE_DESCRIPTION_CHARS), constant: false };
}

/** The start and the end of a long text, since a request stands before or after what is pasted with it. */
function ends(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return clip(text, limit / 2, "\n[…]\n") + text.slice(-limit / 2).replace(/^[\udc00-\udfff]/, "");
}
