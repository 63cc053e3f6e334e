import { clip } from "../../../base/text/plain.ts";

/** The lines that tool results have shown to a model, by the name of the file's `Place`. */
export type Evidence = Map<string, Set<number>>;

/** In UTF-16 code units. */
export const LONGEST_RESULT = 12_000;
const NOTICE_ROOM = 800;
const ROOM = LONGEST_RESULT - NOTICE_ROOM;

/** Builds one tool result within the size cap. A line counts as evidence only once it is in the result. */
export class ToolOutput {
  readonly #evidence: Evidence;
  readonly #rows: string[] = [];
  readonly #notices: string[] = [];
  #size = 0;

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
  }

  get isEmpty(): boolean {
    return this.#rows.length === 0;
  }

  /** Returns false when the row does not fit. A first row always does, cut if need be. */
  add(row: string, source?: { name: string; line: number }): boolean {
    if (!this.isEmpty && this.#size + row.length > ROOM) return false;
    this.#rows.push(clip(row, ROOM, "… [the rest of this line is cut]"));
    this.#size += row.length + 1;
    if (source) this.#evidence.set(source.name, (this.#evidence.get(source.name) ?? new Set()).add(source.line));
    return true;
  }

  notice(text: string): void {
    this.#notices.push(text);
  }

  text(whenEmpty: string): string {
    const body = this.isEmpty ? whenEmpty : this.#rows.join("\n");
    return this.#notices.length > 0 ? `${body}\n\n[${this.#notices.join(" ")}]` : body;
  }
}

/** A count that a model supplied, as a whole number in range. */
export function within(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, Math.floor(value)));
}
