import { once } from "node:events";
import { type Goal, isLive, isUnfinished } from "../goal.ts";
import type { Connection } from "./connection.ts";

/** Has a checkpoint taken whenever the goal sets to work on the files, or leaves them to the user. */
export function followCheckpoints({ suite: { pi }, runtime }: Connection): void {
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
  });
  const waitForCheckpoint = async (_event: unknown, { signal }: { signal?: AbortSignal }): Promise<void> => {
    const done = new AbortController();
    const escape = signal && !signal.aborted ? [once(signal, "abort", { signal: done.signal })] : [];
    await Promise.race([checkpoints.settled, ...escape]).finally(() => done.abort());
  };
  pi.on("turn_start", waitForCheckpoint);
  pi.on("tool_call", waitForCheckpoint);
}
