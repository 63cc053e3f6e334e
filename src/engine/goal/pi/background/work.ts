// What a worker does, from its start to the goal's stop.
import { mkdirSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { saveFile } from "../../../../base/save-file.ts";
import { errorText } from "../../../../base/text/plain.ts";
import { keepAwake } from "../../../../host/process/keep-awake.ts";
import { keepTools } from "../../../../host/process/launch.ts";
import { refuse, say } from "../../../../host/screen/output.ts";
import { openShell } from "../../../../host/tools/shell-command.ts";
import { Inbox } from "../../background/inbox.ts";
import { GoalQueue } from "../../background/queue.ts";
import { type BackgroundSetup, readSetup, writeSetup } from "../../background/setup.ts";
import { becomeWorker, recordStop, setWorkerState } from "../../background/worker.ts";
import { makeWorktree, stillMissing } from "../../background/worktree.ts";
import { asReason, type Goal, isLive, isUnfinished, questionOf, sessionName } from "../../goal.ts";
import { type Flags, mergeFlags, readGoalFlags } from "../../input/flags.ts";
import { outcomeOf } from "../../report/outcome.ts";
import { recordedStatus } from "../../report/recorded-status.ts";
import type { GoalFolder, GoalRecord } from "../../storage/goal-folder.ts";
import { quote } from "../../user-words.ts";
import { learnOfUndos } from "../checkpoints.ts";
import type { Connection } from "../connection.ts";
import { resume } from "../requests.ts";
import { runOnStop } from "../stops.ts";
import { placeObstacle, spawnWorker } from "./launch.ts";
import { flagsInForce } from "./start.ts";

const QUEUE_POLL_MS = 1000;
const SETUP_SECONDS = 3600;
const SETUP_LOG_LINES = 2000;

/** `typed` holds the flags of a resume. */
export async function work(connection: Connection, goalId: string, typed: string): Promise<void> {
  const { suite, runtime } = connection;
  const { ctx, scope } = suite.session;
  const folder = runtime.host.store.folder(goalId);
  if (!becomeWorker(folder)) return refuse(ctx, "That is for the Pi that --background starts.");
  let letSleep = (): void => {};
  try {
    const [record, setup] = [folder.read(), readSetup(folder)];
    if (!record || "problem" in record || !setup) throw new Error("its record cannot be read");
    if (setup.source) return await moveIntoWorktree(folder, record, setup, typed);
    // Also in the queue, or the machine could fall asleep between two goals.
    if (runtime.host.settings.keepAwake) letSleep = keepAwake();
    await waitForTurn(connection, goalId);
    const { dailyCap } = runtime.facts();
    if (dailyCap) return await giveUp(connection, folder, "budget", dailyCap);
    keepTools(suite, setup.launch);
    const flags = flagsOf(typed);
    if (runtime.goal?.id !== goalId) await begin(connection, record.goal, mergeFlags(flagsOf(setup.line), flags));
    else if (isUnfinished(runtime.goal)) await goOn(connection, runtime.goal, flags);
    else return recordStop(folder, runtime.goal.phase, runtime.host.now());
    await workUntilStopped(connection, folder);
  } catch (error) {
    scope.signal.throwIfAborted();
    await giveUp(connection, folder, "error", errorText(error));
  } finally {
    letSleep();
  }
}

async function waitForTurn({ runtime: { host } }: Connection, goalId: string): Promise<void> {
  const queue = new GoalQueue(getAgentDir());
  const waits = (): boolean => queue.aheadOf(goalId) >= host.settings.maxRunning;
  if (waits()) setWorkerState(host.store.folder(goalId), { stage: "queued" });
  while (waits()) await host.scope.wait(host.scope.sleep(QUEUE_POLL_MS));
}

async function moveIntoWorktree(
  folder: GoalFolder,
  record: GoalRecord,
  { source, ...setup }: BackgroundSetup,
  typed: string,
): Promise<void> {
  const { worktree } = record.goal;
  if (!worktree || !source) throw new Error("its record names no worktree");
  setWorkerState(folder, { stage: "preparing", action: "making its worktree" });
  const missing = await makeWorktree(worktree, source).catch((error: unknown) => {
    throw new Error(`its worktree could not be made: ${errorText(error)}`);
  });
  // Git keeps no empty folder.
  mkdirSync(record.cwd, { recursive: true });
  const made = { ...record, goal: { ...record.goal, worktree: { ...worktree, missing } } };
  folder.write(made);
  writeSetup(folder, setup);
  const obstacle = await placeObstacle(setup, made, folder.shortId);
  if (obstacle) throw new Error(obstacle);
  await spawnWorker(folder, made, setup, typed);
}

async function begin(connection: Connection, recorded: Goal, typed: Flags): Promise<void> {
  const { suite, runtime } = connection;
  const { scope, entries } = suite.session;
  const folder = runtime.host.store.folder(recorded.id);
  const { setup } = flagsInForce(connection, typed);
  if (setup) await runSetup(connection, folder, setup);
  setWorkerState(folder, { stage: "preparing", action: "running its first checks" });
  // The items of the objective become steps at each beginning.
  const plan = recorded.baseline ? recorded.plan.filter((step) => step.task) : recorded.plan;
  const draft = {
    ...recorded,
    plan,
    worktree: recorded.worktree && stillMissing(recorded.worktree),
    baseline: undefined,
  };
  const prepared = await scope.wait(
    runtime.host.proof.prepareStart(draft, draft.taskFile ? { ...typed, plan: true } : typed),
  );
  if ("reason" in prepared) throw new Error(prepared.reason);
  entries.name(sessionName(draft.objective, 1));
  setWorkerState(folder, { stage: "working" });
  runtime.begin("start", { ...draft, options: prepared.options, baseline: prepared.baseline });
}

async function runSetup({ suite }: Connection, folder: GoalFolder, command: string): Promise<void> {
  const { scope } = suite.session;
  setWorkerState(folder, { stage: "preparing", action: "running --setup" });
  const lines: string[] = [];
  const onLine = (line: string): void => {
    if (lines.push(line) > SETUP_LOG_LINES) lines.shift();
  };
  const failure = await scope.wait(openShell(suite)(command, { seconds: SETUP_SECONDS, signal: scope.signal, onLine }));
  const log = folder.file("setup.log");
  saveFile(log, lines.join("\n"));
  if (failure) throw new Error(`--setup ${failure} (${log}). ${lines.findLast((line) => line.trim()) ?? ""}`);
}

async function goOn(connection: Connection, goal: Goal, flags: Flags): Promise<void> {
  const { runtime } = connection;
  const folder = runtime.host.store.folder(goal.id);
  runtime.refresh();
  learnOfUndos(connection);
  const question = questionOf(goal.phase);
  // After a handoff, an answer would mean nothing without its question.
  if (question && new Inbox(folder).unread().length > 0)
    runtime.dispatch({ type: "exchange-read", quotes: [quote("question", question)] });
  const refusal = await resume(connection, runtime.goal ?? goal, flags);
  if (refusal || !isLive(runtime.goal)) throw new Error(refusal?.reason ?? "another Pi has taken the goal");
  setWorkerState(folder, { stage: "working" });
}

/** A message that came while the model was asking its question counts as the answer. */
async function workUntilStopped(connection: Connection, folder: GoalFolder): Promise<void> {
  const last = await connection.succession.ending();
  const goal = last?.runtime.goal;
  if (!last || !goal || !questionOf(goal.phase) || new Inbox(folder).unread().length === 0) return;
  await goOn(last, goal, { limits: {} });
  await workUntilStopped(last, folder);
}

/** Stops a goal that this worker has not taken up. */
async function giveUp(
  { suite, runtime }: Connection,
  folder: GoalFolder,
  cause: "error" | "budget",
  reason: string,
): Promise<void> {
  recordStop(folder, { kind: "paused", cause, reason: asReason(reason) }, runtime.host.now());
  say(suite.session.ctx, reason);
  const status = recordedStatus(folder);
  const { onStop } = runtime.host.settings;
  if (onStop && status && "goal" in status)
    await runOnStop(openShell(suite), onStop, outcomeOf(status, { unknown: "the goal did not start" }));
}

function flagsOf(line: string): Flags {
  const read = readGoalFlags(line.replace(/^(?:\s*\/goal\s)+/i, ""));
  if (read.kind === "invalid") throw new Error(read.problem);
  return read.flags;
}
