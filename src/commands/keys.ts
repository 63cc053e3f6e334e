import { type Component, getKeybindings, isKeyRelease, type TUI } from "@earendil-works/pi-tui";
import type { Session } from "./suite.ts";

/** Returns true to keep the input from Pi and from older listeners. */
export type KeyListener = (data: string) => boolean;

const stacks = new WeakMap<Session, KeyListener[]>();

/**
 * Hears the terminal input that is on its way to the editor, and none that is meant for a dialog. The newest
 * listener hears first, so that Escape reaches the thing in front of the user. Does nothing outside the TUI.
 */
export function onEditorInput(session: Session, listener: KeyListener): () => void {
  if (session.ctx.mode !== "tui") return () => {};
  const stack = stacks.get(session) ?? listen(session);
  stack.unshift(listener);
  return () => {
    const index = stack.indexOf(listener);
    if (index >= 0) stack.splice(index, 1);
  };
}

/** Hears Escape, or the key that the user has bound in its place. */
export function onEscape(session: Session, listener: () => boolean): () => void {
  return onEditorInput(session, (data) => isEscape(data) && listener());
}

export function isEscape(data: string): boolean {
  return getKeybindings().matches(data, "app.interrupt");
}

function listen(session: Session): KeyListener[] {
  const { ui } = session.ctx;
  const stack: KeyListener[] = [];
  stacks.set(session, stack);
  let tui: (TUI & { getFocusedComponent?(): Component | null }) | undefined;
  // Only a component factory is handed the TUI, which knows what has the focus.
  ui.setWidget("sidekicks:focus", (host) => {
    tui = host;
    return { render: () => [], invalidate: () => {} };
  });
  ui.setWidget("sidekicks:focus", undefined);
  const unsubscribe = ui.onTerminalInput((data) => {
    if (stack.length === 0 || isKeyRelease(data) || !isOpenEditor(tui?.getFocusedComponent?.())) return undefined;
    return stack.slice().some((listener) => listener(data)) ? { consume: true } : undefined;
  });
  session.closed.addEventListener("abort", unsubscribe);
  return stack;
}

function isOpenEditor(focused: Component | null | undefined): boolean {
  const editor = focused as { getText?: unknown; isShowingAutocomplete?(): boolean } | null | undefined;
  return typeof editor?.getText === "function" && !editor.isShowingAutocomplete?.();
}
