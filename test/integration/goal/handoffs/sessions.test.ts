import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../../support/harness.ts";
import { call, forever, inTurn } from "../../../support/model-server.ts";
import { runPi } from "../../../support/pi-process.ts";
import { startSession } from "../../../support/pi-session.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, occurrences, status, work } from "../support.ts";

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
  await pi.advance(3_600_000);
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
  await second.advance(3_600_000);
  await second.send("hello");
  expect(await status(second)).toMatch(/^Goal interrupted: .* 2 turns/s);
  expect(server.requests).toHaveLength(4);
  await second.submit("/goal resume");
  expect(await announced(second, "Goal complete")).toContain(", 4 turns");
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
  expect(await status(pi)).toContain(", 4 turns");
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

test("a cost budget that meets a model without a price gets one warning, whenever that happens", async () => {
  const models = { oracle: { cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } } };
  const script = inTurn(wait, work(), call("goal_handoff", { prompt: "Go on." }), work(), complete, "Done.");
  const { pi } = await usePi({ models, script });
  await pi.submit("/goal --max-cost 5 deploy");
  await announced(pi, "Goal waiting");
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "oracle")!);
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(pi.notices).toEqual([expect.stringContaining("oracle has no price")]);
});

test("with a full --tools list, the advice names the missing tools, and works when followed", async () => {
  const workspace = await useWorkspace({ script: inTurn(complete, "Done.") });
  const run = (tools: string) => runPi(workspace, ["--tools", tools, "-p", "/goal deploy"]);
  const [, missing] = /add (\S+) to the list/.exec((await run("read,bash,edit,write,codemode")).stderr)!;
  expect((await run(`read,bash,edit,write,codemode,${missing}`)).code).toBe(0);
});

test.each([
  ["waits", wait],
  ["hands off", call("goal_handoff", { prompt: "Go on." })],
])(
  "when a goal that the model created under pi -p %s, the reason that Pi ends is the true one",
  async (_name, reply) => {
    const workspace = await useWorkspace({
      script: inTurn(call("create_goal", { objective: "deploy" }), reply, complete, "Done."),
    });
    const { code, stderr } = await runPi(workspace, ["-p", "make it a goal"]);
    expect([code, stderr]).toEqual([5, expect.stringContaining("only under /goal")]);
    expect((await runPi(workspace, ["-p", "-c", "/goal resume"])).code).toBe(0);
  },
);
