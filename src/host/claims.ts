import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { dirname, join } from "node:path";
import type { SessionBase } from "./session/base.ts";

/** Another Pi. One on another host cannot be checked, and counts as alive until `file` is deleted. */
export interface Holder {
  pid: number;
  host: string;
  file: string;
  /** Such as "another Pi (process 4711)". */
  label: string;
}

export type Claim = { ok: true; release(): void } | { ok: false; holder: Holder };

const RETRY_MS = 5000;
const CLAIM_FILE = /^\.sidekicks\.(\w+)\.(\d+)\.\w+\.(.+)$/;

/** The claims of this process. A dead Pi may have had the same process id, as is usual in a container. */
const ownFiles = new Set<string>();

/**
 * Tells Pis that share a session folder of each other. A claim is an empty file beside the session, whose name holds
 * its subject, process and host. It has no expiry, so a sleeping owner keeps it and a dead one loses it at once.
 */
export class Claims {
  readonly #session: SessionBase;
  readonly #files = new Set<string>();
  #announced = false;

  constructor(session: SessionBase) {
    this.#session = session;
    session.scope.onEnd(() => this.#files.forEach((file) => this.#release(file)));
  }

  /** Says that this Pi has the session open. Pi makes a project's session folder only for its first run, as this does. */
  announce(runBegins = false): void {
    if (this.#announced || !(runBegins || existsSync(this.#folder() ?? ""))) return;
    this.#announced = this.#write(this.#session.ctx.sessionManager.getSessionId()) !== undefined;
  }

  /** Another Pi with the suite that has this session open. */
  otherPi(): Holder | undefined {
    return this.holder(this.#session.ctx.sessionManager.getSessionId());
  }

  /** Claims `subject` until it is released or the session ends. A disk that fails blocks nothing, and gets it later. */
  take(subject: string): Claim {
    // Writing before looking means that of two Pis that claim at once, at most one wins.
    let file = this.#write(subject);
    const writeLater = (): (() => void) =>
      this.#session.scope.after(RETRY_MS, () => {
        file = this.#write(subject);
        if (!file) stopRetrying = writeLater();
      });
    let stopRetrying = file || !this.#folder() ? undefined : writeLater();
    const release = (): void => {
      stopRetrying?.();
      if (file) this.#release(file);
    };
    const holder = this.holder(subject);
    if (holder) release();
    return holder ? { ok: false, holder } : { ok: true, release };
  }

  /** Another Pi that holds `subject`. */
  holder(subject: string): Holder | undefined {
    const folder = this.#folder();
    if (!folder || !existsSync(folder)) return undefined;
    const wanted = digest(subject);
    return readdirSync(folder)
      .flatMap((name) => {
        const [, key, pid, host = ""] = CLAIM_FILE.exec(name) ?? [];
        const file = join(folder, name);
        if (!key || this.#files.has(file)) return [];
        const local = host === thisHost();
        if (local && !isAlive(Number(pid), file)) {
          this.#release(file);
          return [];
        }
        const label = `another Pi (process ${pid}${local ? "" : ` on ${host}; if it has ended, delete ${file}`})`;
        return key === wanted ? [{ pid: Number(pid), host, file, label }] : [];
      })
      .at(0);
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
    const file = join(folder, [".sidekicks", digest(subject), process.pid, digest(randomUUID()), thisHost()].join("."));
    try {
      // A folder that is only away must not be replaced: Pi would start a file there that has no header.
      const isNew = this.#session.ctx.sessionManager.getEntries().every(({ type }) => type !== "message");
      if (isNew) mkdirSync(folder, { recursive: true });
      writeFileSync(file, "");
    } catch {
      return undefined;
    }
    this.#files.add(file);
    ownFiles.add(file);
    return file;
  }

  #release(file: string): void {
    ownFiles.delete(file);
    try {
      rmSync(file);
      this.#files.delete(file);
    } catch {
      // It is tried again when the session ends, and otherwise left for a Pi that finds its owner dead.
    }
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}

function isAlive(pid: number, file: string): boolean {
  if (pid === process.pid) return ownFiles.has(file);
  // After a restart of the machine, the number may belong to any process. The margin allows for a clock that is set.
  const bootedAt = Date.now() - uptime() * 1000;
  if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < bootedAt - 60_000) return false;
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** An ended process takes signals until its parent waits for it, which tmux or a container's first process may never do. */
function isZombie(pid: number): boolean {
  return existsSync("/proc/self/status") && /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
}

function isJson(line: string): boolean {
  try {
    return Boolean(JSON.parse(line));
  } catch {
    return false;
  }
}
