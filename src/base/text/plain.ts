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

const STYLE = String.raw`\x1b\[([\d;:]*)m`;
const LINK = String.raw`\x1b\]8;\P{Cc}*(?:\x07|\x1b\\)`;
const STYLE_LINK_OR_UNSAFE = new RegExp(`${STYLE}|(${LINK}|\r)|${UNSAFE.source}`, "gu");

/**
 * Disarms every escape sequence but styles and links, for Markdown in which Pi may already have coloured a diagram, or
 * another extension have made a link. The style that hides text goes too.
 */
export function stylesOnly(markdown: string): string {
  return markdown.replace(STYLE_LINK_OR_UNSAFE, (whole, style?: string, kept?: string) => {
    if (style === undefined) return kept ?? "";
    // Within a colour, an 8 is only a number.
    const codes = style.replace(/(?<![^;])0*[345]8;(?:0*5;\d*|0*2(?:;\d*){3})/g, "").split(";");
    return codes.some((code) => Number.parseInt(code) === 8) ? "" : whole;
  });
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
