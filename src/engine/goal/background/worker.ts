// A worker is the detached Pi of a background goal. This is how other Pis see it.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { readLines } from "../../../base/json-lines.ts";
import { type Holder, inheritLock, type Lock, lockHolder, takeLock, writeLock } from "../../../base/lock.ts";
import { saveFile } from "../../../base/save-file.ts";
import { asReason, type Phase } from "../goal.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import { SETUP_FILE } from "./setup.ts";

const WorkerState = Type.Object({
  stage: Type.Enum(["starting", "queued", "preparing", "working"]),
  /** What it began last. */
  action: Type.Optional(Type.String()),
});
export type WorkerState = Static<typeof WorkerState>;

const SUBJECT = "worker";

/** A folder of its own, because a look at the goal's other locks would clear one that has yet to be inherited. */
const workerFolder = (folder: GoalFolder): string => join(folder.path, "worker");

export const workerLog = (folder: GoalFolder): string => join(workerFolder(folder), "output.log");

export function isBackground(folder: GoalFolder): boolean {
  return existsSync(join(folder.path, SETUP_FILE));
}

export function workerOf(folder: GoalFolder): Holder | undefined {
  const look = (): Holder | undefined => lockHolder(workerFolder(folder), SUBJECT);
  // One worker may appoint the next, and exit, in the middle of a look.
  return look() ?? look();
}

/** The Pi that runs the goal, or is about to. */
export function runnerOf(folder: GoalFolder): Holder | undefined {
  return workerOf(folder) ?? folder.runner();
}

/** Whether a worker has yet to take up its goal. Until then, the record's phase says nothing. */
export function awaitsWorker(folder: GoalFolder): boolean {
  return workerOf(folder) !== undefined && workerState(folder)?.stage !== "working" && !folder.runner();
}

/** Keeps other Pis from starting a worker. */
export function reserveWorker(folder: GoalFolder): Lock {
  mkdirSync(workerFolder(folder), { recursive: true, mode: 0o700 });
  return takeLock(workerFolder(folder), SUBJECT);
}

export function appointWorker(folder: GoalFolder, pid: number): void {
  writeLock(workerFolder(folder), SUBJECT, pid);
}

/** Whether this Pi was appointed. It is the worker from then on, until it exits. */
export function becomeWorker(folder: GoalFolder): boolean {
  return inheritLock(workerFolder(folder), SUBJECT);
}

export function workerState(folder: GoalFolder): WorkerState | undefined {
  return readLines(join(workerFolder(folder), "state.json"), (line) => Check(WorkerState, line))[0];
}

export function setWorkerState(folder: GoalFolder, state: WorkerState): void {
  try {
    saveFile(join(workerFolder(folder), "state.json"), JSON.stringify(state));
  } catch {
    // It is only for show, and a full disk gets its line elsewhere.
  }
}

/** Why a worker ended before it could take up its goal, in Pi's own last words. */
export function failedStart(folder: GoalFolder): Phase | undefined {
  if (workerState(folder)?.stage !== "starting" || !existsSync(workerLog(folder))) return undefined;
  const lines = readFileSync(workerLog(folder), "utf8").trim().split("\n");
  const error = lines.find((line) => /error/i.test(line)) ?? lines.at(-1);
  return error ? { kind: "paused", cause: "error", reason: asReason(`its Pi did not start. ${error}`) } : undefined;
}

/** Records why a goal stands still that no session of it can tell of. */
export function recordStop(folder: GoalFolder, phase: Phase, now: number): void {
  const record = folder.read();
  if (record && "goal" in record)
    folder.write({ ...record, updatedAt: now, activity: undefined, goal: { ...record.goal, phase, stoppedAt: now } });
}
