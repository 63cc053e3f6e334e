// Background goals, as the tests, the benchmarks and the soak reach them.
import { statSync } from "node:fs";
import { workerOf } from "../../src/engine/goal/background/worker.ts";
import { recordedStatus } from "../../src/engine/goal/report/recorded-status.ts";
import { GoalStore } from "../../src/engine/goal/storage/goal-store.ts";
import { endMarkedProcesses } from "../../src/host/process/goal-mark.ts";
import { runPi } from "./pi-process.ts";
import { until } from "./until.ts";
import type { Workspace } from "./workspace.ts";

/** No test asks the machine's own power manager for anything. */
export const goalSettings = (goal: object = {}) => ({ goal: { keepAwake: false, ...goal } });

export function isAlive(pid: number) {
  // A zombie has no program any more.
  if (process.platform === "linux") return Boolean(statSync(`/proc/${pid}/exe`, { throwIfNoEntry: false }));
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Every process of the workspace's background goals ends with it. */
export function backgroundGoals(workspace: Workspace) {
  const store = new GoalStore(workspace.agentDir);
  workspace.onClose(() => Promise.all(store.ids().map(endMarkedProcesses)));
  const folder = (id: string) => store.folder(store.ids().find((each) => each.endsWith(`_${id}`))!);
  const status = (id: string): any => recordedStatus(folder(id));
  const when = async (id: string, check: (status: any) => unknown) => {
    const describe = () => `goal ${id}, which is ${status(id).state}: ${status(id).reason}`;
    await until(() => check(status(id)), describe);
    return status(id);
  };
  return {
    folder,
    status,
    when,
    /** Oldest first. */
    ids: () =>
      store
        .ids()
        .map((id) => store.folder(id).shortId)
        .reverse(),
    pid: (id: string) => workerOf(folder(id))?.pid,
    stopped: (id: string) => when(id, ({ running }) => !running),
    /** Runs lines in a `pi -p` of their own. */
    run: (...lines: string[]) => runPi(workspace, ["-p", ...lines]),
    /** Resolves with the goal's id, once the Pi that started it has exited. */
    async start(line: string, flags: string[] = [], cwd = workspace.cwd) {
      const { stdout, stderr } = await runPi({ ...workspace, cwd }, [...flags, "-p", `/goal --background ${line}`]);
      const id = /Goal (\w+) runs in the background/.exec(stdout)?.[1];
      if (!id) throw new Error(`No goal started: ${stdout}${stderr}`);
      return id;
    },
  };
}
