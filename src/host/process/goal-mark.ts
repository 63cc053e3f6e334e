// Every process that a goal starts inherits a mark in its environment.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Holds a background goal's id, or the process id of the Pi that runs a goal itself. */
export const GOAL_MARK = "PI_SIDEKICKS_GOAL";

/** Pi may be in the middle of refreshing a login, which a second signal would lose. */
const GRACE_MS = 20_000;
const POLL_MS = 100;

export function isInGoalShell(): boolean {
  return ![undefined, "", String(process.pid)].includes(process.env[GOAL_MARK]);
}

/** Marks the commands that this Pi starts from now on, or no longer. */
export function markCommands(marked: boolean): void {
  if (isInGoalShell()) return;
  if (marked) process.env[GOAL_MARK] = String(process.pid);
  else delete process.env[GOAL_MARK];
}

/** Ends a background goal's Pi and all that it has started, also what outlived a Pi that was killed. */
export async function endMarkedProcesses(goalId: string): Promise<void> {
  const asked = new Set<number>();
  for (let waited = 0; waited < GRACE_MS + 10 * POLL_MS; waited += POLL_MS) {
    const pids = markedProcesses(`${GOAL_MARK}=${goalId}`).filter((pid) => pid !== process.pid);
    if (pids.length === 0) return;
    for (const pid of pids) {
      try {
        if (waited >= GRACE_MS) process.kill(pid, "SIGKILL");
        else if (!asked.has(pid)) process.kill(pid, "SIGTERM");
      } catch {
        // It has ended meanwhile.
      }
      asked.add(pid);
    }
    await sleep(POLL_MS);
  }
}

function markedProcesses(mark: string): number[] {
  if (!existsSync("/proc/self/environ")) {
    const lines = execFileSync("/bin/ps", ["-xEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 28 });
    return lines.split("\n").flatMap((line) => (line.split(" ").includes(mark) ? Number.parseInt(line) : []));
  }
  const isMarked = (pid: number): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(mark);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(Boolean).filter(isMarked);
}
