import * as tui from "@earendil-works/pi-tui";
import type { Clock } from "../../../base/clock.ts";
import type { Choice } from "./thread.ts";

/** Keys for reading the answer or stepping away from it, which the user must be able to do before deciding. */
const READING: readonly tui.Keybinding[] = [
  "tui.altScreen.pageUp",
  "tui.altScreen.pageDown",
  "tui.altScreen.halfPageUp",
  "tui.altScreen.halfPageDown",
  "tui.altScreen.lineUp",
  "tui.altScreen.lineDown",
  "tui.altScreen.previousPrompt",
  "tui.altScreen.nextPrompt",
  "tui.altScreen.top",
  "tui.altScreen.bottom",
  "tui.altScreen.search",
  "app.tools.expand",
  "app.thinking.toggle",
  "app.message.copy",
  "app.suspend",
];

const PASTE = "\x1b[200~";
const WHEEL = /^\x1b\[<6[45];/;
/** Longer than the gap between two letters, and shorter than it takes to read an answer. */
const PAUSE_MS = 700;

/** What terminal input decides about a first answer, and whether it also goes on to the editor. */
export function choiceFor(data: string): { choice: Choice; types: boolean } | undefined {
  const key = tui.parseKey(data);
  if (/page(Up|Down)$/.test(key ?? "") || READING.some((action) => is(data, action))) return undefined;
  if (key === "f" || key === "F" || key === "shift+f") return { choice: "follow-up", types: false };
  if (key === "m" || key === "M" || key === "shift+m") return { choice: "merge", types: false };
  const types = data.startsWith(PASTE) || is(data, "app.clipboard.pasteImage") || isText(data);
  // Mouse and focus events and the terminal's replies are neither keys nor text.
  return types || key ? { choice: "dismiss", types } : undefined;
}

/** Whether raw input is the user's doing: not a key's release, a focus event or a reply from the terminal. */
export function isFromUser(data: string): boolean {
  if (tui.isKeyRelease(data)) return false;
  return !data.startsWith("\x1b") || data.startsWith(PASTE) || WHEEL.test(data) || tui.parseKey(data) !== undefined;
}

/** Tells the keys of a user who was typing when the answer ended, and has not paused since. They choose nothing. */
export class Typing {
  readonly #clock: Pick<Clock, "now">;
  #lastAt = -Infinity;

  constructor(clock: Pick<Clock, "now">) {
    this.#clock = clock;
  }

  hear(data: string): void {
    this.#lastAt = isText(data) || is(data, "tui.editor.deleteCharBackward") ? this.#clock.now() : -Infinity;
  }

  continues(data: string): boolean {
    if (this.#clock.now() - this.#lastAt >= PAUSE_MS) return false;
    this.hear(data);
    return this.#lastAt > 0;
  }
}

function is(data: string, action: tui.Keybinding): boolean {
  return tui.getKeybindings().matches(data, action);
}

/** Pi 1.0 exports only the decoder of the kitty protocol. */
function isText(data: string): boolean {
  return /^\P{Cc}+$/u.test((tui.decodePrintableKey ?? tui.decodeKittyPrintable)(data) ?? data);
}
