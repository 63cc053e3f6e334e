// The hidden message that carries the picks. It joins the tail of the conversation, so the prompt cache holds.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Note } from "../../engine/coordinator.ts";
import type { SkillCard } from "../../engine/scout/catalogue.ts";
import type { Decision } from "../../engine/scout/decide.ts";
import { skillEntries, wholeList } from "../../engine/scout/skill-text.ts";
import { FIND_SKILLS } from "./register.ts";

const NOTE_TYPE = "sidekicks:scout";

interface Details {
  /** The files of the picks. A skill that has moved is sent again. */
  paths?: string[];
  wholeList?: boolean;
}

/** Tells the model what it does not have in `context` yet, if anything. */
export function picksNote(
  decision: Decision,
  all: readonly SkillCard[],
  context: readonly AgentMessage[],
): Note | undefined {
  const sent = context.flatMap((message) =>
    message.role === "custom" && message.customType === NOTE_TYPE
      ? ((message.details as Details | undefined) ?? [])
      : [],
  );
  const known = new Set(sent.flatMap(({ paths }) => paths ?? []));
  const fresh = decision.skills.filter(({ filePath }) => !known.has(filePath));
  const listed = decision.wholeList === true && !sent.some((details) => details.wholeList);
  const content = [...(fresh.length > 0 ? [skillEntries(fresh)] : []), ...(listed ? [wholeList(all)] : [])].join("\n");
  const details: Details = { paths: fresh.map(({ filePath }) => filePath), wholeList: listed };
  return content ? { customType: NOTE_TYPE, content, display: false, details } : undefined;
}

/** Whether a message is in the conversation only because skills are routed. */
export function isSkillText(message: AgentMessage): boolean {
  if (message.role === "toolResult") return message.toolName === FIND_SKILLS.name;
  return message.role === "custom" && message.customType === NOTE_TYPE;
}
