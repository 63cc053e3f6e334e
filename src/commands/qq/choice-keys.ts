import { decodeKittyPrintable, getKeybindings, type Keybinding, parseKey } from "@earendil-works/pi-tui";
import type { Choice } from "../../engine/qq/thread.ts";

/** Keys for reading the answer, which the user must be able to do before deciding. */
const READING: readonly Keybinding[] = [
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
];

const PASTE = "\x1b[200~";

/** What terminal input decides about a first answer, and whether it also goes on to the editor. */
export function choiceFor(data: string): { choice: Choice; types: boolean } | undefined {
  const key = parseKey(data);
  if (/page(Up|Down)$/.test(key ?? "") || READING.some((action) => getKeybindings().matches(data, action))) {
    return undefined;
  }
  if (key === "f" || key === "F" || key === "shift+f") return { choice: "follow-up", types: false };
  if (key === "m" || key === "M" || key === "shift+m") return { choice: "merge", types: false };
  const types = data.startsWith(PASTE) || /^\P{Cc}+$/u.test(decodeKittyPrintable(data) ?? data);
  // Mouse and focus events and the terminal's replies are neither keys nor text.
  return types || key ? { choice: "dismiss", types } : undefined;
}
