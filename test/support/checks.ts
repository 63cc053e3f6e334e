// The goal's checks on real files and a real shell, without Pi.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CheckpointKeeper } from "../../src/engine/goal/checkpoints/keeper.ts";
import { inspectChanges } from "../../src/engine/goal/checks/baseline.ts";
import { judgeClaim } from "../../src/engine/goal/checks/judge.ts";
import { Protection } from "../../src/engine/goal/checks/protect/protection.ts";
import { type Goal, newGoal, NOTHING } from "../../src/engine/goal/goal.ts";
import { prepareResume, prepareStart } from "../../src/engine/goal/input/options.ts";
import { GoalStore } from "../../src/engine/goal/storage/goal-store.ts";

export function checksIn(cwd: string, agentDir: string, sessions = join(agentDir, "sessions"), env = process.env) {
  mkdirSync(sessions, { recursive: true });
  const [folders, store, { signal }] = [{ cwd, sessions }, new GoalStore(agentDir), new AbortController()];
  const checkpoints = new CheckpointKeeper({ store, folders, now: Date.now, warn: () => {} });
  const deps: any = {
    folders,
    store,
    checkpoints,
    protection: new Protection(cwd, store),
    withProgress: (_label, work) => work(signal),
    async runCommand(command, onLine) {
      const shell = spawn("bash", ["-c", `exec 2>&1; ${command}`], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
      createInterface({ input: shell.stdout }).on("line", onLine);
      const [code] = await once(shell, "close");
      return code === 0 ? undefined : `exited with code ${code}`;
    },
  };
  return {
    deps,
    /** Starts a goal with these flags, or resumes `earlier`. Rejects with a refusal. */
    async begin(given = {}, earlier?: Goal): Promise<Goal & { warnings: string[] }> {
      const flags = { limits: {}, ...given };
      const goal = earlier ?? newGoal("fix it", { limits: NOTHING, retry: false });
      const prepared = await (earlier ? prepareResume(goal, flags, deps) : prepareStart(goal, flags, flags, deps));
      if ("reason" in prepared) throw new Error(prepared.reason);
      return { ...goal, ...prepared };
    },
    inspect: (goal: Goal) => inspectChanges(checkpoints, goal, { claim: true }),
    /** Judges a claim, and adds it to the goal's. */
    async claim(goal: Goal) {
      const judgement = await judgeClaim(goal, { signal, onStage: () => {} } as any, deps);
      goal.claims = [...goal.claims, { ...judgement.claim, at: 0, sessionIndex: 1 }];
      return { ...judgement, ...judgement.claim, flags: judgement.claim.flags ?? [] };
    },
  };
}
