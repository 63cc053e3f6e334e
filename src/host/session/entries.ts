import { accessSync, constants, existsSync, readFileSync, statfsSync, truncateSync } from "node:fs";
import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionAPI, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Note } from "../coordinator.ts";
import { errorText } from "../../base/text/plain.ts";
import { say } from "../screen/output.ts";
import type { SessionBase } from "./base.ts";

export type Written = { ok: true } | { ok: false; error: string };

export interface UsageRecord {
  kind: string;
  provider: string;
  model: string;
  usage: Usage;
}

const RETRY_MS = 5000;
const NO_ROOM = /ENOSPC|EDQUOT|EFBIG/;

/** Writes to the session. None throws, and a disk that fails gets one error line for as long as it does. */
export class Entries {
  readonly #pi: ExtensionAPI;
  readonly #session: SessionBase;
  /** Costs and notes that the disk has yet to take, oldest first. One that fails again returns here. */
  readonly #backlog: (() => Written)[] = [];
  /** Notes that Pi will append when its turn ends, each with the number of entries before it. */
  readonly #deferred = new Map<Note, number>();
  /**
   * Notes that arrived during a run or its start. Pi would queue them, and if the disk then failed it would throw before it
   * settles, and stay busy for good.
   */
  readonly #waiting: Note[] = [];
  #stopAwaitingTurnEnd = (): void => {};
  #running = false;
  readonly #recoveryListeners = new Set<() => void>();
  #outage: { stopRetrying: () => void; failedAgain: boolean } | undefined;

