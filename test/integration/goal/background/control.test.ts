import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../../../support/background.ts";
import { call, extendsRequest, forever, inTurn } from "../../../support/model-server.ts";
import { runPi, startRpc } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { complete, occurrences } from "../support.ts";
import { bash, read, useRepository, write } from "./support.ts";

test("queued goals start in order by themselves, when a worker is killed or stopped, and leave no process", async () => {
  const { workspace, server, goals } = await useRepository({ goal: { maxRunning: 1 } });
  const jobOf = ({ raw }) => /job (\w+)/.exec(raw)![1];
  server.script = (request) =>
    jobOf(request) === "three"
      ? request.last.role === "tool"
        ? "Done."
        : complete
      : bash(`sleep 300 & echo $! > ~/${jobOf(request)}; wait`);
  const sleeper = async (job: string) =>
    Number(await until(() => existsSync(join(workspace.home, job)) && read(workspace.home, job)));
  await goals.run(...["one", "two", "three"].map((job) => `/goal --background job ${job}`));
  const [one, two, three] = goals.ids();
  const first = await sleeper("one");
  for (const id of [two, three]) await goals.when(id, ({ state }) => state === "queued");
  expect((await goals.run("/goals")).stdout).toMatch(
    /job three · queued.*job two · queued.*job one · running: bash sleep 300/s,
  );

  process.kill(goals.pid(one)!, "SIGKILL");
  const pids = [first, await sleeper("two"), goals.pid(two)!];
  expect([goals.status(one).state, goals.status(three).state]).toEqual(["interrupted", "queued"]);
  const { code, stderr } = await goals.run(`/goals stop ${two}`, `/goals stop ${one}`, "/goals wait all");
  expect([code, stderr]).toEqual([5, expect.stringContaining(`Goal ${two} is paused: you stopped it.`)]);
  expect(pids.filter(isAlive)).toEqual([]);
  expect(server.requests.map(jobOf)).toEqual(["one", "two", "three", "three"]);
});

test("a failed --setup, a bad key and a Pi that cannot start each say why, and the goal can go on", async () => {
  const failing = `export default () => { if (process.env.PI_SIDEKICKS_GOAL) throw new Error("no licence"); };`;
  const { workspace, server, goals } = await useRepository({
    goal: { onStop: "cat >> ~/stops" },
    agentFiles: { "failing.ts": failing },
    script: inTurn({ status: 401, text: "bad key" }),
  });
  const id = await goals.start(`--setup "echo no such package; exit 3" port it`);
  expect((await goals.stopped(id)).reason).toMatch(/^--setup exited with code 3 .* no such package$/);
  expect([server.requests.length, JSON.parse(read(workspace.home, "stops")).exitCode]).toEqual([0, 1]);
  const again = await goals.run(`/goals resume ${id} --setup "true"`, `/goals wait ${id}`);
  expect([again.code, again.stdout]).toEqual([1, expect.stringContaining("bad key")]);
  const other = await goals.start("port it", ["-e", join(workspace.agentDir, "failing.ts")]);
  expect((await goals.stopped(other)).reason).toMatch(/did not start.*no licence/);
});

test("a message reaches the model once, before it may complete, outlives a handoff, and answers a question", async () => {
  const sent = Promise.withResolvers<void>();
  const { server, goals } = await useRepository({
    script: inTurn(
      { ...complete, until: sent.promise },
      call("goal_pause", { reason: "Which database?" }),
      call("goal_handoff", { prompt: "Go on." }),
      complete,
      "Done.",
    ),
  });
  const id = await goals.start("port it");
  await until(() => server.requests.length === 1);
  await goals.run(`/goals say ${id} /keep the "old" API`);
  sent.resolve();
  expect((await goals.stopped(id)).reason).toBe("blocked: Which database?");
  expect(server.requests[1].last).toMatchObject({ role: "user", text: '/keep the "old" API' });
  expect((await goals.run(`/goals say ${id} Postgres`, `/goals wait ${id}`)).code).toBe(0);
  const [, before, answered, next] = server.requests;
  expect([extendsRequest(before, answered), occurrences(answered, "Postgres"), occurrences(answered, "/keep")]).toEqual(
    [true, 1, 1],
  );
  expect(next.last.text).toMatch(/\/keep the "old" API.*Which database\?.*Postgres/s);
});

test("a running goal goes to the background and is taken over again, with its cache", async () => {
  const hang = { until: forever };
  const { workspace, server, goals } = await useRepository({
    script: inTurn(write("a.txt"), hang, write("b.txt"), hang, complete, "Done."),
  });
  const pi = await startRpc(workspace);
  await pi.prompt("/goal port it");
  await until(() => server.requests.length === 2);
  await pi.prompt("/goal resume --background --max-cost 7");
  await until(
    () => server.requests.length === 4,
    () => pi.notices().join("\n"),
  );
  const [id] = goals.ids();
  const worker = goals.pid(id)!;
  expect([goals.status(id).cwd, goals.status(id).goal.options.limits.cost]).toEqual([workspace.cwd, 7]);
  const printed = await goals.run(`/goals open ${id}`);
  expect([printed.stdout, goals.pid(id)]).toEqual([expect.stringContaining(goals.status(id).sessionFile), worker]);
  await pi.prompt(`/goals open ${id}`);
  await goals.when(id, ({ state }) => state === "complete");
  expect([isAlive(worker), pi.errors()]).toEqual([false, []]);
  expect(server.requests.slice(1, 5).map((request, at) => extendsRequest(server.requests[at], request))).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test("the machine is kept awake while a goal works, and a flagged goal can be accepted", async () => {
  const files = { "a.test.js": "test('a', () => {});\n" };
  const { workspace, git, goals } = await useRepository({
    files,
    goal: { keepAwake: true },
    script: inTurn(bash("rm a.test.js"), complete, complete, "Done."),
  });
  writeFiles(workspace.home, { "bin/caffeinate": "#!/bin/sh\necho on >> ~/awake; cat; echo off >> ~/awake\n" });
  chmodSync(join(workspace.home, "bin/caffeinate"), 0o755);
  const env = { PATH: `${workspace.home}/bin:${workspace.env.PATH}` };
  expect(
    (await runPi(workspace, ["-p", "/goal --background --strict port it", "/goals wait last"], { env })).code,
  ).toBe(6);
  await expect.poll(() => read(workspace.home, "awake")).toBe("on\noff\n");
  expect((await goals.run("/goals accept last", "/goals wait last")).code).toBe(0);
  expect(git("diff", "--name-status", "main", "goal/port-it")).toBe("D\ta.test.js\n");
});
