// What the goal's store is for: budgets across branches, other Pis, and /goals.
import { globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { runPi, startRpc } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { announced, complete, status, work } from "./support.ts";

const pause = call("goal_pause", { reason: "which key?" });
const handoff = call("goal_handoff", { prompt: "Go on. ".repeat(500) });
/** Costs $0.30. */
const dear = (reply) => ({ ...reply, usage: { input: 100_000, output: 0 } });
const told = async (pi, line: string) => (await pi.submit(line), pi.notices.pop()!);
const listed = async (pi) => JSON.parse(await told(pi, "/goals --json"));
const records = ({ agentDir }) => globSync(join(agentDir, "sidekicks/goals/*/goal.json")).sort();

test.each(["goes back in the tree", "forks"])("a budget stays spent when the user %s", async (move) => {
  const { pi, server } = await usePi({ script: () => dear(work()) });
  await pi.submit("/goal --max-cost 1 port it");
  await announced(pi, "Goal paused");
  const { id } = pi.branch().find(({ message }) => message?.role === "toolResult");
  await (move === "forks" ? pi.runtime.fork(id, { position: "at" }) : pi.session.navigateTree(id));
  expect(await told(pi, "/goal resume")).toContain("the budget of $1.00 is spent");
  expect(await status(pi)).toContain("$1.20 of $1.00");
  expect(server.requests).toHaveLength(4);
});

test("goal.maxDailyCost caps all goals together, removed ones too, until the day has passed", async () => {
  const script = inTurn(dear(complete), "Done.", () => dear(work()));
  const { pi, server, restart } = await usePi({ script, settings: { goal: { maxDailyCost: 0.8 } } });
  await pi.submit("/goal first");
  await announced(pi, "Goal complete");
  await pi.submit("/goals remove last");
  await pi.runtime.newSession();
  await pi.submit("/goal second");
  expect(await announced(pi, "Goal paused")).toContain("goal.maxDailyCost");
  expect((await listed(pi)).map(({ exitCode }) => exitCode)).toEqual([2]);
  const next = await restart();
  expect(await told(next, "/goal resume")).toContain("daily budget");
  expect(server.requests).toHaveLength(4);
  await next.advance(24.1 * 3_600_000);
  await next.submit("/goal resume");
  await announced(next, "Goal paused");
  expect(server.requests).toHaveLength(7);
});

test("a second Pi sees a goal run and end, and warns of a second goal in its folder", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server, workspace } = await usePi({
    script: (request) => (request.raw.includes("other job") ? { until: forever } : first(request)),
  });
  const first = inTurn(work(), { ...complete, until: gate.promise }, "Done.");
  await pi.submit("/goal port it");
  await until(() => server.requests.length === 2);
  const second = await startRpc(workspace, ["--session", pi.session.sessionFile!]);
  const ask = async (line) => (await second.prompt(line), second.notices().at(-1));
  expect(await ask("/goal")).toMatch(/^Goal running in another Pi/);
  expect(JSON.parse((await ask("/goals --json"))!)).toMatchObject([{ state: "running", totals: { turns: 1 } }]);
  expect(await ask("/goals remove last")).toContain("Stop it first");

  const third = await startRpc(workspace);
  await third.prompt("/goal other job");
  expect(third.notices().join()).toMatch(/running in another Pi.*same folder/);
  await third.kill();
  gate.resolve();
  await announced(pi, "Goal complete");
  expect(await ask("/goal")).toMatch(/^Goal complete/);
  expect((await listed(pi)).map(({ state }) => state)).toEqual(["interrupted", "complete"]);
});

