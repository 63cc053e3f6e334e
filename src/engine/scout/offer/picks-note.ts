// The hidden message that carries the picks. It joins the tail of the conversation, so the prompt cache holds.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../../host/session/queued-prompts.ts";
import type { Note } from "../../../host/coordinator.ts";
import type { SkillCard } from "../search/catalogue.ts";
import { loadedSkill, skillsRead } from "./conversation.ts";
import type { SkillPick } from "../decide/decide.ts";
import { PICK_DESCRIPTION_CHARS, pickEntries, wholeList } from "./skill-text.ts";

const NOTE_TYPE = "sidekicks:scout";
/** However small its share, a ration has room for a few descriptions. */
const LEAST_RATION_CHARS = 900;

interface Details {
  /** The files of the picks that came with their descriptions. A skill that has moved is sent again. */
  paths?: string[];
  /** The files of the other picks. */
  briefPaths?: string[];
  wholeList?: boolean;
}

type Offer = Pick<SkillPick, "skill" | "sure" | "ration">;

/** Whether an offer would tell the model anything that it does not have in `context`. */
function isNewTo(context: readonly AgentMessage[]): (offer: Offer) => boolean {
  const sent = notesIn(context);
  const loaded = context.flatMap((message) => (message.role === "user" && loadedSkill(textOf(message))) || []);
  const described = new Set([...loaded, ...sent.flatMap(({ paths }) => paths ?? [])]);
  const named = new Set(sent.flatMap(({ briefPaths }) => briefPaths ?? []));
  return ({ skill: { filePath }, sure }) => !described.has(filePath) && (sure || !named.has(filePath));
}

/** The files of the skills that have been offered on `branch`, before a compaction too. */
function offeredOn(branch: readonly SessionEntry[]): Set<string> {
  return new Set(
    branch.flatMap((entry) => {
      if (entry.type !== "custom_message" || entry.customType !== NOTE_TYPE) return [];
      const { paths = [], briefPaths = [] } = (entry.details ?? {}) as Details;
      return [...paths, ...briefPaths];
    }),
  );
}

/** The files of the skills that the model has been offered on `branch`, and has not read. */
export function passedOverOn(branch: readonly SessionEntry[], skills: readonly SkillCard[], cwd: string): Set<string> {
  const offered = offeredOn(branch);
  for (const { filePath } of skillsRead(
    skills.filter((skill) => offered.has(skill.filePath)),
    branch,
    cwd,
  ))
    offered.delete(filePath);
  return offered;
}

/** Whether a skill was offered on `branch`, and a compaction has taken it out of `context` since. */
export function wasLost(offer: Offer, branch: readonly SessionEntry[], context: readonly AgentMessage[]): boolean {
  return offeredOn(branch).has(offer.skill.filePath) && isNewTo(context)({ ...offer, sure: false });
}

/** Tells the model what it does not have in `context` yet, if anything. */
export function picksNote(
  offers: readonly Offer[],
  all: readonly SkillCard[],
  withWholeList: boolean,
  context: readonly AgentMessage[],
): Note | undefined {
  const sent = notesIn(context);
  const isNew = isNewTo(context);
  const fresh = withinRation(offers.filter(isNew), all, sent).filter(isNew);
  const list = withWholeList && !sent.some((details) => details.wholeList) ? wholeList(all) : undefined;
  const content = [fresh.length > 0 && pickEntries(fresh), list].filter(Boolean).join("\n");
  const paths = (wanted: boolean): string[] =>
    fresh.filter(({ sure }) => sure === wanted).map(({ skill }) => skill.filePath);
  const details: Details = { paths: paths(true), briefPaths: paths(false), wholeList: list !== undefined };
  return content ? { customType: NOTE_TYPE, content, display: false, details } : undefined;
}

/** The text that is in `context` only because skills are routed: the notes, and the results of the search tool. */
export function skillTextIn(context: readonly AgentMessage[], tool: string): string {
  const parts = context.flatMap((message) => {
    const isNote = message.role === "custom" && message.customType === NOTE_TYPE;
    return isNote || (message.role === "toolResult" && message.toolName === tool) ? [message.content].flat() : [];
  });
  return parts.map((part) => (typeof part === "string" ? part : part.type === "text" ? part.text : "")).join("");
}

/** Over a long session even unlikely matches add up, until the notes would cost as much as Pi's list. */
function withinRation(offers: readonly Offer[], all: readonly SkillCard[], sent: readonly Details[]): Offer[] {
  const size = ({ description }: SkillCard): number => Math.min(description.length, PICK_DESCRIPTION_CHARS);
  const total = (skills: readonly SkillCard[]): number => skills.reduce((sum, skill) => sum + size(skill), 0);
  const described = new Set(sent.flatMap(({ paths }) => paths ?? []));
  const whole = total(all);
  let used = total(all.filter(({ filePath }) => described.has(filePath)));
  return offers.map((offer) => {
    const room = offer.ration === undefined ? Infinity : Math.max(LEAST_RATION_CHARS, offer.ration * whole);
    const sure = offer.sure && used + size(offer.skill) <= room;
    if (sure) used += size(offer.skill);
    return { ...offer, sure };
  });
}

function notesIn(context: readonly AgentMessage[]): Details[] {
  return context.flatMap((message) =>
    message.role === "custom" && message.customType === NOTE_TYPE
      ? ((message.details as Details | undefined) ?? [])
      : [],
  );
}
