import type { FilePatch } from "../../../shared/git/diff.ts";

/** One file's text before and after the goal's work, as far as its patch shows it. */
export interface FileEdit {
  path: string;
  isNew: boolean;
  isGone: boolean;
  before: string;
  after: string;
  /** The lines that the patch takes out, and those that it puts in. */
  removed: string[];
  added: string[];
}

export function editOf({ path, text }: FilePatch): FileEdit {
  const [header = "", ...hunks] = text.replaceAll("\r\n", "\n").split(/\n@@.*/);
  const lines = hunks.join("").split("\n");
  const side = (signs: string): string[] =>
    lines.filter((line) => signs.includes(line[0] ?? "\0")).map((line) => line.slice(1).replace(/^\uFEFF/, ""));
  return {
    path,
    isNew: header.includes("\nnew file mode"),
    isGone: header.includes("\ndeleted file mode"),
    before: side(" -").join("\n"),
    after: side(" +").join("\n"),
    removed: side("-"),
    added: side("+"),
  };
}

/** The items that `others` has no match for. Each of `others` matches one. */
export function unmatched<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const left = Map.groupBy(others, keyOf);
  return items.filter((item) => left.get(keyOf(item))?.pop() === undefined);
}

export function without<T>(items: Iterable<T>, others: Iterable<T>): T[] {
  const excluded = new Set(others);
  return [...items].filter((item) => !excluded.has(item));
}

/** Lines as a diff shows them. */
export function signed(removed: readonly string[], added: readonly string[]): string[] {
  const show = (sign: string, lines: readonly string[]): string[] =>
    [...new Set(lines)].map((line) => `${sign} ${line.trim()}`);
  return [...show("-", removed), ...show("+", added)];
}
