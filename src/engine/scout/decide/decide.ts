import { isAck } from "./ack.ts";
import type { Catalogue, SkillCard } from "../search/catalogue.ts";
import { ends } from "./excerpt.ts";
import type { Closeness } from "../meaning/closeness.ts";
import { findRole, type Role } from "../roles/roles.ts";
import type { Match, Ranking } from "../search/search.ts";
import { localCap, type ScoutSettings } from "../settings.ts";
import type { SideAnswer, SideQuestion } from "./side-model.ts";
import { withoutRefusals } from "../offer/refusals.ts";
import { briefList, namesFit } from "../offer/skill-text.ts";
import { wordsFor } from "../search/words.ts";

export interface PromptTurn {
  prompt: string;
  /** The requests before it that were more than acknowledgments, oldest first. */
  earlier: readonly string[];
  hasImages: boolean;
}

export interface DecisionDeps {
  settings: ScoutSettings;
  /** Absent when skills are not routed. */
  catalogue?: Catalogue;
  /** Absent unless an embedding model has compared the prompt with the catalogue. */
  closeness?: Closeness;
  isPassedOver?: (skill: SkillCard) => boolean;
  /** The names of the skills that the user has told the model not to use. */
  refused?: ReadonlySet<string>;
  roles?: SideQuestion["roles"];
  /** Absent when scout is local only. */
  ask?: (question: SideQuestion) => Promise<SideAnswer>;
}

export interface SkillPick {
  skill: SkillCard;
  /** Whether it is worth its description. */
  sure: boolean;
  /** If set, its description is sent only until the conversation holds this share of all the descriptions. */
  ration?: number;
  /** For the user. The side model gives one reason for all its picks, which is the decision's. */
  why: string;
  /** Whether it was picked for the previous prompt's sake. */
  inherited?: boolean;
}

export interface Decision {
  by: "short circuit" | "local gate" | "local search" | "side model" | "nobody";
  /** What there is to say beyond each pick's own reason, if anything. */
  why: string;
  /** In a few words, why the usual way to decide was not open. */
  trouble?: string;
  picks: readonly SkillPick[];
  /** Whether the main model needs the whole catalogue, because no search could serve the prompt. */
  wholeList?: boolean;
  role?: Role;
}

export const CANCELLED: Decision = { by: "nobody", trouble: "cancelled", why: "The wait was cancelled.", picks: [] };
export const INDEXING: Decision = { by: "nobody", trouble: "indexing", why: "The index was not ready.", picks: [] };
export const SHORTLIST = 40;
/** Up to this many skills, the side model sees them all. */
const SHORTLIST_ABOVE = 50;
const CANDIDATE_DESCRIPTION_CHARS = 200;
const PROMPT_CHARS = 2000;
const PREVIOUS_CHARS = 500;
/** While less than this share of the skills is in another language than the prompt, they just join the shortlist. */
const FEW_FOREIGN = 0.1;
/** For the search's picks. A description is billed again with every later request, and a path costs a fraction. */
const RATION = { standOut: 0.5, other: 0.1 };
const WORDS_SHOWN = 4;

/** The decision for a prompt that needs neither a search nor a model, if it is one. */
export function shortCircuit({ prompt, hasImages }: PromptTurn, settings: ScoutSettings): Decision | undefined {
  const { modules, shortCircuit: rule } = settings;
  if (!modules.shortCircuit || !rule.trivialAck || hasImages || !isAck(prompt, rule)) return undefined;
  return { by: "short circuit", why: "", picks: [] };
}

