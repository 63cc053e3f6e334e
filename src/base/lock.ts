// A lock is an empty file, whose name holds its subject, process and machine. It has no expiry, so a sleeping holder
// keeps it and a dead one loses it at once.
import { hash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import { thisMachine } from "./this-machine.ts";

/** Another Pi. One on another machine cannot be checked, and counts as alive until `file` is deleted. */
export interface Holder {
  pid: number;
  host: string;
  file: string;
  /** Such as "another Pi (process 4711)". */
  label: string;
}

export type Lock = { ok: true; release(): void } | { ok: false; holder: Holder };

/** 0.2.0 wrote no machine and boot. It takes them for more of the random part, so each version sees the other's locks. */
const LOCK_FILE = /^\.sidekicks\.(\w+)\.(\d+)\.[^\W_]+(?:_(\w+)_(\w+))?\.(.+)$/;

/** The locks of this process. A dead Pi may have had the same process id, as is usual in a container. */
const ownFiles = new Set<string>();

/** Locks `subject` unless a living process has. Throws if `folder` is missing or cannot be written. */
export function takeLock(folder: string, subject: string): Lock {
  // Writing before looking means that of two Pis that lock at once, at most one wins.
  const file = writeLock(folder, subject);
  const holder = lockHolder(folder, subject, new Set([file]));
  if (holder) removeLock(file);
  return holder ? { ok: false, holder } : { ok: true, release: () => void removeLock(file) };
}

/** Adds a lock, whoever else has one, and returns its file. Throws as `takeLock` does. */
export function writeLock(folder: string, subject: string, pid = process.pid): string {
  const { id, boot } = thisMachine();
  const marks = (id ? [randomUUID(), id, boot] : [randomUUID()]).map(digest).join("_");
  const file = join(folder, [".sidekicks", digest(subject), pid, marks, thisHost()].join("."));
  writeFileSync(file, "");
  if (pid === process.pid) ownFiles.add(file);
  return file;
}

/** Takes over a lock that another process wrote for this one, until it exits. Returns whether there was one. */
export function inheritLock(folder: string, subject: string): boolean {
  const start = [".sidekicks", digest(subject), process.pid, ""].join(".");
  const name = existsSync(folder) && readdirSync(folder).find((each) => each.startsWith(start));
  if (!name) return false;
  ownFiles.add(join(folder, name));
  process.once("exit", () => removeLock(join(folder, name)));
  return true;
}

/** Whether the file is gone. One that is not is left for a Pi that finds its holder dead. */
export function removeLock(file: string): boolean {
  ownFiles.delete(file);
  try {
    rmSync(file);
    return true;
  } catch {
    return false;
  }
}

/** The living holder of `subject`, apart from the files in `except`. Removes the locks of dead processes. */
export function lockHolder(folder: string, subject: string, except?: ReadonlySet<string>): Holder | undefined {
  if (!existsSync(folder)) return undefined;
  const wanted = digest(subject);
  return readdirSync(folder)
    .flatMap((name) => {
      const [, key, pid, machine, boot, host = ""] = LOCK_FILE.exec(name) ?? [];
      const file = join(folder, name);
      if (!key || except?.has(file)) return [];
      const local = host === thisHost() || isFromThisMachine(file, machine, boot);
      if (local && !isAlive(Number(pid), file)) {
        removeLock(file);
        return [];
      }
      const label = `another Pi (process ${pid}${local ? "" : ` on ${host}; if it has ended, delete ${file}`})`;
      return key === wanted ? [{ pid: Number(pid), host, file, label }] : [];
    })
    .at(0);
}

function isFromThisMachine(file: string, machine: string | undefined, boot: string | undefined): boolean {
  const here = thisMachine();
  return machine === digest(here.id) && (boot === digest(here.boot) || isFromBeforeBoot(file));
}

/** The margin allows for a clock that is set. */
function isFromBeforeBoot(file: string): boolean {
  const bootedAt = Date.now() - uptime() * 1000;
  return (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < bootedAt - 60_000;
}

function isAlive(pid: number, file: string): boolean {
  if (pid === process.pid) return ownFiles.has(file);
  // After a restart of the machine, the number may belong to any process.
  if (isFromBeforeBoot(file)) return false;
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

function digest(text: string): string {
  return hash("sha256", text).slice(0, 12);
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}
