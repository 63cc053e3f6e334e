import { stripVTControlCharacters } from "node:util";

/** Control characters other than the line feed and the tab, and the marks that reorder text on screen. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text from a user, a model or a file safe for a terminal. Line breaks and tabs stay. */
export function withoutEscapes(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, "");
}

/** Safe text whose width can be measured. */
export function plainText(text: string): string {
  return withoutEscapes(text).replaceAll("\t", "  ");
}

/** Disarms every escape sequence but colours, for Markdown in which Pi may already have coloured a diagram. */
export function coloursOnly(markdown: string): string {
  return markdown.replace(/\x1b(?!\[[\d;]*m)|[^\P{Cc}\t\n\r\x1b]/gu, "");
}

export function oneLine(text: string): string {
  return plainText(text).replaceAll("\n", " ");
}

/** Cuts text to `limit` UTF-16 code units, the notice included, between two whole characters. */
export function clip(text: string, limit: number, notice = "…"): string {
  if (text.length <= limit) return text;
  const cut = new Intl.Segmenter().segment(text.slice(0, limit + 2)).containing(Math.max(0, limit - notice.length));
  return text.slice(0, cut?.index) + notice;
}

/** Wraps foreign text in a tag for one of our prompts. The text cannot close the tag, and is otherwise unchanged. */
export function asData(tag: string, text: string): string {
  return `<${tag}>\n${text.replace(new RegExp(`<(?=\\s*/\\s*${tag}(?![\\w.-]))`, "gi"), "&lt;")}\n</${tag}>`;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
