// Starts a Pi that outlives this one and its terminal, under Node, under Bun and as the compiled binary.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { GOAL_MARK } from "./goal-mark.ts";

interface DetachedPi {
  flags: string[];
  cwd: string;
  goalId: string;
  /** Takes standard output and standard error. */
  logFile: string;
  prompt: string;
  /** Called with the process id, before that Pi gets the prompt. */
  onSpawn(pid: number): void;
}

/** Git would follow these back to the checkout, from any folder. */
const GIT_PLACES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE)$/;

export async function startDetachedPi(pi: DetachedPi): Promise<void> {
  // In the binary, the script lies in Bun's virtual root.
  const script = process.argv.slice(1, 2).filter((path) => !path.startsWith("/$bunfs/") && existsSync(path));
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GIT_PLACES.test(name)));
  const log = openSync(pi.logFile, "w", 0o600);
  const child = spawn(process.execPath, [...process.execArgv, ...script, ...pi.flags, "--print"], {
    cwd: pi.cwd,
    env: { ...inherited, PWD: pi.cwd, [GOAL_MARK]: pi.goalId },
    detached: true,
    stdio: ["pipe", log, log],
  });
  closeSync(log);
  await once(child, "spawn");
  child.unref();
  if (child.pid) pi.onSpawn(child.pid);
  await new Promise<void>((resolve) => child.stdin?.on("error", () => resolve()).end(pi.prompt, resolve));
}
