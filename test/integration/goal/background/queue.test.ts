import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GoalQueue } from "../../../../src/engine/goal/background/queue.ts";
import { appointWorker, setWorkerState, workerOf } from "../../../../src/engine/goal/background/worker.ts";
import { newGoal, NOTHING } from "../../../../src/engine/goal/goal.ts";
import { recordedStatus } from "../../../../src/engine/goal/report/recorded-status.ts";
import { GoalStore } from "../../../../src/engine/goal/storage/goal-store.ts";
import { useWorkspace } from "../../../support/harness.ts";
import { call, forever, inTurn } from "../../../support/model-server.ts";
import { runPi, startRpc } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { complete } from "../support.ts";
import { read, useRepository, write } from "./support.ts";

test("a killed goal that is queued again keeps the machine awake, takes a message, and stops at once", async () => {
  const { workspace, server, goals } = await useRepository({
    goal: { maxRunning: 1, keepAwake: true },
    script: () => ({ until: forever }),
  });
  writeFiles(workspace.home, { "bin/caffeinate": "#!/bin/sh\necho on >> ~/awake; cat\n" });
  chmodSync(join(workspace.home, "bin/caffeinate"), 0o755);
  const pi = await startRpc(workspace, [], { env: { PATH: `${workspace.home}/bin:${workspace.env.PATH}` } });
  await pi.prompt("/goal --background --no-worktree one");
  await pi.prompt("/goal --background --no-worktree two");
  const [one, two] = goals.ids();
  expect(pi.notices().join("\n")).toContain(`Goal ${one} is running, in this same folder`);
  await until(() => server.requests.length === 1);
  process.kill(goals.pid(one)!, "SIGKILL");
  await until(() => server.requests.length === 2);

  await pi.prompt(`/goals resume ${one} --setup "true"`);
  expect(pi.notices().at(-1)).toContain("only before a goal's first step");
  await pi.prompt(`/goals resume ${one}`);
  await goals.when(one, ({ state }) => state === "queued");
  await expect.poll(() => read(workspace.home, "awake")).toBe("on\non\non\n");
  await pi.prompt(`/goals say ${one} hello`);
  await pi.prompt(`/goals stop ${one}`);
  expect(pi.notices().slice(-2)).toEqual([
    expect.stringContaining("gets your message"),
    expect.stringContaining("paused: you stopped it"),
  ]);
  expect([goals.pid(one), goals.status(two).state, server.requests.length]).toEqual([undefined, "running", 2]);
});

test("the daily cap holds across worktrees, which count as the checkout's project", async () => {
  const queued = Promise.withResolvers<void>();
  const { workspace, server, goals } = await useRepository({
    goal: { maxRunning: 1, maxDailyCost: 0.000_001 },
    script: inTurn({ ...write("a.txt"), until: queued.promise }),
  });
  await goals.run("/goal --background one", "/goal --background two");
  queued.resolve();
  for (const id of goals.ids()) expect((await goals.stopped(id)).goal.phase.cause).toBe("budget");
  expect(server.requests).toHaveLength(1);
  const { stdout, stderr } = await goals.run("/sidekicks cost", "/goal --background three", "/goals resume last");
  expect([stdout.includes("worktrees"), stderr.match(/maxDailyCost/g)?.length, goals.ids().length]).toEqual([
    false,
    2,
    2,
  ]);
  const pi = await startRpc(workspace);
  await until(() => pi.notices().some((notice) => notice.startsWith("Goals: 2 need you")));

  expect((await goals.run("/goals wait last")).code).toBe(2);
});

test("wait all tells of each stop once", async () => {
  const { goals } = await useRepository({
    script: inTurn(call("goal_pause", { reason: "which?" }), complete, "Done."),
  });
  expect((await goals.run("/goal --background --no-worktree one", "/goals wait all")).code).toBe(4);
  expect((await goals.run("/goal --background --no-worktree two", "/goals wait all")).code).toBe(0);
});

test.each(["--background", ""])("a slow handoff is no stop to wait or stop: /goal %s", async (flag) => {
  const slow = `import { existsSync, writeFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    export default (pi) => pi.on("session_shutdown", async ({ reason }) => {
      if (reason !== "new") return;
      writeFileSync(process.env.HOME + "/between", "");
      while (!existsSync(process.env.HOME + "/go")) await sleep(50);
    });`;
  const { workspace, goals } = await useRepository({
    agentFiles: { "extensions/slow.ts": slow },
    script: inTurn(call("goal_handoff", { prompt: "Go on." }), { until: forever }),
  });
  const pi = await startRpc(workspace);
  const run = runPi(workspace, ["-p", `/goal ${flag} port it`]);
  await until(() => existsSync(join(workspace.home, "between")));
  const [id] = goals.ids();
  expect(goals.status(id).running).toBe(true);
  const stopping = pi.prompt(`/goals stop ${id}`);
  writeFiles(workspace.home, { go: "" });
  await Promise.all([stopping, run]);
  expect([goals.status(id).reason, goals.status(id).goal.sessionIndex]).toEqual(["you stopped it", 2]);
});

test.runIf(process.platform === "linux")(
  "neither a zombie nor a worker from before a reboot keeps its slot",
  async () => {
    const { agentDir, cwd } = await useWorkspace();
    // `sleep` never waits for the child that it inherits.
    const parent = spawn("sh", ["-c", "sleep 300 & echo $!; exec sleep 300"]);
    onTestFinished(() => void parent.kill());
    const child = Number(await once(parent.stdout, "data"));
    const queue = new GoalQueue(agentDir);
    const [zombie, rebooted, last] = [child, parent.pid!, parent.pid!].map((pid, index) => {
      const goal = newGoal("port it", { limits: NOTHING, retry: false }, index);
      const folder = new GoalStore(agentDir).folder(goal.id);
      folder.write({ goal, totals: NOTHING, cwd, project: cwd, updatedAt: 0 });
      setWorkerState(folder, { stage: "working" });
      appointWorker(folder, pid);
      queue.join(goal.id, 0);
      return { id: goal.id, folder };
    });
    const before = queue.aheadOf(last.id);
    await until(() => read(`/proc/${parent.pid}/comm`) === "sleep\n");
    process.kill(child, "SIGKILL");
    utimesSync(workerOf(rebooted.folder)!.file, 0, 0);
    await until(() => /^State:\s+Z/m.test(read(`/proc/${child}/status`)));
    expect([before, queue.aheadOf(last.id)]).toEqual([2, 0]);
    for (const { folder } of [zombie, rebooted]) expect(recordedStatus(folder)).toMatchObject({ state: "interrupted" });
  },
);
