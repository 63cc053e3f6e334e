// Reads the boxes of a Markdown file.
import type { Token, Tokens } from "@earendil-works/pi-tui";
import { withoutEscapes } from "../../../base/text/plain.ts";
import { blocksOf, isComment, isHeading, isList } from "../../shared/markdown.ts";
import type { FoundTask } from "./task.ts";

/** A line that starts with a box, with or without a bullet or colour codes. Kiro puts a star after the box of an optional task. */
const BOX =
  /^((?:[\p{Zs}\t>]|\p{Cc}\[[\d;]+m)*)(?:(?:[-*+•]|\d{1,9}[.)])\p{Zs}*\t*)?\[(\p{Zs}{0,2}[xX✓✔~/-]?\p{Zs}{0,2})\](?![(:[])(\*(?=\s))?/gmu;
const TICK = /[xX✓✔]/;
/** The lexer gives no positions, so each box goes through it as a list item that starts with the box's number. */
const TAG = /^\0(\d+)\0/;
const TAGGED_LINE = /^([ \t>]*)- \0(\d+)\0/gm;
const FRONT_MATTER = /^---\r?\n(?:\w[^\r\n]*:[^]*?)\n---(?=\r?\n)/;
const ID = /^[*[]{0,2}([A-Z]{1,6}-?\d+[a-z]?|\d+(?:\.\d+)+|\d+(?=\.))[*\].:]{0,3}\s+/;

/** What a task takes from the headings and the list items around it. */
interface Ancestry {
  names: string[];
  details: string[];
  optional: boolean;
}

export function markdownTasks(file: string): FoundTask[] {
  const start = file.startsWith("\ufeff") ? 1 : 0;
  const boxes: { at: number; mark: string; star: boolean; written: string }[] = [];
  const tagged = file.slice(start).replace(BOX, (line: string, indent: string, mark: string, star, at: number) => {
    boxes.push({
      at: start + at + line.indexOf("[", indent.length) + 1,
      mark,
      star: !!star,
      written: line.slice(indent.length),
    });
    return `${withoutEscapes(indent).replace(/\p{Zs}/gu, " ")}- \0${boxes.length - 1}\0`;
  });
  const asWritten = (raw: string): string =>
    raw.replace(TAGGED_LINE, (_, indent: string, index: string) => indent + (boxes[Number(index)]?.written ?? ""));

  function inBlocks(blocks: readonly Token[], above: Ancestry): FoundTask[] {
    let headings: Tokens.Heading[] = [];
    return blocks.flatMap((block) => {
      if (isHeading(block)) headings = [...headings.filter(({ depth }) => depth < block.depth), block];
      const ancestry = { ...above, names: [...above.names, ...headings.map(({ text }) => tidied(text))] };
      if (isList(block)) return block.items.flatMap((item) => inItem(item, ancestry));
      return inBlocks(blocksWithin(block), ancestry);
    });
  }

  function inItem({ tokens: [first, ...rest] }: Tokens.ListItem, above: Ancestry): FoundTask[] {
    if (!first) return [];
    const [lead = ""] = (isHeading(first) ? first.text : first.raw).split(TAGGED_LINE);
    const box = boxes[Number(TAG.exec(lead)?.[1])];
    const text = tidied(lead.replace(TAG, ""));
    const own = rest.filter((block) => !isComment(block)).flatMap((block) => (isList(block) ? block.items : block));
    const notes = own.filter(({ type, raw }) => type === "code" || !raw.includes("\0"));
    const details = [...above.details, ...notes.map(({ raw }) => asWritten(raw).trim())].filter(Boolean);
    const optional = above.optional || !!box?.star;
    const inner = inBlocks([first, ...rest], { names: [...above.names, text], details, optional });
    if (!box || !text) return inner;
    const [label = "", id] = ID.exec(text) ?? [];
    const { at, mark } = box;
    const task = { id, title: text.slice(label.length), text, heading: above.names.join(" > "), optional, mark };
    const state = { done: TICK.test(mark), isParent: inner.length > 0, box: { at, tick: "x" } };
    return [{ ...task, ...state, details: details.join("\n") }, ...inner];
  }

  return inBlocks(blocksOf(tagged.replace(FRONT_MATTER, "")), { names: [], details: [], optional: false });
}

function tidied(text: string): string {
  return withoutEscapes(text.replace(/\s+/g, " ")).trim();
}

/** Markdown takes boxes that are indented too far, or that follow an HTML tag, for text. People mean them as tasks. */
function blocksWithin(block: Token): Token[] {
  if (block.type === "blockquote") return block.tokens ?? [];
  if (isList(block) || isComment(block) || (block.type === "code" && !block.codeBlockStyle)) return [];
  const [first] = block.raw.matchAll(TAGGED_LINE);
  if (!first) return [];
  const indent = new RegExp(`^[ \\t>]{0,${first[1]?.length}}`, "gm");
  return blocksOf(block.raw.slice(first.index).replace(indent, ""));
}
