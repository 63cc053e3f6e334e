// Tells the parts of a pasted issue that list work from those that only describe it.
import type { Token } from "@earendil-works/pi-tui";
import { blocksOf, isComment, isHeading, isList } from "../../shared/markdown.ts";

const CRITERIA = /^(?:(?:acceptance|success|completion|exit) criteria|definition of done|done when)\b/i;
const WORK =
  /^(?:(?:sub-?)?tasks?|task ?list|to[ -]?dos?|action items|work items|deliverables|implementation (?:steps|plan))$/i;
const REPRODUCING =
  /\b(?:steps? (?:to|for) (?:repro|reproduc\w+|replicate|recreate)|how (?:to|can we) (?:reproduce|replicate)(?: \w+){0,3}$|repro(?:duction)? steps|^(?:to reproduce|(?:minimal )?repro(?:duction)?)$)/i;
const FILING =
  /^(?:pre-?(?:flight|submission) checklist|before (?:submitting|filing)|is there an existing issue|are you (?:willing|interested)|code of conduct)\b/i;
/** What the reporter confirms when filing, as in "I have searched the existing issues". */
const CONFIRMATION =
  /\[[ xX]?\] +\**I(?:['’](?:ve|d|m)| have| had| would| am)?(?: be)? (?:already |also )?(?:searched|read|checked|confirm(?:ed)?|verified|looked|tried|agree|understand|willing|am (?:using|on|running))\b/;
const BOLD_LABEL = /^\s*(\*\*|__)[^\n]{1,80}\1:?\s*$/;
/** The break before a line that is neither indented nor a list item. Markdown would join such a label to the line above. */
const UNINDENTED_PROSE = /\n(?=\p{L}|\*\*|__)/gu;
/** Labels rank below every heading. */
const DEPTH = { bold: 7, plain: 8 };

type Topic = "criteria" | "work" | "no work" | "other";

export interface IssuePart {
  markdown: string;
  /** Whether plain bullets count too. */
  isCriteria: boolean;
}

/** The parts whose lists may become steps. An objective that is no issue is one part, unchanged. */
export function partsWithWork(objective: string): IssuePart[] {
  let above: { depth: number; topic: Topic }[] = [];
  const blocks = blocksOf(objective.replace(UNINDENTED_PROSE, "\n\n")).map((block) => {
    if (isComment(block)) return { block, topic: "no work", isHeaded: false };
    const title = titleOf(block);
    if (title) {
      above = above.filter(({ depth }) => depth < title.depth);
      const own = topicOf(title.text);
      above.push({ depth: title.depth, topic: own === "other" ? (above.at(-1)?.topic ?? own) : own });
    }
    const isFiling = isList(block) && block.items.some(({ raw }) => CONFIRMATION.test(raw));
    const isHeaded = above.some(({ depth }) => depth < DEPTH.plain);
    const topic = isFiling ? "no work" : (above.at(-1)?.topic ?? "other");
    // A plain label introduces one list.
    if (isList(block)) above = above.filter(({ depth }) => depth < DEPTH.plain);
    return { block, topic, isHeaded };
  });
  const hasCriteria = blocks.some(({ block, topic }) => topic === "criteria" && isList(block));
  if (!hasCriteria && blocks.every(({ topic }) => topic !== "no work"))
    return [{ markdown: objective, isCriteria: false }];
  // Beside criteria, a list under any other heading is background. One under no heading is the user's own.
  return blocks
    .filter(({ topic, isHeaded }) => topic !== "no work" && !(hasCriteria && topic === "other" && isHeaded))
    .map(({ block, topic }) => ({ markdown: block.raw, isCriteria: topic === "criteria" }));
}

export function introducesNoWork(text: string): boolean {
  return topicOf(text) === "no work";
}

/** A heading, a line in bold, or a plain line that names a topic. */
function titleOf(block: Token): { text: string; depth: number } | undefined {
  if (isHeading(block)) return block;
  if (block.type !== "paragraph") return undefined;
  if (BOLD_LABEL.test(block.raw)) return { text: block.raw, depth: DEPTH.bold };
  return topicOf(block.raw) === "other" ? undefined : { text: block.raw, depth: DEPTH.plain };
}

function topicOf(title: string): Topic {
  const words = (title.slice(0, 200).match(/[\p{L}-]+/gu) ?? []).join(" ");
  if (CRITERIA.test(words)) return "criteria";
  if (REPRODUCING.test(words) || FILING.test(words)) return "no work";
  return WORK.test(words) ? "work" : "other";
}
