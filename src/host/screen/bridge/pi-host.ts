import { stripVTControlCharacters } from "node:util";
import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { oneLine, plainText } from "../../../base/text/plain.ts";
import type { Host, LineEditor } from "../../../base/view-contracts.ts";
import { linkTarget } from "./link-target.ts";

// Ink strips Pi's cursor marker but keeps styles, so the caret travels through Ink as "overline".
const CARET_ON = "\x1b[53m";
const CARET_OFF = "\x1b[55m";
const SHORT_NAMES: Record<string, string> = { up: "↑", down: "↓", escape: "esc" };
const graphemes = new Intl.Segmenter();

/** Links to files start at `cwd`. */
export function createHost(theme: Theme, keys: tui.KeybindingsManager, cwd = process.cwd()): Host {
  return {
    oneLine,
    paint: (tone, text) => theme.fg(tone, text),
    bold: (text) => theme.bold(text),
    caret: (cell) => `${CARET_ON}${cell}${CARET_OFF}`,
    isAction: (data, action) => keys.matches(data, action),
    isKey: tui.matchesKey,
    keyName: (action) => {
      const key = keys.getKeys(action)[0] ?? "";
      return SHORT_NAMES[key] ?? key;
    },
    filter: tui.fuzzyFilter,
    measure: tui.visibleWidth,
    truncate: (text, width) => stripVTControlCharacters(tui.truncateToWidth(text, width, "…")),
    wrap: (text, width) => tui.wrapTextWithAnsi(plainText(text), Math.max(1, width)),
    markdown: (text, width, numberCode) => {
      const styles = numberCode ? numberingTheme() : getMarkdownTheme();
      const resolveLink = (href: string): string | undefined => linkTarget(href, cwd);
      return new tui.Markdown(plainText(text), 0, 0, { ...styles, resolveLink }).render(Math.max(1, width));
    },
    codeBlocks,
    lineEditor,
  };
}

/**
 * Turns a frame from Ink into lines for Pi. Ink counts some scripts narrower than Pi does, and in regular mode one
 * line that is too wide ends the process.
 */
export function fitFrame(lines: readonly string[], width: number, focused = false): string[] {
  return lines.map((line) => {
    const fitted = tui.visibleWidth(line) > width ? tui.truncateToWidth(line, width, "…") : line;
    return fitted.replace(/\x1b\[53m(.*?)(?:\x1b\[55m|$)/, (_all, cell: string) =>
      focused ? tui.CURSOR_MARKER + (tui.renderFakeCursor?.(cell) ?? `\x1b[7m${cell}\x1b[27m`) : cell,
    );
  });
}

/** Pi draws two borders for each code block, in order. */
function numberingTheme(): tui.MarkdownTheme {
  const theme = getMarkdownTheme();
  let borders = 0;
  return {
    ...theme,
    codeBlockBorder: (fence) => theme.codeBlockBorder(++borders % 2 ? `${fence} [${(borders + 1) / 2}]` : fence),
  };
}

function codeBlocks(markdown: string): string[] {
  const marked = new tui.Marked();
  const blocks: string[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === "code") blocks.push((token as tui.Tokens.Code).text);
  });
  return blocks;
}

function lineEditor(): LineEditor {
  const input = new tui.Input({ prompt: "" });
  input.focused = true;
  return {
    value: () => input.getValue(),
    // Pi would drop the line breaks of a paste, and join the words around them.
    handle: (data) => input.handleInput(data.startsWith("\x1b[200~") ? data.replace(/[\r\n]+/g, " ") : data),
    layout: (width) => {
      const parts = input.render(width).join("").split(tui.CURSOR_MARKER);
      const [before = "", rest = ""] = parts.map(tui.stripTerminalSequences);
      const caret = graphemes.segment(rest).containing(0)?.segment ?? " ";
      return { before, caret, after: rest.slice(caret.length).trimEnd() };
    },
  };
}
