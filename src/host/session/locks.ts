import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Holder, lockHolder, removeLock, writeLock } from "../../base/lock.ts";
import type { SessionBase } from "./base.ts";

/** A session's locks, which lie beside its file. They tell Pis that share a session folder of each other. */
export class SessionLocks {
  readonly #session: SessionBase;
  readonly #files = new Set<string>();
  #announced = false;
  #kept: { subject: string; file: string } | undefined;

  constructor(session: SessionBase) {
    this.#session = session;
    session.scope.onEnd(() => this.#files.forEach((file) => this.#release(file)));
  }

  /** Says that this Pi has the session open. Pi makes a project's session folder only for its first run, as this does. */
  announce(runBegins = false): void {
    if (this.#announced || !(runBegins || existsSync(this.#folder() ?? ""))) return;
    this.#announced = this.#write(this.#session.ctx.sessionManager.getSessionId()) !== undefined;
  }

  /** Holds `subject`, in the place of the one given before. */
  keep(subject: string | undefined): void {
    if (subject === this.#kept?.subject) return;
    if (this.#kept) this.#release(this.#kept.file);
    const file = subject && this.#write(subject);
    this.#kept = subject && file ? { subject, file } : undefined;
  }

  /** Another Pi with the suite that has this session open. */
  otherPi(): Holder | undefined {
    return this.holder(this.#session.ctx.sessionManager.getSessionId());
  }

  /** Another Pi that holds `subject`. */
  holder(subject: string): Holder | undefined {
    const folder = this.#folder();
    return folder ? lockHolder(folder, subject, this.#files) : undefined;
  }

  /** Whether the file has gone on without this Pi, whose next entry would then cut that history off. */
  isBehindFile(): boolean {
    const { sessionManager } = this.#session.ctx;
    const file = sessionManager.getSessionFile();
    if (!file || !existsSync(file)) return false;
    const lines = readFileSync(file, "utf8").split("\n").slice(1, -1);
    return lines.some((line) => {
      const id = /"id":"([^"]+)","parentId":/.exec(line)?.[1];
      return id !== undefined && !sessionManager.getEntry(id) && isJson(line);
    });
  }

  #folder(): string | undefined {
    const file = this.#session.ctx.sessionManager.getSessionFile();
    return file && dirname(file);
  }

  #write(subject: string): string | undefined {
    const folder = this.#folder();
    if (!folder) return undefined;
    try {
      // A folder that is only away must not be replaced: Pi would start a file there that has no header.
      const isNew = this.#session.ctx.sessionManager.getEntries().every(({ type }) => type !== "message");
      if (isNew) mkdirSync(folder, { recursive: true });
      const file = writeLock(folder, subject);
      this.#files.add(file);
      return file;
    } catch {
      return undefined;
    }
  }

  /** A file that stays is tried again when the session ends. */
  #release(file: string): void {
    if (removeLock(file)) this.#files.delete(file);
  }
}

function isJson(line: string): boolean {
  try {
    return Boolean(JSON.parse(line));
  } catch {
    return false;
  }
}
