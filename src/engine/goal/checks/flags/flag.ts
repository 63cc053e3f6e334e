// A flag is stored as text: a headline, and under it the lines that it is about.
import { clip, oneLine } from "../../../../base/text/plain.ts";

const MOST_FLAGS = 30;
const MOST_LINES = 8;

export function flag(headline: string, lines: readonly string[] = []): string {
  const shown = lines.slice(0, MOST_LINES).map((line) => clip(oneLine(line).trim(), 160));
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  return [clip(oneLine(headline), 300), ...shown.filter(Boolean), ...more].join("\n  ");
}

/** It says what was found and where, and so tells one flag from another. */
export function headlineOf(text: string): string {
  return text.split("\n", 1).join("");
}

export function shortList(items: readonly string[]): string[] {
  return items.length > MOST_FLAGS
    ? [...items.slice(0, MOST_FLAGS), `and ${items.length - MOST_FLAGS} more`]
    : [...items];
}
