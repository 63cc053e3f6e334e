import { getKeybindings, isKeyRelease, parseKey } from "@earendil-works/pi-tui";
import { isStopKey, onRpcAbort } from "../screen/stop.ts";
import type { Session } from "../suite.ts";
import { focusOf, isEditor, tuiOf } from "../screen/terminal.ts";

/**
 * Keeps Enter, and what is typed after it, from the editor while Pi replaces the session. Escape calls `onStop`, and
 * leaves the text in the editor unsent. Returns the function that passes the keys on.
 */
export function holdKeys(session: Session, onStop: () => void): () => void {
  if (session.ctx.mode !== "tui") return onRpcAbort(session, onStop);
  const tui = tuiOf(session);
  const focused = focusOf(session);
  let held: string[] = [];
  // Pi drops the listeners of extensions with the session, but not one on the TUI itself.
  const stopListening = tui.addInputListener((data) => {
    // Another extension may ask the user whether to allow the new session.
    if (isKeyRelease(data) || !isEditor(focused())) return undefined;
    if (isStopKey(data)) {
      held = held.filter((key) => !submits(key));
      onStop();
      return undefined;
    }
    const terminalReply = data.startsWith("\x1b") && !data.startsWith("\x1b[200~") && !parseKey(data);
    if (held.length === 0 ? !submits(data) : terminalReply) return undefined;
    held.push(data);
    return { consume: true };
  });
  return () => {
    stopListening();
    for (const data of held.splice(0)) focused()?.handleInput?.(data);
    tui.requestRender();
  };
}

function submits(data: string): boolean {
  const keys = getKeybindings();
  return keys.matches(data, "tui.input.submit") || keys.matches(data, "app.message.followUp");
}
