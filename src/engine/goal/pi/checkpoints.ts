import { once } from "node:events";
import { checkpointsOrNone, withUndos } from "../checkpoints/undone-steps.ts";
import { type Goal, isLive, isUnfinished } from "../goal.ts";
import type { GoalStatus } from "../report/status.ts";
import type { GoalHost } from "../runtime/ports.ts";
import type { Connection } from "./connection.ts";

/** Has a checkpoint taken whenever the goal sets to work on the files, or leaves them to the user. */
export function followCheckpoints(connection: Connection): void {
  const { suite, runtime } = connection;
  const { checkpoints } = runtime.host;
  let working: Goal | undefined;
  let wasUnfinished = isUnfinished(runtime.goal);
  runtime.onEvent(({ type }) => {
    const { goal, run } = runtime.state;
    // A tool may still be writing after the goal has stopped.
    const works = isLive(goal) || (run?.role === "serving" && type !== "closing");
    const same = goal?.id === working?.id;
    if (working && !(same && works) && goal?.phase.kind !== "moved")
      void checkpoints.stops(same && goal ? goal : working);
    if (goal && works && !same && type !== "arrived")
      void (type === "start" || type === "create" ? checkpoints.starts(goal) : checkpoints.resumes(goal));
    if (goal && !works && !working && wasUnfinished) {
      if (type === "run-began" && !runtime.ownership.otherOwner(goal.id)) void checkpoints.prompted(goal);
      if (type === "claim-checked" && !isUnfinished(goal)) void checkpoints.stops(goal);
    }
    working = works ? goal : undefined;
    wasUnfinished = isUnfinished(goal);
    // The user's prompt may answer a blocked goal, which then goes on.
    if (type === "run-began") learnOfUndos(connection);
  });
  const waitForCheckpoint = async (_event: unknown, { signal }: { signal?: AbortSignal }): Promise<void> => {
    const done = new AbortController();
    const escape = signal && !signal.aborted ? [once(signal, "abort", { signal: done.signal })] : [];
    await Promise.race([checkpoints.settled, ...escape]).finally(() => done.abort());
  };
  suite.pi.on("turn_start", waitForCheckpoint);
  suite.pi.on("tool_call", waitForCheckpoint);
}

/** Brings the plan of the session's stopped goal into line with the undos and redos, unless another Pi has the goal. */
export function learnOfUndos({ runtime, suite }: Connection): void {
  const { goal, host, ownership } = runtime;
  if (!goal || isLive(goal) || goal.phase.kind === "moved") return;
  const { plan, undone } = withUndos(goal, checkpointsOrNone(host.store.folder(goal.id)));
  if (undone === goal.undone || ownership.otherOwner(goal.id) || suite.session.locks.isBehindFile()) return;
  runtime.dispatch({ type: "undone", steps: plan, undone });
}

/** The flag for discarded work of the user's, if the goal has paused before a claim could raise it. Never rejects. */
export async function unclaimedWarnings(
  host: GoalHost,
  { goal, warnings }: GoalStatus,
  cwd = host.cwd,
): Promise<string[]> {
  if (goal.phase.kind !== "paused") return [];
  const flags = await host.checkpoints
    .ownWork(goal, { cwd })
    .then(({ lost }) => lost())
    .catch(() => []);
  return flags.filter((flag) => !warnings.includes(flag));
}
