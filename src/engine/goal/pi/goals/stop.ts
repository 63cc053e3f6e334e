// /goals stop.
import { endMarkedProcesses } from "../../../../host/process/goal-mark.ts";
import { say } from "../../../../host/screen/output.ts";
import { Inbox } from "../../background/inbox.ts";
import { awaitsWorker, isBackground, recordStop, runnerOf } from "../../background/worker.ts";
import { type Goal, isLive, isUnfinished } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { recordedStatus } from "../../report/recorded-status.ts";
import { describeState } from "../../report/status.ts";
import type { Connection } from "../connection.ts";

/** Time for the last checkpoint and for goal.onStop. */
const ORDERLY_MS = 40_000;
const POLL_MS = 100;

export async function stopGoal(connection: Connection, found: FoundGoal): Promise<string | void> {
  const refusal = await bringToStop(connection, found);
  const status = recordedStatus(found.folder);
  if (refusal || !status || "problem" in status) return refusal;
  const state = describeState(status);
  say(connection.suite.session.ctx, `Goal ${status.id} is ${found.status.running ? "" : "already "}${state}.`);
}

/** Resolves once the goal stands still and no process of its worker's is left, or with why that is not so. */
export async function bringToStop({ suite }: Connection, { folder, status }: FoundGoal): Promise<string | undefined> {
  const { scope, clock } = suite.session;
  const inbox = new Inbox(folder);
  const asked = runnerOf(folder);
  const runs = (): boolean => runnerOf(folder) !== undefined;
  const markStopped = (stillGoes: (goal: Goal) => boolean): void => {
    const record = folder.read();
    if (record && "goal" in record && stillGoes(record.goal))
      recordStop(folder, { kind: "paused", cause: "user", reason: "you stopped it" }, clock.now());
  };
  // A worker that has yet to take up its goal has nothing to put in order, and its end must not read as a crash.
  if (awaitsWorker(folder)) markStopped(isUnfinished);
  else if (asked) {
    inbox.askToStop(asked.pid);
    for (const deadline = clock.now() + ORDERLY_MS; runs() && clock.now() < deadline;)
      await scope.wait(scope.sleep(POLL_MS));
    inbox.takeStop(asked.pid);
  }
  if (isBackground(folder)) await scope.wait(endMarkedProcesses(status.goal.id));
  // A process shows no environment for a moment before it is gone.
  for (let tries = 0; runs() && tries < 20; tries++) await scope.wait(scope.sleep(POLL_MS));
  const left = runnerOf(folder);
  if (left) return `Goal ${status.id} has not stopped: ${left.label} does not answer.`;
  if (asked) markStopped(isLive);
  return undefined;
}
