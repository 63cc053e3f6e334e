// A review's findings: the report's top-level numbered items.
import { blocksOf, isHeading, isList } from "../../shared/markdown.ts";

/** Its number is its place in the list, from 1, and stays the same through every recheck. */
export interface ReviewFinding {
  /** Markdown that starts with the severity and the place. */
  text: string;
  /** Set by the latest recheck. */
  fixed?: boolean;
}

export interface ReadReview {
  /** What the user is shown. */
  text: string;
  findings?: ReviewFinding[];
}

interface NumberedItem {
  number: number;
  text: string;
}

/** A stretch of a report, with the numbered items that it is made of. */
interface Part {
  raw: string;
  items: NumberedItem[];
}

const SEVERITY = /^[^\n]{0,100}?\b(?:critical|blocker|high|major|medium|moderate|low|minor|nit|P[0-3])\b/i;
const PLACE = /\w\.\w+`?(?::|#L| \(?lines? )\d/;
/** The first verdict in an answer's first line: at its start, or set off after the finding's own words. */
const VERDICT =
  /(?:^|[—–:.] |- |\*\*|\[)\W{0,3}(fixed|resolved|open|still|not|partly|partially)\b(\?|\W{0,3}(?:only|part|in part|but))?/i;
const NEW = /^\W*new(?: finding)?(?:[\]*_:.]+|(?= [[—–-]))[\s—–-]*/i;
/** The number of a heading or a bold line, and what follows it in a finding or an answer, and not in a section's title. */
const TITLE_NUMBER = /^(?:#+ +(\*\*)?|(\*\*))(\d+)[.)] +/;
const TITLE_OF_ITEM = /\[(?:high|medium|low)\]|\w\.\w+:\d|\d[.)] \W*(?:fixed|open)[.:*]/i;

/** Releases up to 0.2.0 stored no findings with a review. */
export function findingsOf(report: { answer: string; diff?: object; findings?: ReviewFinding[] }): ReviewFinding[] {
  const { answer, diff, findings } = report;
  return findings ?? (diff ? readReview(answer).findings : undefined) ?? [];
}

/** Numbers the findings through, where the oracle has put them in several lists. Prose has none. */
export function readReview(report: string): ReadReview {
  const blocks = partsOf(report);
  // A list of things that it checked, or of steps to take, holds no findings.
  const sign = [SEVERITY, PLACE].find((each) => blocks.some(({ items }) => items.some(({ text }) => each.test(text))));
  const findings: ReviewFinding[] = [];
  let isInOrder = true;
  const parts = blocks.map(({ raw, items }) => {
    if (!items.some(({ text }) => sign?.test(text))) return raw;
    isInOrder &&= items[0]?.number === findings.length + 1;
    return items.map(({ text }) => listItem(findings.push({ text }), text)).join("\n") + /\s*$/.exec(raw)?.[0];
  });
  return findings.length > 0 ? { text: isInOrder ? report : parts.join(""), findings } : { text: report };
}

/** Puts the count first, and each answer under its finding. Only a plain "fixed" counts as that. */
export function readRecheck(report: string, earlier: readonly ReviewFinding[]): ReadReview {
  const blocks = partsOf(report);
  const items = blocks.flatMap((block) => block.items);
  const isNew = ({ number, text }: NumberedItem): boolean => number > earlier.length || NEW.test(text);
  const { added = [], answers = [] } = Object.groupBy(items, (item) => (isNew(item) ? "added" : "answers"));
  if (items.length === 0) return { text: report, findings: [...earlier] };
  const rows = [
    ...earlier.map(({ text }, index) => {
      const own = answers.filter(({ number }) => number === index + 1).map((answer) => answer.text);
      const state = own.length === 0 ? "not answered" : own.every(saysFixed) ? "fixed" : "open";
      return {
        text,
        state,
        shown: [text.split("\n", 1)[0], ...(own.length > 0 ? own : ["Not answered."])].join("\n\n"),
      };
    }),
    ...added.map((item) => {
      const text = item.text.replace(NEW, "");
      return { text, state: "new", shown: `**New:** ${text}` };
    }),
  ];
  const counts = ["fixed", "open", "new", "not answered"].flatMap((state) => {
    const { length } = rows.filter((row) => row.state === state);
    return length > 0 || state === "fixed" || state === "open" ? `${length} ${state}` : [];
  });
  const list = rows.map(({ shown }, index) => listItem(index + 1, shown));
  const prose = blocks.flatMap((block) => (block.items.length > 0 ? [] : block.raw.trim() || []));
  return {
    text: [counts.join(", "), ...list, ...prose].join("\n\n"),
    findings: rows.map(({ text, state }) => ({ text, fixed: state === "fixed" })),
  };
}

function saysFixed(answer: string): boolean {
  const [, verdict = "", reservation] = VERDICT.exec(answer.replace(/\n.*/s, "")) ?? [];
  return /fixed|resolved/i.test(verdict) && !reservation;
}

export function listItem(number: number, text: string): string {
  const marker = `${number}. `;
  return marker + text.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);
}

/** Some models number headings or bold lines in place of a list. Such an item runs to the next, or to its section's end. */
function partsOf(report: string): Part[] {
  const blocks = blocksOf(report);
  const isTitled = blocks.some(({ raw }) => TITLE_NUMBER.test(raw) && TITLE_OF_ITEM.test(raw.split("\n", 1).join("")));
  const parts: { raw: string; items: NumberedItem[]; depth?: number }[] = [];
  for (const block of blocks) {
    const [{ raw }, last] = [block, parts.at(-1)];
    const endsItem = block.type === "hr" || (isHeading(block) && block.depth <= (last?.depth ?? 0));
    if (isTitled && TITLE_NUMBER.test(raw)) parts.push({ raw, items: [], depth: isHeading(block) ? block.depth : 6 });
    else if (last?.depth && !endsItem) last.raw += raw;
    else parts.push({ raw, items: isList(block) && block.ordered ? block.items.map(listedItem) : [] });
  }
  return parts.map(({ raw, items, depth }) => ({ raw, items: depth ? [titledItem(raw)] : items }));
}

function listedItem({ raw, text }: { raw: string; text: string }): NumberedItem {
  return { number: Number.parseInt(raw), text: text.trim() };
}

function titledItem(raw: string): NumberedItem {
  return { number: Number(TITLE_NUMBER.exec(raw)?.[3]), text: raw.replace(TITLE_NUMBER, "$1$2").trim() };
}