/** Tries the cheapest means first. The local search ends the chain, so there is always a decision. */
export async function decide(
  turn: PromptTurn,
  { settings, catalogue, closeness, isPassedOver, refused, roles, ask }: DecisionDeps,
): Promise<Decision> {
  const all = catalogue?.skills ?? [];
  const foreignSkills = catalogue?.foreignTo(turn.prompt) ?? [];
  const foreign = foreignSkills.length > FEW_FOREIGN * all.length;
  const ranking = catalogue?.search(withoutRefusals(turn.prompt, all), localCap(settings), {
    earlier: turn.earlier,
    isPassedOver,
    refused,
    closeness,
  });
  const isInOtherScript = catalogue?.isInOtherScript(turn.prompt) === true;
  // Where the script is the same, the names in the system prompt serve the main model, at no further cost.
  const wholeList = foreignSkills.length > all.length / 2 && (!namesFit(all) || isInOtherScript);
  const matches = ranking?.best.map((match, rank) => ({
    ...pickOf(match, turn),
    ration: rank === 0 && ranking.confident ? RATION.standOut : RATION.other,
  }));
  const local = { picks: matches ?? [], wholeList };
  if (!ask) {
    const why = foreign ? "The prompt is in another language than the skills." : "";
    return { by: "local search", why, ...local };
  }
  // A ranking by examples alone is too often wrong to overrule a model, or to narrow its choice.
  const trusted = foreign || isInOtherScript ? undefined : ranking;
  if (settings.modules.localGate && trusted?.confident && !roles) {
    return { by: "local gate", why: "", ...local };
  }

  const answer = await ask({
    prompt: ends(turn.prompt, PROMPT_CHARS),
    previous: ends(turn.earlier.at(-1) ?? "", PREVIOUS_CHARS),
    skills: catalogue && {
      ...candidates(all, trusted, foreignSkills),
      most: settings.maxSelectedSkills,
    },
    roles,
  });
  if (answer.kind === "cancelled") return CANCELLED;
  const fallBack = (trouble: string, why: string): Decision => ({
    by: catalogue ? "local search" : "nobody",
    trouble,
    why,
    ...local,
  });
  if (answer.kind === "failed") return fallBack(answer.reason, answer.detail);
  const picks = new Set(answer.skills.flatMap((name) => catalogue?.named(name) ?? []));
  const role = findRole(roles?.choices ?? [], answer.role ?? "");
  if (catalogue && picks.size === 0 && answer.skills.length > 0) {
    return { ...fallBack("bad reply", "The side model named only skills that it was not shown."), role };
  }
  return {
    by: "side model",
    why: answer.reasoning,
    picks: [...picks]
      .slice(0, settings.maxSelectedSkills || undefined)
      .map((skill) => ({ skill, sure: true, why: "" })),
    role,
  };
}

/** For a goal's next session, which has none of what the model read in this one. */
export function withSkillsRead(decision: Decision, read: readonly SkillCard[]): Decision {
  const others = decision.picks.filter(({ skill }) => !read.some(({ filePath }) => filePath === skill.filePath));
  return { ...decision, picks: [...others, ...read.map((skill) => ({ skill, sure: true, why: "read in the goal" }))] };
}

function pickOf(
  { skill, sure, terms, isClose, inherited }: Match<SkillCard>,
  { prompt, earlier }: PromptTurn,
): SkillPick {
  const words = wordsFor(
    terms.slice(0, WORDS_SHOWN),
    ends(inherited ? (earlier.at(-1) ?? "") : prompt, PROMPT_CHARS),
  ).join(", ");
  const byWords =
    words && `${sure ? "matches" : "weakly matches"} ${words}${inherited ? " in the previous prompt" : ""}`;
  const why = [isClose && "close in meaning", byWords].filter(Boolean).join(", and ");
  return { skill, sure, why, inherited };
}

function candidates(
  all: readonly SkillCard[],
  ranking: Ranking<SkillCard> | undefined,
  foreign: readonly SkillCard[],
): { list: string; constant: boolean } {
  if (all.length <= SHORTLIST_ABOVE) return { list: briefList(all, CANDIDATE_DESCRIPTION_CHARS), constant: true };
  if (!ranking) return { list: briefList(all), constant: true };
  const shortlist = [...new Set([...ranking.shortlist(SHORTLIST), ...foreign])];
  return { list: briefList(shortlist, CANDIDATE_DESCRIPTION_CHARS), constant: false };
}
