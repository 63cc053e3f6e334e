import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { announced, complete, stateEntries, work } from "./support.ts";

const PARTS = "Ship it:\n1. parse\n2. print\n3. document";
const plan = (...steps: object[]) => call("goal_plan", { steps });
const done = (...ids: number[]) => plan(...ids.map((id) => ({ id, status: "done", note: `did ${id}` })));
const blocked = call("goal_pause", { reason: "a break" });

test("a claim is refused while a step is open, and the refusal quotes that step", async () => {
  const drop = plan({ id: 2, status: "dropped", note: "too hard" });
  const { pi, server } = await usePi({ script: inTurn(done(1, 3), complete, drop, done(2), complete, "Done.") });
  await pi.submit(`/goal --verify "echo run >> runs" ${PARTS}`);
  await announced(pi, "Goal complete");
  expect(server.requests[0].last.text).toContain(
    "<plan>\n1. [todo] parse\n2. [todo] print\n3. [todo] document\n</plan>",
  );
  expect(server.requests[2].last.text).toMatch(/^Not complete.*\n<plan>\n2\. \[todo\] print\n<\/plan>/);
  expect(server.requests[3].last.text).toContain("Only the user can drop");
  const stored = stateEntries(pi.branch()).flatMap(({ sidekicks }) =>
    sidekicks.steps ? [sidekicks.steps.length] : [],
  );
  expect(stored).toEqual([3, 2, 1]);
});

test("the model's own steps count too, and the goal pauses when only blocked ones remain", async () => {
  const stuck = plan({ id: 2, status: "blocked", note: "which key?" });
  const script = inTurn(
    plan({ text: "build" }, { text: "deploy" }),
    stuck,
    done(1),
    complete,
    done(2),
    complete,
    "Done.",
  );
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal ship it");
  await announced(pi, "Goal paused: blocked: step 2: which key?");
  expect(server.requests).toHaveLength(3);
  expect(server.requests[0].last.text).toContain("Only if it has several parts");
  expect(server.requests[1].last.text).toContain("2. [todo] deploy");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
});

test("the plan survives a handoff, a restart and a compaction, and follows the branch", async () => {
  const main = inTurn(done(1), call("goal_handoff", { prompt: "Go on." }), work(), done(2), blocked);
  const script = (request) => (request.tools.length === 0 ? "Summary." : main(request));
  const { pi, server, restart } = await usePi({ script, settings: { compaction: { keepRecentTokens: 1 } } });
  await pi.submit(`/goal ${PARTS}`);
  await announced(pi, "Goal paused");
  expect(server.requests[2].last.text).toContain("1. [done] parse (did 1)\n2. [todo] print");

  const second = await restart();
  const beforeStepTwo = second.branch().find(({ message }) => message?.toolName === "write").id;
  await second.session.compact();
  await second.submit("/goal resume");
  await announced(second, "Goal paused");
  expect(server.requests.at(-1)!.last.text).toContain("2. [done] print (did 2)\n3. [todo] document");

  await second.session.navigateTree(beforeStepTwo);
  server.script = inTurn(complete, blocked);
  await second.submit("/goal resume");
  await announced(second, "Goal paused");
  expect(server.requests.at(-2)!.last.text).toMatch(/plan now.*2\. \[todo\] print.*Continue the goal/s);
  expect(server.requests.at(-1)!.last.text).toContain("<plan>\n2. [todo] print\n3. [todo] document\n</plan>");
});

test.each([
  ["--no-plan", `--no-plan ${PARTS}`, undefined],
  ["goal_plan switched off", PARTS, ["read", "update_goal"]],
])("with %s, no step holds up a claim, and no prompt names a tool that is off", async (_name, args, tools) => {
  const { pi, server } = await usePi({ script: inTurn("Hm.", "Hm.", complete, "Done.") });
  if (tools) pi.session.setActiveToolsByName(tools);
  await pi.submit(`/goal ${args}`);
  await announced(pi, "Goal complete");
  const sent = server.requests[3].messages.map(({ text }) => text).join("\n");
  expect(sent).not.toMatch(tools ? /goal_plan|goal_pause/ : /goal_plan/);
});

test("more than 50 items make no steps, and the user is told", async () => {
  const { pi } = await usePi({ script: inTurn(complete, "Done.") });
  await pi.submit(`/goal ${Array.from({ length: 51 }, (_, index) => `${index + 1}. item`).join("\n")}`);
  await announced(pi, "Goal complete");
  expect(pi.notices).toEqual([expect.stringContaining("lists 51 items")]);
});

test.each([
  ["has failed", 0, "edit failed in the same response"],
  ["comes after it", 1, "edit follows it in the same response"],
])("a claim is refused when an edit beside it %s", async (_name, position, refusal) => {
  const edit = { name: "edit", args: { path: "missing.ts", edits: [{ oldText: "a", newText: "b" }] } };
  const tools = complete.tools!.toSpliced(position, 0, edit);
  const { pi, server } = await usePi({ script: inTurn({ tools }, blocked) });
  await pi.submit("/goal fix it");
  await announced(pi, "Goal paused");
  expect(server.requests[1].raw).toContain(`Not complete: ${refusal}`);
});

test("steps that are written a little differently are read as meant", async () => {
  const listed = call("goal_plan", { steps: ["build", { id: null, text: "deploy", status: "pending" }] });
  const finished = call("goal_plan", { id: "1", status: "Completed", note: "built" });
  const { pi, server } = await usePi({ script: inTurn(listed, finished, blocked) });
  await pi.submit("/goal ship it");
  await announced(pi, "Goal paused");
  expect(server.requests[2].last.text).toContain("Noted. Open steps: 2.");
});

test("a resume opens the blocked steps again, and the goal pauses only if the model blocks one anew", async () => {
  const stuck = plan(...[1, 2, 3].map((id) => ({ id, status: "blocked", note: "no key" })));
  const { pi, server } = await usePi({
    script: inTurn(stuck, done(1), done(2), plan({ id: 3, status: "blocked", note: "no ink" })),
  });
  await pi.submit(`/goal ${PARTS}`);
  await announced(pi, "Goal paused");
  await pi.submit("/goal resume");
  expect(await announced(pi, "Goal paused")).toContain("blocked: step 3: no ink");
  expect(server.requests[1].last.text).toContain("1. [todo] parse (was blocked: no key)");
});

test("a model that reports a block to update_goal is pointed to goal_pause", async () => {
  const claims = ["blocked", "Completed"].map((status) => call("update_goal", { status }));
  const { pi, server } = await usePi({ script: inTurn(...claims, "Done.") });
  await pi.submit("/goal ship it");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("call goal_pause");
});
