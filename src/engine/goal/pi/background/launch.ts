// Starts a background goal's worker, for the first time or again.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir, SessionManager } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../../../base/text/plain.ts";
import { startDetachedPi } from "../../../../host/process/detached-pi.ts";
import { endMarkedProcesses, isInGoalShell } from "../../../../host/process/goal-mark.ts";
import { launchDifferences, launchObstacle } from "../../../../host/process/launch.ts";
import { say } from "../../../../host/screen/output.ts";
import { GoalQueue } from "../../background/queue.ts";
import { type BackgroundSetup, readSetup } from "../../background/setup.ts";
import { appointWorker, recordStop, reserveWorker, setWorkerState, workerLog } from "../../background/worker.ts";
import { isIntact, repositoryRootOf } from "../../background/worktree.ts";
import { raiseCommand, spentBudget } from "../../budget.ts";
import { asReason, NOTHING } from "../../goal.ts";
import type { Flags } from "../../input/flags.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import type { GoalFolder, GoalRecord } from "../../storage/goal-folder.ts";
import { asOpened, readGoal } from "../../storage/restore.ts";
import type { Connection } from "../connection.ts";

/** The word after /goals that a worker is started with. */
export const WORK = "--work";
export const FROM_GOAL_SHELL = "This Pi was started from a goal's shell, and only the user may do that.";

export const SETUP_TOO_LATE = "--setup runs only before a goal's first step.";

type StoppedGoal = Pick<GoalRecord, "goal" | "cwd" | "totals" | "sessionFile">;

/** Apart from the user's sessions, so that `pi -c` never opens the goal's. */
export function sessionsFolder(folder: GoalFolder): string {
  return join(getAgentDir(), "sessions", `goal-${folder.shortId}`);
}

/** Goes on with a stopped goal in the background. Resolves with why it did not, if so. */
export async function restart(
  connection: Connection,
  { folder, status }: FoundGoal,
  flags: Flags,
  typed = "",
): Promise<string | void> {
  const refusal =
    (await restartObstacle(connection, readSetup(folder), status, flags)) ??
    (await startWorker(connection, folder, typed));
  return refusal ?? say(connection.suite.session.ctx, `Goal ${status.id} goes on in the background.`);
}

export async function restartObstacle(
  { suite, runtime }: Connection,
  setup: BackgroundSetup | undefined,
  { goal, cwd, totals, sessionFile }: StoppedGoal,
  flags: Flags,
): Promise<string | undefined> {
  if (isInGoalShell()) return FROM_GOAL_SHELL;
  const id = runtime.host.store.folder(goal.id).shortId;
  if (flags.setup && sessionFile) return SETUP_TOO_LATE;
  const limits = { ...goal.options.limits, ...flags.limits };
  const spent = spentBudget(limits, totals);
  const raise = raiseCommand(limits, totals).replace("/goal resume", `/goals resume ${id}`);
  const why =
    launchObstacle(suite) ??
    (spent && `${spent}. Raise it, as in ${raise}`) ??
    runtime.facts().dailyCap ??
    (setup ? await placeObstacle(setup, { goal, cwd }, id) : "the record of how it was started cannot be read");
  return why && `Goal ${id} cannot go on in the background: ${why}`;
}

/** Why a worker in the goal's folder would not be the one that the user started. */
export async function placeObstacle(
  setup: BackgroundSetup,
  { goal, cwd }: Pick<StoppedGoal, "goal" | "cwd">,
  id: string,
): Promise<string | undefined> {
  const { worktree } = goal;
  const folder = setup.source ? setup.origin : cwd;
  if (worktree && !setup.source && !isIntact(worktree))
    return `its worktree is gone: ${worktree.root}. What it committed is on the branch ${worktree.branch}.`;
  if (!existsSync(folder)) return `its folder is gone: ${folder}`;
  const roots = worktree ? [worktree.root, worktree.checkout] : [await repositoryRootOf(cwd)];
  const differences = await launchDifferences(setup.launch, folder, roots);
  return (
    differences &&
    `its extensions are not those of its start (${differences}). Put that right, or take it over with /goals open ${id}.`
  );
}

/** Puts the goal last in the queue, and starts its worker. `flags` are those of a resume, as typed. */
export async function startWorker(
  { runtime: { host } }: Connection,
  folder: GoalFolder,
  flags = "",
): Promise<string | undefined> {
  const lock = reserveWorker(folder);
  if (!lock.ok) return `Goal ${folder.shortId} is running already.`;
  try {
    const [record, setup] = [folder.read(), readSetup(folder)];
    if (!record || "problem" in record || !setup) return `The record of goal ${folder.shortId} cannot be read.`;
    const { goal, project, totals } = record;
    if (folder.runner() || goal.phase.kind === "complete") return `Goal ${folder.shortId} has gone on meanwhile.`;
    // A tool may have outlived a worker that was killed.
    if (existsSync(workerLog(folder))) await endMarkedProcesses(goal.id);
    folder.write({
      ...record,
      updatedAt: host.now(),
      changes: undefined,
      goal: { ...goal, phase: { kind: "working" }, stoppedAt: undefined },
    });
    host.store.addNews(project, folder, totals.cost);
    new GoalQueue(getAgentDir()).join(goal.id, host.now());
    await spawnWorker(folder, record, setup, flags);
    return undefined;
  } catch (error) {
    recordStop(folder, { kind: "paused", cause: "error", reason: asReason(errorText(error)) }, host.now());
    return `Goal ${folder.shortId} did not start: ${errorText(error)}.`;
  } finally {
    lock.release();
  }
}

/** While the worktree has yet to be made, the worker starts in the checkout, to make it and start the next. */
export function spawnWorker(
  folder: GoalFolder,
  record: GoalRecord,
  setup: BackgroundSetup,
  flags: string,
): Promise<void> {
  const session = setup.source ? undefined : presentSession(record);
  const { model, reasoningLevel } = setup.model;
  // Left to itself, Pi would take another model for one that it has no key for.
  const picked = session?.getBranch().findLast((entry) => entry.type === "model_change");
  const file = session?.getSessionFile();
  setWorkerState(folder, { stage: "starting" });
  return startDetachedPi({
    flags: [
      setup.launch.flags,
      ["--model", picked ? `${picked.provider}/${picked.modelId}` : model],
      ["--thinking", session?.buildSessionContext().thinkingLevel ?? reasoningLevel],
      ["--session-dir", sessionsFolder(folder)],
      file ? ["--session", file] : setup.source ? ["--no-session"] : [],
    ].flat(),
    cwd: setup.source ? setup.origin : record.cwd,
    goalId: record.goal.id,
    logFile: workerLog(folder),
    prompt: `/goals ${WORK} ${record.goal.id} ${flags}`,
    onSpawn: (pid) => appointWorker(folder, pid),
  });
}

/** The session that has the goal, if it has begun. After a crash in a handoff, the record may be a session off. */
function presentSession({ sessionFile, goal, totals }: GoalRecord): SessionManager | undefined {
  const files = [sessionFile, goal.earlier.at(-1)?.file];
  for (const file of files) {
    const session = file && existsSync(file) ? SessionManager.open(file) : undefined;
    const stored = session && readGoal(session.getBranch(), { limits: NOTHING, retry: false })?.goal;
    if (stored?.id !== goal.id) continue;
    const { phase } = asOpened(stored, "");
    if (phase.kind !== "moved") return session;
    if (!files.includes(phase.to)) files.push(phase.to);
  }
  if (totals.turns > 0) throw new Error(`its session is gone, or has moved to another branch: ${sessionFile}`);
  return undefined;
}
