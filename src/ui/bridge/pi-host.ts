import { stripVTControlCharacters } from "node:util";
import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { oneLine, plainText } from "../../text/plain.ts";
import type { Host, LineEditor } from "../kit/host.ts";

// Ink strips Pi's cursor marker but keeps styles, so the caret travels through Ink as "overline".
const CARET_ON = "\x1b[53m";
const CARET_OFF = "\x1b[55m";
const SHORT_NAMES: Record<string, string> = { up: "↑", down: "↓", escape: "esc" };
const graphemes = new Intl.Segmenter();

export function createHost(theme: Theme, keys: tui.KeybindingsManager): Host {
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
    markdown: (text, width) => new tui.Markdown(plainText(text), 0, 0, getMarkdownTheme()).render(Math.max(1, width)),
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
