// Pi 0.99.1 to 1.10.0 has no API for a desktop notification, so this writes the terminal's own sequence.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../text/plain.ts";

const LONGEST_TEXT = 200;

/** Raises a notification from the TUI. Elsewhere standard output is not a terminal's to read. */
export function notifyTerminal(ctx: ExtensionContext, message: string): void {
  if (ctx.mode === "tui") process.stdout.write(sequenceFor(clip(oneLine(message), LONGEST_TEXT).replaceAll(";", ",")));
}

function sequenceFor(text: string): string {
  const { TMUX, STY, WT_SESSION, KITTY_WINDOW_ID, TERM_PROGRAM = "", TERM } = process.env;
  const general = `\x1b]777;notify;Pi;${text}\x07`;
  // These drop the sequence by default, and pass a bell on.
  if (TMUX || STY || WT_SESSION || TERM === "alacritty" || /^(?:Apple_Terminal|vscode)$/.test(TERM_PROGRAM))
    return `${general}\x07`;
  if (KITTY_WINDOW_ID) return `\x1b]99;;${text}\x1b\\`;
  return TERM_PROGRAM === "iTerm.app" ? `\x1b]9;${text}\x07` : general;
}
