// Finds the numbered and checkbox items of an objective.
import type { ListItem } from "../plan.ts";
import { introducesNoWork, type IssuePart, partsWithWork } from "./issue-sections.ts";

export const MOST_ITEMS = 50;

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const ITEM = /^([ \t]*)(?:(\d{1,3}[.)]|[-*+•])[ \t]+)?(?:\[([ xX]?)\][ \t]+)?(\S.*)/;

export function listItems(objective: string): ListItem[] {
  const items = partsWithWork(objective).flatMap(itemsIn);
  return items.length > 1 ? items : (itemsInOneLine(objective) ?? items);
}

/** The top-level items outside code fences. Nothing nested is an item, and a plain bullet is one only among criteria. */
function itemsIn({ markdown, isCriteria }: IssuePart): ListItem[] {
  const items: ListItem[] = [];
  let fence: string | undefined;
  /** The list entry that the lines belong to, and its item while more lines may continue its sentence. */
  let entry: { indent: number; item?: ListItem } | undefined;
  for (const [index, line] of markdown.split(/\r\n?|\n/).entries()) {
    const mark = FENCE.exec(line)?.[1];
    const inCode = fence !== undefined || mark !== undefined;
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
    const [, spaces = "", marker, box, text] = (inCode ? undefined : ITEM.exec(line)) ?? [];
    // The objective was trimmed, so a list that starts it has lost the indent of its first line.
    const indent = index === 0 && !spaces ? indentOfSecondItem(markdown) : spaces.replaceAll("\t", "    ").length;
    const listed = marker !== undefined || box !== undefined;
    if (!text) entry &&= { indent: entry.indent };
    else if (entry && indent >= entry.indent + 2) {
      if (listed) entry.item = undefined;
      else if (entry.item) entry.item.text += ` ${text.trim()}`;
    } else if (listed) {
      const counts = isCriteria || box !== undefined || /\d/.test(marker ?? "");
      entry = { indent, item: counts ? { text: text.trim(), ticked: /x/i.test(box ?? "") } : undefined };
      if (entry.item) items.push(entry.item);
    } else entry = undefined;
  }
  return items;
}

function indentOfSecondItem(objective: string): number {
  if (!/^1[.)]/.test(objective)) return 0;
  const indents = [...objective.matchAll(/^( *)([12])[.)] /gm)].slice(1);
  return indents[0]?.[2] === "2" ? (indents[0][1]?.length ?? 0) : 0;
}

/** A command line has no easy line break, so "1. parse 2. print" is a list too, if it counts up from 1. */
function itemsInOneLine(objective: string): ListItem[] | undefined {
  if (/[\r\n`]/.test(objective) || !/(?:^|: )\(?1[.)] /.test(objective)) return undefined;
  const [lead = "", ...parts] = objective.split(/(?<!\S)\(?(\d{1,3})[.)] /);
  if (introducesNoWork(lead.split(/[.!?] /).at(-1) ?? "")) return undefined;
  const texts = parts.filter((_, index) => index % 2 === 1).map((text) => text.trim().replace(/[,;]$/, ""));
  const inOrder = texts.every((text, index) => text && Number(parts[2 * index]) === index + 1);
  return inOrder && texts.length > 1 ? texts.map((text) => ({ text, ticked: false })) : undefined;
}
