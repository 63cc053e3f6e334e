// The hidden message that carries the picks. It joins the tail of the conversation, so the prompt cache holds.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Note } from "../coordinator.ts";
import type { SkillCard } from "./catalogue.ts";
import { loadedSkill } from "./conversation.ts";
import type { SkillPick } from "./decide.ts";
import { pickEntries, wholeList } from "./skill-text.ts";
import { textOf } from "../../host/queued-prompts.ts";

const NOTE_TYPE = "sidekicks:scout";

interface Details {
  /** The files of the picks that came with their descriptions. A skill that has moved is sent again. */
  paths?: string[];
  /** The files of the other picks. */
  briefPaths?: string[];
  wholeList?: boolean;
}

type Offer = Pick<SkillPick, "skill" | "sure">;

/** Whether an offer would tell the model anything that it does not have in `context`. */
export function isNewTo(context: readonly AgentMessage[]): (offer: Offer) => boolean {
  const sent = notesIn(context);
  const loaded = context.flatMap((message) => (message.role === "user" && loadedSkill(textOf(message))) || []);
  const described = new Set([...loaded, ...sent.flatMap(({ paths }) => paths ?? [])]);
  const named = new Set(sent.flatMap(({ briefPaths }) => briefPaths ?? []));
  return ({ skill: { filePath }, sure }) => !described.has(filePath) && (sure || !named.has(filePath));
}

/** Tells the model what it does not have in `context` yet, if anything. With `all`, that includes the whole list. */
export function picksNote(
  offers: readonly Offer[],
  all: readonly SkillCard[] | undefined,
  context: readonly AgentMessage[],
): Note | undefined {
  const fresh = offers.filter(isNewTo(context));
  const list = all && !notesIn(context).some((details) => details.wholeList) ? wholeList(all) : undefined;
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

function notesIn(context: readonly AgentMessage[]): Details[] {
  return context.flatMap((message) =>
    message.role === "custom" && message.customType === NOTE_TYPE
      ? ((message.details as Details | undefined) ?? [])
      : [],
  );
}
