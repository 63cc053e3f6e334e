import { type Component, getKeybindings, isKeyRelease, type TUI } from "@earendil-works/pi-tui";
import type { Session } from "./suite.ts";

/** Returns true to keep the input from Pi and from older listeners. */
export type KeyListener = (data: string) => boolean;

/** Text inside a JSON string has its quotes escaped, and so cannot match. */
const RPC_ABORT = /[{,]\s*"type"\s*:\s*"abort"/;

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
  return onEditorInput(session, (data) => getKeybindings().matches(data, "app.interrupt") && listener());
}

/** Hears the user's wish to stop: Escape in the TUI, and an RPC client's `abort`, which also reaches Pi either way. */
export function onStop(session: Session, listener: () => boolean): () => void {
  if (!overhearsRpc(session)) return onEscape(session, listener);
  const unlisten = onRpcAbort(listener);
  session.closed.addEventListener("abort", unlisten);
  return () => {
    unlisten();
    session.closed.removeEventListener("abort", unlisten);
  };
}

/** As `onStop`, but goes on hearing while Pi replaces the session, which drops every listener of an extension. */
export function onStopBetweenSessions(session: Session, listener: () => void): () => void {
  if (overhearsRpc(session)) return onRpcAbort(listener);
  if (session.ctx.mode !== "tui") return () => {};
  return tuiOf(session).addInputListener((data) => {
    if (!isKeyRelease(data) && getKeybindings().matches(data, "app.interrupt")) listener();
    return undefined;
  });
}

/** An application that embeds Pi may not read standard input, and we must not be what keeps it open. */
function overhearsRpc({ ctx }: Session): boolean {
  return ctx.mode === "rpc" && process.stdin.listenerCount("data") > 0;
}

/** Pi raises no event for an abort that finds no run to stop, so the command is overheard on its way in. */
function onRpcAbort(listener: () => unknown): () => void {
  const overhear = (chunk: Buffer | string): void => {
    if (RPC_ABORT.test(String(chunk))) listener();
  };
  process.stdin.on("data", overhear);
  return () => void process.stdin.off("data", overhear);
}

/** Only a component factory is handed the TUI. */
function tuiOf({ ctx: { ui } }: Session): TUI & { getFocusedComponent?(): Component | null } {
  let tui!: TUI;
  ui.setWidget("sidekicks:focus", (host) => {
    tui = host;
    return { render: () => [], invalidate: () => {} };
  });
  ui.setWidget("sidekicks:focus", undefined);
  return tui;
}

function listen(session: Session): KeyListener[] {
  const stack: KeyListener[] = [];
  stacks.set(session, stack);
  const tui = tuiOf(session);
  const unsubscribe = session.ctx.ui.onTerminalInput((data) => {
    if (stack.length === 0 || isKeyRelease(data) || !isOpenEditor(tui.getFocusedComponent?.())) return undefined;
    return stack.slice().some((listener) => listener(data)) ? { consume: true } : undefined;
  });
  session.closed.addEventListener("abort", unsubscribe);
  return stack;
}

function isOpenEditor(focused: Component | null | undefined): boolean {
  const editor = focused as { getText?: unknown; isShowingAutocomplete?(): boolean } | null | undefined;
  return typeof editor?.getText === "function" && !editor.isShowingAutocomplete?.();
}
