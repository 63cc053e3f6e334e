// What the model is told, and when.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { usePi } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { announced, complete, isContinuation, work } from "./support.ts";

const pause = call("goal_pause", { reason: "enough" });
const gate = (pi) => pi.on("tool_call", () => ({ block: true, reason: "Blocked by the policy" }));

test.each([
  ["a call written as text", '{"name": "bash", "arguments": {"command": "ls"}}', /as text/, /tool calls as text/],
  ["a reply cut at the output cap", { text: "So", stop: "length" }, /cut off/, /cut off at the .*output/],
  ["a call that a gate refuses", call("bash", { command: "ls" }), /refused/, /refused: Blocked by the policy/],
])("the model is told of %s, and the pause names it", async (_name, reply, told, named) => {
  const { pi, server } = await usePi({ script: () => reply as any, extensions: [gate] });
  await pi.submit("/goal deploy");
  const notice = await announced(pi, "Goal paused");
  expect(notice).toMatch(named);
  expect(notice).not.toContain("no progress");
  const notes = server.requests.slice(1).flatMap(({ last }) => (last.role === "user" ? last.text : []));
  expect(notes[0]).toMatch(told);
  expect(notes.join()).not.toContain("no progress");
});

test("a continuation names the step in hand, or the check that failed, within 300 bytes", async () => {
  const done = (id) => call("goal_plan", { steps: [{ id, status: "done", note: "ok" }] });
  const { pi, server } = await usePi({ script: inTurn("Hm.", done(1), "Hm.", done(2), complete, "Hm.", pause) });
  await pi.submit(`/goal --verify "exit 3" 1. Mend the parser 2. 写文档 ${"很长".repeat(200)}`);
  await announced(pi, "Goal paused");
  const texts = server.requests.flatMap(({ last }) => (isContinuation(last) ? last.text : []));
  expect(texts).toEqual([
    expect.stringMatching(/step 1.*Mend the parser/),
    expect.stringMatching(/step 2.*写文档/),
    expect.stringContaining("the verify command exited with code 3"),
  ]);
  for (const text of texts) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(300);
});

test("the model knows its budget, is told once at 85% to leave the work in order, and hears of a raise", async () => {
  const { pi, server } = await usePi({ script: work });
  await pi.submit("/goal --max-turns 20 --max-cost 50 deploy");
  await announced(pi, "Goal paused");
  expect(server.requests[0].last.text).toMatch(/\$50\.00, 20 turns left/);
  expect(server.requests.flatMap(({ last }, at) => (/work in order/.test(last.text) ? at : []))).toEqual([17]);
  await pi.submit("/goal resume --max-turns 25");
  await announced(pi, "Goal paused");
  expect(server.requests[20].last.text).toMatch(/ 5 turns left/);
});

test("a claim over a blocked step is not answered with advice to mark it done", async () => {
  const block = call("goal_plan", { steps: [{ id: 1, status: "blocked", note: "no key" }] });
  const { pi, server } = await usePi({ script: inTurn(block, complete, pause) });
  await pi.submit("/goal 1. Deploy 2. Write the docs");
  await announced(pi, "Goal paused");
  const [blocked, toDo] = server.requests[2].last.text.split("still to do");
  expect(blocked).toMatch(/Deploy/);
  expect(blocked).not.toContain('"done"');
  expect(toDo).not.toContain("Deploy");
});

test("the next session gets the changed files, the rejection, the budget and a transcript in short lines", async () => {
  const long = call("bash", { command: "seq 5000 | tr '\\n' ' '; printf 'nee%s' dle" });
  const script = inTurn(work(), long, complete, call("goal_handoff", { prompt: "Go on." }), pause);
  const { pi, server, workspace } = await usePi({ script });
  commitAll(workspace.cwd);
  await pi.submit('/goal --max-turns 10 --verify "echo 2 tests are red | tr r R; exit 1" deploy');
  await announced(pi, "Goal paused");
  const briefing = server.requests[4].last.text;
  for (const part of ["work.txt", "2 tests aRe Red", "6 turns"]) expect(briefing).toContain(part);
  const lines = readFileSync(/\S+\.txt$/m.exec(briefing.replace(/^work\.txt$/gm, ""))![0], "utf8").split("\n");
  expect(lines.filter((line) => line.includes("needle"))).toHaveLength(1);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(200);
});

test("asked for a handoff, the model may claim instead", async () => {
  const full = { ...work(), usage: { input: 180_000, output: 10 } };
  const { pi, server, workspace } = await usePi({ script: inTurn(full, complete, "Done.") });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toMatch(/update_goal instead/);
  expect(workspace.sessionFiles()).toHaveLength(1);
});

test("a stop on --max-tokens says that cached tokens count, and leaves out the default turn cap", async () => {
  const { pi } = await usePi({ script: work });
  await pi.submit("/goal --max-tokens 100 deploy");
  expect(await announced(pi, "Goal paused")).toContain("cached");
  await pi.submit("/goal log");
  expect(pi.notices.pop()).toMatch(/Used: .*, 1 turn, /);
});

test("create_goal's refusal names the goal and the ways on", async () => {
  const { pi, server } = await usePi({ script: inTurn(pause, call("create_goal", { objective: "other" }), "Ok.") });
  await pi.submit("/goal mend the parser");
  await announced(pi, "Goal paused");
  await pi.send("make another goal");
  expect(server.requests.at(-1)!.last.text).toMatch(/mend the parser.*\/goal resume.*\/goal edit.*\/goal clear/s);
});