  constructor(pi: ExtensionAPI, session: SessionBase) {
    this.#pi = pi;
    this.#session = session;
    pi.on("before_agent_start", () => {
      this.#running = true;
      this.#retry();
    });
    // Registered this late, it follows the systems' hooks, which can take seconds. Pi puts these before the prompt.
    pi.on("session_start", () => {
      pi.on("before_agent_start", () => (this.failing ? undefined : this.#sendWaiting()));
    });
    pi.on("message_end", ({ message }) => {
      if (message.role === "assistant" && NO_ROOM.test(message.errorMessage ?? "")) this.#dropPartialLine();
    });
    pi.on("agent_start", () => void (this.#running = true));
    pi.on("agent_settled", () => {
      this.#running = false;
      const lost = [...this.#deferred].filter(([note, since]) => !this.#holds(note, since));
      this.#deferred.clear();
      for (const [note] of lost) this.note(note);
      this.#sendWaiting();
    });
    pi.on("session_shutdown", () => {
      this.#running = false;
      this.#retry();
      this.#sendWaiting();
    });
  }

  /** Whether a write has failed, and the disk has not been seen to work since. */
  get failing(): boolean {
    return this.#outage !== undefined;
  }

  /** Whether an append can succeed, as far as can be told without one. Pi cannot start a run otherwise. */
  canWrite(): boolean {
    return this.attempt(() => this.#checkDisk()).ok;
  }

  /** Appends a custom entry. After a failure the caller writes what is then true, in `onRecovery`. */
  append(customType: string, data: unknown): Written {
    return this.attempt(() => this.#pi.appendEntry(customType, data));
  }

  name(name: string): Written {
    return this.attempt(() => this.#pi.setSessionName(name));
  }

  /** Adds a side call's cost to Pi's totals, now or once the disk works. */
  usage(record: UsageRecord): Written {
    const result = this.attempt(() => {
      if (typeof this.#pi.appendUsage === "function") return this.#pi.appendUsage(record);
      // Before Pi 1.8, only the session manager has the method.
      const manager = this.#session.ctx.sessionManager as SessionManager;
      manager.appendUsage(record.kind, record.provider, record.model, record.usage);
    });
    if (!result.ok) this.#backlog.push(() => this.usage(record));
    return result;
  }

  /** Adds a message without starting a turn, now or once the disk works. Systems use `coordinator.deliver`. */
  note(note: Note): Written {
    if (!this.#running || this.#session.ctx.isIdle()) return this.#send(note);
    // A turn_end hook makes Pi copy the branch, so there is one only while it is needed.
    if (this.#waiting.push(note) === 1) this.#stopAwaitingTurnEnd = this.#pi.on("turn_end", () => this.#sendWaiting());
    return { ok: true };
  }

  /** Guards any other call of Pi's that appends to the session before it returns. */
  attempt(write: () => void): Written {
    try {
      write();
      return { ok: true };
    } catch (error) {
      return this.#failed(errorText(error));
    }
  }

  /** Calls `listener` when the disk may work again. If a write of the listener's fails, it is called again later. */
  onRecovery(listener: () => void): () => void {
    this.#recoveryListeners.add(listener);
    return () => void this.#recoveryListeners.delete(listener);
  }

  #sendWaiting(): void {
    if (this.#waiting.length > 0) this.#stopAwaitingTurnEnd();
    for (const note of this.#waiting.splice(0)) this.#send(note);
  }

  #send(note: Note): Written {
    const result = this.#giveToPi(note);
    if (!result.ok) this.#backlog.push(() => this.note(note));
    return result;
  }

  #giveToPi(note: Note): Written {
    const writable = this.attempt(() => this.#checkDisk());
    if (!writable.ok) return writable;
    const { ctx } = this.#session;
    const since = ctx.sessionManager.getEntries().length;
    // Pi reports a failure of this call as an extension error, and not to the caller.
    this.#pi.sendMessage(note, { triggerTurn: false });
    if (this.#holds(note, since)) return { ok: true };
    if (ctx.isIdle()) return this.#failed("Pi could not append a message", true);
    this.#deferred.set(note, since);
    return { ok: true };
  }

  #failed(error: string, shownByPi = false): Written {
    const { ctx, scope } = this.#session;
    this.#dropPartialLine();
    if (this.#outage) this.#outage.failedAgain = true;
    else {
      this.#outage = { stopRetrying: scope.every(RETRY_MS, () => this.#retry()), failedAgain: false };
      const line = `Could not write to the session file: ${error}. What is unsaved is written when the disk works again.`;
      if (!shownByPi) ignoringErrors(() => say(ctx, line, "error"));
    }
    return { ok: false, error };
  }

  #retry(): void {
    const outage = this.#outage;
    if (!outage || !this.canWrite()) return;
    outage.failedAgain = false;
    for (const write of this.#backlog.splice(0)) write();
    for (const listener of this.#recoveryListeners) this.#session.scope.task(listener);
    if (outage.failedAgain) return;
    outage.stopRetrying();
    this.#outage = undefined;
  }

  /** Throws where an append is sure to fail. Pi makes the file, and its folder, with the first prompt or response. */
  #checkDisk(): void {
    const { sessionManager } = this.#session.ctx;
    const file = sessionManager.getSessionFile();
    const spoken = (): boolean =>
      sessionManager
        .getEntries()
        .some((entry) => entry.type === "message" && ["user", "assistant"].includes(entry.message.role));
    if (!file || !(existsSync(file) || spoken())) return;
    accessSync(file, constants.W_OK);
    const { blocks, bfree } = statfsSync(file);
    if (blocks > 0 && bfree === 0) throw new Error("the disk is full");
  }

  #holds({ customType, content }: Note, since: number): boolean {
    return this.#session.ctx.sessionManager
      .getEntries()
      .slice(since)
      .some((entry) => entry.type === "custom_message" && entry.customType === customType && entry.content === content);
  }

  /** A full disk takes part of a line. Pi would join the next entry to it, and lose the history before that entry. */
  #dropPartialLine(): void {
    ignoringErrors(() => {
      const file = this.#session.ctx.sessionManager.getSessionFile() ?? "";
      const bytes = readFileSync(file);
      const end = bytes.lastIndexOf("\n") + 1;
      if (end < bytes.length) truncateSync(file, end);
    });
  }
}

/** For steps that have no meaning once the file or the session is gone. */
function ignoringErrors(step: () => void): void {
  try {
    step();
  } catch {}
}
