import { duration } from "../../base/text/format.ts";
import { isOwnPanel } from "../screen/show.ts";
import type { Session, Suite } from "../suite.ts";
import { focusOf, isEditor } from "../screen/terminal.ts";
import { holdKeys } from "./held-keys.ts";
import { switchedOffTools } from "./switched-off.ts";
import type { NextSession, TransferResult } from "./transfer.ts";

export interface HandoffRequest {
  /** Called once, at the last moment. */
  next(): NextSession;
  /** Hears what the handoff waits for, such as "the open dialog", whenever that changes. */
  onWait(what: string | undefined): void;
  /** Withdraws the request, unless the transfer has begun. */
  signal: AbortSignal;
}

export type HandoffResult =
  | TransferResult
  | { kind: "withdrawn" }
  /** The work has to go on in this session. */
  | { kind: "refused"; reason: string };

/** Just over the longest investigation. A dialog that was left open must not stall a goal for the night. */
const WAIT_LIMIT_MS = 16 * 60_000;
const POLL_MS = 250;

/** Replaces the session with a linked new one, as soon as Pi is free and nothing would be destroyed. */
export function handOff(suite: Pick<Suite, "pi" | "session">, request: HandoffRequest): Promise<HandoffResult> {
  const { session } = suite;
  const { scope, clock, coordinator } = session;
  const { promise, resolve, reject } = Promise.withResolvers<HandoffResult>();
  const withdrawal = AbortSignal.any([request.signal, scope.signal]);
  let waiting: { what: string; since: number } | undefined;
  let cancelNext = (): void => {};

  const withdraw = (): void => {
    cancelNext();
    resolve({ kind: "withdrawn" });
  };
  const offer = (): void => {
    cancelNext = coordinator.offer("handoff", () => attempt().catch(reject));
  };
  const attempt = async (): Promise<void> => {
    // Pi may still be inside its settle event.
    await scope.sleep(0);
    if (withdrawal.aborted) return;
    if (!coordinator.isFree) return offer();
    const what = awaited(session);
    const overdue = what && waiting && clock.now() - waiting.since >= WAIT_LIMIT_MS;
    const reason = overdue ? `it waited ${duration(WAIT_LIMIT_MS)} for ${what}` : refusal(suite);
    const next = what && !reason ? { what, since: waiting?.since ?? clock.now() } : undefined;
    const changed = next?.what !== waiting?.what;
    waiting = next;
    if (waiting) cancelNext = scope.after(POLL_MS, offer);
    if (changed) request.onWait(waiting?.what);
    if (waiting || withdrawal.aborted) return;
    withdrawal.removeEventListener("abort", withdraw);
    resolve(reason ? { kind: "refused", reason } : await transfer(session, request.next()));
  };

  if (withdrawal.aborted) withdraw();
  else {
    withdrawal.addEventListener("abort", withdraw);
    offer();
  }
  return promise;
}

function transfer(session: Session, next: NextSession): Promise<TransferResult> {
  const arrival = { stopped: false, sameModel: false };
  const release = holdKeys(session, () => (arrival.stopped = true));
  return session.handoff.transfer(next, arrival, release).finally(release);
}

function refusal({ pi, session }: Pick<Suite, "pi" | "session">): string | undefined {
  const off = switchedOffTools(pi, session);
  if (off.length > 0) return `another extension has switched off ${off.join(", ")}, and a new session would undo that`;
  // Only a run takes Pi's queue, so waiting would not help.
  return session.ctx.hasPendingMessages() ? "a new session would lose the queued message" : undefined;
}

function awaited(session: Session): string | undefined {
  if (session.shell.isRunning()) return "your ! command";
  if (hasDialog(session)) return "the open dialog";
  return session.handoff.awaited ?? (session.entries.failing ? "the disk" : undefined);
}

/** Pi's own dialogs raise no event, but each takes the keyboard from the editor. */
function hasDialog(session: Session): boolean {
  if (session.ctx.mode !== "tui") return session.neighbours.dialogs > 0;
  const focused = focusOf(session)();
  return !isEditor(focused) && !isOwnPanel(focused);
}