test("a new Pi says once what the goals did, and leads to the unfinished one", async () => {
  const script = inTurn(dear(complete), "First is done.", dear(pause), complete, "Done.");
  const { pi: night, workspace, server, restart } = await usePi({ script });
  await night.submit("/goal first");
  await announced(night, "Goal complete");
  await night.submit("/goal second");
  await announced(night, "Goal paused");
  const fresh = (name) => join(dirname(night.session.sessionFile!), `${name}.jsonl`);
  const [one, two] = [fresh("one"), fresh("two")];
  expect((await restart(one)).notices).toEqual([
    expect.stringMatching(/^Goals: 1 complete, 1 needs you, \$0\.6\d. \/goals$/),
  ]);
  const pi = await restart(two);
  expect(pi.notices).toEqual([]);

  const [{ id }, first] = await listed(pi);
  expect(await told(pi, "/goal log")).toContain(`/goals log ${id}`);
  expect(await told(pi, "/goal resume")).toContain(`/goals resume ${id}`);
  expect(await told(pi, "/goals")).toMatch(
    new RegExp(`^Needs you\\n  ${id} · second · paused.*\\nDone\\n  ${first.id} · first`),
  );
  expect(server.requests).toHaveLength(3);
  await pi.submit(`/goals resume ${id} --max-cost 9`);
  expect(await announced(pi, "Goal complete")).toContain("of $9.00");

  await pi.runtime.newSession();
  for (const file of workspace.sessionFiles()) rmSync(file);
  expect(await told(pi, `/goals log ${first.id}`)).toMatch(/^# Goal complete.*closing message.*> First is done\./s);
  expect(await told(pi, `/goals open ${first.id}`)).toContain("is gone");
});

test("pi -p resumes a goal of another folder there, and exits with its code", async () => {
  const workspace = await useWorkspace({ script: inTurn(pause, work(), call("goal_pause", { reason: "again" })) });
  await runPi(workspace, ["-p", "/goal port it"]);
  const id = dirname(records(workspace)[0]).slice(-6).replace(/.*_/, "");
  const { code, stdout } = await runPi({ ...workspace, cwd: workspace.home }, ["-p", `/goals resume ${id}`]);
  expect([code, stdout]).toEqual([4, expect.stringContaining("blocked: again")]);
  expect(globSync("**/work.txt", { cwd: workspace.home })).toEqual(["project/work.txt"]);
});

test("/goal with a verb of /goals and an id is refused with the right line, unless -- comes first", async () => {
  const { pi, server } = await usePi({ script: inTurn(complete, "Done.") });
  await pi.submit("/goal -- remove last");
  await announced(pi, "Goal complete");
  const [{ id, objective }] = await listed(pi);
  expect(objective).toBe("remove last");
  expect(await told(pi, "/goal remove last")).toContain("/goals remove last");
  expect(await told(pi, `/goal log ${id}`)).toContain(`/goals log ${id}`);
  expect(await told(pi, "/goals log nosuch")).toContain('No goal has the id "nosuch"');
  expect(server.requests).toHaveLength(2);
});

test("a late session is no larger than an early one, and the report still has them all", async () => {
  const script = inTurn(...Array.from({ length: 12 }, () => [work(), handoff]).flat(), complete, "Done.");
  const { pi, workspace } = await usePi({ script });
  await pi.submit("/goal port it");
  await announced(pi, "Goal complete");
  const sizes = workspace.sessionFiles().map((file) => statSync(file).size);
  expect(sizes[11]).toBeLessThan(1.05 * sizes[1]);
  for (const line of ["/goal log", "/goals log last"])
    expect((await told(pi, line)).match(/\*\*Session \d+:/g)).toHaveLength(13);
});

test("a damaged record gets one line, stops no other goal, and is made anew from its session", async () => {
  const { pi, workspace, restart } = await usePi({ script: inTurn(pause, complete, "Done.") });
  await pi.submit("/goal first");
  await announced(pi, "Goal paused");
  const [file, [record]] = [pi.session.sessionFile, records(workspace)];
  expect(statSync(record).mode & 0o777).toBe(0o600);
  await pi.runtime.newSession();
  writeFileSync(record, readFileSync(record).subarray(0, 40));
  await pi.submit("/goal second");
  await announced(pi, "Goal complete");
  expect(await told(pi, "/goals")).toMatch(/^Done\n.*second.*\nCannot be read\n[^\n]*goal\.json\)\.$/);
  const next = await restart(file);
  expect((await listed(next)).map(({ objective }) => objective)).toEqual(["second", "first"]);
});

test("a store that cannot be written gets one line, and the goal goes on", async () => {
  const { pi, workspace } = await usePi({ script: inTurn(work(), handoff, work(), complete, "Done.") });
  writeFileSync(join(workspace.agentDir, "sidekicks"), "");
  await pi.submit("/goal port it");
  await announced(pi, "Goal complete");
  expect(pi.notices.filter((notice) => notice.includes("record cannot be written"))).toHaveLength(1);
});

test.each(["0.1.0", "0.2.0"])("a goal of release %s gets a record when it is opened", async (release) => {
  const { workspace, restart } = await usePi();
  const file = join(workspace.home, "old/session.jsonl");
  mkdirSync(dirname(file));
  const stored = readFileSync(new URL(`../../fixtures/${release}/sessions/paused-goal.jsonl`, import.meta.url), "utf8");
  writeFileSync(file, stored.replaceAll("/home/user/project", workspace.cwd));
  const [goal] = await listed(await restart(file));
  expect(goal).toMatchObject({ state: "paused", sessionFile: file });
  expect(goal.totals.cost).toBeGreaterThan(0);
});
