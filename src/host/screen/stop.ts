// One stack of listeners for the keys on their way to the editor, and for the user's wish to stop.
import { getKeybindings, isKeyRelease } from "@earendil-works/pi-tui";
import type { Session } from "../suite.ts";
import { focusOf, isEditor, showsSuggestions } from "./terminal.ts";

/** Returns true to keep the input from Pi and from older listeners. */
export type KeyListener = (data: string) => boolean;

interface StopListener {
  key?: KeyListener;
  stop?: () => boolean;
}

/** Text inside a JSON string has its quotes escaped, and so cannot match. */
const RPC_ABORT = /[{,]\s*"type"\s*:\s*"abort"/;

const stacks = new WeakMap<Session, StopListener[]>();

/** Hears the terminal input that is on its way to the editor, and none that is meant for a dialog. */
export function onEditorInput(session: Session, key: KeyListener): () => void {
  return push(session, { key });
}

/**
 * Hears the user's wish to stop. The newest listener hears Escape first, so that it reaches the thing in front of the
 * user, and returns true to keep it. A running `!` command comes before them all. An RPC client's `abort` reaches
 * every listener, and Pi too.
 */
export function onStop(session: Session, stop: () => boolean): () => void {
  return push(session, { stop });
}

/** Escape, or the key that the user has bound in its place. */
export function isStopKey(data: string): boolean {
  return getKeybindings().matches(data, "app.interrupt");
}

/** Pi raises no event for an abort that finds no run to stop, so the command is overheard on its way in. */
export function onRpcAbort({ ctx }: Session, listener: () => void): () => void {
  // An application that embeds Pi may not read standard input, and we must not be what keeps it open.
  if (ctx.mode !== "rpc" || process.stdin.listenerCount("data") === 0) return () => {};
  const overhear = (chunk: Buffer | string): void => {
    if (RPC_ABORT.test(String(chunk))) listener();
  };
  process.stdin.on("data", overhear);
  return () => void process.stdin.off("data", overhear);
}

function push(session: Session, listener: StopListener): () => void {
  const stack = stacks.get(session) ?? listen(session);
  stack.unshift(listener);
  return () => {
    if (stack.includes(listener)) stack.splice(stack.indexOf(listener), 1);
  };
}

function listen(session: Session): StopListener[] {
  const { ctx, scope, shell } = session;
  const stack: StopListener[] = [];
  stacks.set(session, stack);
  if (ctx.mode !== "tui") {
    scope.onEnd(onRpcAbort(session, () => stack.slice().forEach(({ stop }) => stop && scope.task(stop))));
    return stack;
  }
  const focused = focusOf(session);
  const isTaken = (data: string): boolean => {
    if (stack.length === 0 || isKeyRelease(data) || !isEditor(focused()) || showsSuggestions(focused())) return false;
    const stopping = isStopKey(data);
    if (stopping && ctx.isIdle() && shell.isRunning()) {
      shell.forget();
      return false;
    }
    return stack.slice().some(({ key, stop }) => key?.(data) || (stopping && stop?.()));
  };
  scope.onEnd(ctx.ui.onTerminalInput(scope.guard((data) => (isTaken(data) ? { consume: true } : undefined))));
  return stack;
}
