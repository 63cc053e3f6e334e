// Pi 0.99.1 to 1.11.0 has no API for a desktop notification, so this writes the terminal's own sequence.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../base/text/plain.ts";

const LONGEST_TEXT = 200;

/** Raises a notification from the TUI. Elsewhere standard output is not a terminal's to read. */
export function notifyTerminal(ctx: ExtensionContext, message: string): void {
  if (ctx.mode === "tui") process.stdout.write(sequenceFor(clip(oneLine(message), LONGEST_TEXT).replaceAll(";", ",")));
}

function sequenceFor(text: string): string {
  const { TMUX, STY, ZELLIJ, NVIM, INSIDE_EMACS, KITTY_WINDOW_ID, TERM_PROGRAM, TERM = "" } = process.env;
  // These drop the sequence, and inherit the variables of the terminal around them. Only TERM survives ssh.
  const isNested = TMUX || STY || ZELLIJ || NVIM || INSIDE_EMACS || /^(?:tmux|screen)/.test(TERM);
  const terminal = isNested ? "" : TERM_PROGRAM || (KITTY_WINDOW_ID ? "kitty" : TERM);
  if (terminal.endsWith("kitty")) return `\x1b]99;;${text}\x1b\\`;
  if (terminal === "iTerm.app") return `\x1b]9;${text}\x07`;
  const general = `\x1b]777;notify;Pi;${text}\x07`;
  // Any other terminal may ignore the sequence, so it gets a bell too.
  return /ghostty|wezterm|^foot/i.test(terminal) ? general : `${general}\x07`;
}
