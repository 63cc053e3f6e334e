import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startSession } from "../../support/pi-session.ts";
import { until } from "../../support/until.ts";
import { announced, complete, occurrences, status, work } from "./support.ts";

const wait = call("goal_pause", { reason: "CI", waitSeconds: 1200 });

/** Opens a session that ends in state entries as pi-goal writes them. */
async function openPiGoalSession(...changes: object[]) {
  const { pi, server, restart } = await usePi();
  await pi.send("hello");
  let parentId = pi.branch().at(-1).id;
  for (const [index, change] of changes.entries()) {
    const data = { version: 1, goalId: "goal_a_b", timestamp: 1, thresholdPercent: 95, ...change };
    const entry = { type: "custom", customType: "pi-goal:state", data, id: `old${index}`, parentId };
    appendFileSync(pi.session.sessionFile!, `${JSON.stringify({ ...entry, timestamp: new Date() })}\n`);
    parentId = entry.id;
  }
  return { pi: await restart(), server };
}

const created = { event: "created", status: "active", objective: "port the parser", sessionIndex: 1 };

test("a goal that pi-goal left running opens as interrupted, and resumes with its objective", async () => {
  const { pi, server } = await openPiGoalSession(created, {
    event: "continued",
    status: "active",
    contextPercent: null,
  });
  await pi.idle();
  expect(await status(pi)).toMatch(/^Goal interrupted.*\nObjective: port the parser/);
  expect(server.requests).toHaveLength(1);
  server.script = inTurn(complete, "Done.");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("port the parser");
});

test("a session that pi-goal handed off starts no second handoff", async () => {
  const handedOff = { event: "handoff_requested", status: "handoff_started", handoffPrompt: "Go on." };
  const { pi, server } = await openPiGoalSession(created, handedOff);
  await pi.send("/goal resume");
  expect(pi.notices).toEqual([expect.stringContaining("continues in a later session")]);
  expect(server.requests).toHaveLength(1);
});

test("after a restart a running goal is interrupted, keeps its totals, and is not sent its objective again", async () => {
  const { pi, server, restart } = await usePi({
    script: inTurn(work(), work(), { until: forever }, "Hi.", complete, "Done."),
  });
  await pi.submit("/goal port the parser");
  await until(() => server.requests.length === 3);
  const second = await restart();
  await second.send("hello");
  expect(await status(second)).toMatch(/^Goal interrupted: .* 2 of 1000 turns/s);
  expect(server.requests).toHaveLength(4);
  await second.submit("/goal resume");
  expect(await announced(second, "Goal complete")).toContain("4 of 1000 turns");
  expect(occurrences(server.requests.at(-1)!, "port the parser")).toBe(1);
});

test("a reload interrupts a waiting goal", async () => {
  const { pi } = await usePi({ script: () => wait });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting");
  await pi.session.reload();
  expect(await status(pi)).toContain("Goal interrupted: Pi closed or reloaded the session");
});

test("/new leaves the goal behind", async () => {
  const { pi, server } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/goal deploy");
  await until(() => server.requests.length === 1);
  await pi.runtime.newSession();
  await pi.idle();
  expect(await status(pi)).toContain("There is no goal");
  expect(server.requests).toHaveLength(1);
});

test("the goal follows the branch, and a move in the tree never sets it going", async () => {
  const { pi, server } = await usePi({ script: inTurn("Hi.", work(), "One done.", complete, "Done.") });
  await pi.send("hello");
  const beforeGoal = pi.branch().at(-1).id;
  await pi.submit("/goal deploy");
  await announced(pi, "Goal complete");
  const end = pi.branch().at(-1).id;
  const midway = pi.branch().find(({ message }) => message?.content[0]?.text === "One done.").id;

  await pi.session.navigateTree(midway);
  await announced(pi, "Goal interrupted: you moved in the session tree");
  expect(await status(pi)).toContain("2 of 1000 turns");
  await pi.session.navigateTree(beforeGoal);
  expect(await status(pi)).toContain("There is no goal");
  await pi.session.navigateTree(end);
  expect(await status(pi)).toContain("Goal complete");
  expect(server.requests).toHaveLength(5);
});

test("a session from before the suite was installed gets the goal's tools", async () => {
  const { pi, server, workspace } = await usePi({ bare: true });
  await pi.send("hello");
  await pi.stop();
  const second = await startSession(workspace, { resume: pi.session.sessionFile });
  server.script = inTurn(complete, "Done.");
  await second.submit("/goal deploy");
  await announced(second, "Goal complete");
});

test("without its tools a goal does not start", async () => {
  const { pi, server } = await usePi();
  pi.session.setActiveToolsByName(["read"]);
  await pi.send("/goal deploy");
  expect(pi.notices).toEqual([expect.stringContaining("tools are off")]);
  expect(server.requests).toEqual([]);
});

test("the tools stay within reach when all others go through codemode", async () => {
  const settings = { defaultTools: ["+codemode"], codemode: { mode: "only" } };
  const { pi, server } = await usePi({ settings, script: inTurn(complete, "Done.") });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal complete");
  expect(server.requests[0].tools).toContain("update_goal");
});

test("a cost budget on a model without a price comes with a warning", async () => {
  const models = { main: { cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } } };
  const { pi } = await usePi({ models });
  await pi.submit("/goal --max-cost 5 deploy");
  await announced(pi, "main has no price");
});
