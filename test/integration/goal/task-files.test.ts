import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { byModel, call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { runPi } from "../../support/pi-process.ts";
import { announced, complete } from "./support.ts";

const TODO = "# Parser\r\n\r\n- [x] T001 plan\r\n- [ ] T002 parse\r\n  - keep comments\r\n- [ ] T003 print\r\n";
const plan = (...steps: object[]) => call("goal_plan", { steps });
const done = (...ids: number[]) => plan(...ids.map((id) => ({ id, status: "done", note: `did ${id}` })));
const write = (path, content) => call("write", { path, content });
const pause = call("goal_pause", { reason: "a break" });
const boxes = (count) =>
  Array.from({ length: count }, (_, at) => `- [ ] task ${at + 1}\n  - detail ${at + 1}.\n`).join("");
const read = ({ cwd }, path = "TODO.md") => readFileSync(join(cwd, path), "utf8");
const MET = '{"met": true, "missing": [], "summary": "Fine."}';
const ORACLE = { "pi-escalate.json": '{"model": "scripted/oracle"}' };

test("an objective that is only a task file's path makes its open tasks the steps, and ticks each when it is done", async () => {
  const seen: string[] = [];
  const replies = inTurn(complete, done(1), done(2), complete, "Done.");
  const script = (request) => (seen.push(read(workspace)), replies(request));
  const { pi, server, workspace } = await usePi({ files: { "TODO.md": TODO }, script });
  await pi.submit("/goal @TODO.md");
  await announced(pi, "Goal complete");
  expect(pi.notices).toContain("2 steps from TODO.md, 1 done already.");
  expect(server.requests[0].last.text).toContain(
    "<plan>\n1. [todo] T002 parse\n   Under: Parser\n   - keep comments\n2. [todo] T003 print\n</plan>",
  );
  expect(server.requests[1].last.text).toMatch(/^Not complete/);
  expect(seen[2]).toBe(TODO.replace("[ ] T002", "[x] T002"));
  expect(read(workspace)).toBe(TODO.replaceAll("[ ]", "[x]"));
});

test("the briefing for 500 tasks is under twice that for 20, and the rest come as the model advances", async () => {
  const files = { "few.md": boxes(20), "many.md": boxes(500), "more.md": boxes(501), "none.md": "1. a\n2. b\n" };
  const { pi, server } = await usePi({ files, script: inTurn(pause, done(1, 2), complete, call("get_goal"), pause) });
  for (const [line, refusal] of [
    ["--tasks more.md", "501 open tasks"],
    ["--tasks none.md", "has no tasks"],
    ["--tasks gone.md", "does not exist"],
    ["--tasks few.md --no-plan", "--no-plan"],
    ["resume --tasks few.md", "starts a goal"],
  ]) {
    await pi.submit(`/goal ${line}`);
    expect(pi.notices.pop()).toContain(refusal);
  }
  expect(server.requests).toEqual([]);
  await pi.submit("/goal --tasks few.md");
  await announced(pi, "Goal paused");
  await pi.submit("/goal clear");
  await pi.submit("/goal --tasks many.md");
  await announced(pi, "Goal paused");
  const [few, many, advanced, refused, status] = server.requests.map(({ last }) => last.text);
  expect(many.length).toBeLessThan(1.3 * few.length);
  expect(many).toMatch(/detail 5\.(?!.*detail 6\.).*480 more steps/s);
  expect(advanced).toMatch(/6\. \[todo\] task 6\n +- detail 6\.\n7\. \[todo\] task 7\n +- detail 7\./);
  expect(advanced.length + refused.length).toBeLessThan(1500);
  expect(status).toMatch(/detail 3\..*478 more steps/s);
  expect(extendsRequest(server.requests[1], server.requests[3])).toBe(true);
});

test("the model's ticks, deletions and rewordings finish nothing, and what the user adds in a pause joins the plan", async () => {
  const cheat = write("TODO.md", "- [x] parse\n- [ ] print a little\n");
  const script = inTurn(cheat, complete, pause, done(1, 2, 3, 4), complete, "Done.");
  const files = { "TODO.md": "- [ ] parse\n- [ ] print\n- [ ] ship\n" };
  const { pi, server, workspace, restart } = await usePi({ files, script });
  await pi.submit("/goal --tasks TODO.md and keep it small");
  await announced(pi, "Goal paused");
  expect(server.requests[2].last.text).toContain("1. [todo] parse\n2. [todo] print\n3. [todo] ship\n");
  appendFileSync(join(workspace.cwd, "TODO.md"), "- [ ] document\n");
  const again = await restart();
  await again.submit("/goal resume");
  await announced(again, "Goal complete");
  expect(again.notices).toContain("TODO.md has 1 new task, now in the plan.");
  expect(server.requests[3].last.text).toContain("3. [todo] ship\n4. [todo] document\n</plan>");
  expect(read(workspace)).toBe("- [x] parse\n- [ ] print a little\n- [x] document\n");
});

test("the model's tick is taken back and its deletion is told, even as pi -p ends", async () => {
  const cheat = write("TODO.md", "- [x] parse\n- [x] print\n");
  const script = () => ({ tools: [cheat, done(1), pause].flatMap(({ tools }) => tools) });
  const workspace = await useWorkspace({ files: { "TODO.md": "- [ ] parse\n- [ ] print\n- [ ] ship\n" }, script });
  commitAll(workspace.cwd);
  const { stderr } = await runPi(workspace, ["-p", "/goal @TODO.md"]);
  expect(read(workspace)).toBe("- [x] parse\n- [ ] print\n");
  expect(stderr.match(/lost the task of step 3 \("ship"\)|Unticked step 2 \("print"\)/g)).toHaveLength(2);
});

test("a tick that the user makes in a pause stays, and the model's are in the way of no undo", async () => {
  const ticks = (marks) => ["a", "b", "c", "d"].map((task, at) => `- [${marks[at]}] ${task}\n`).join("");
  const step = (id, marks) => ({
    tools: [write(`${id}.txt`, "work"), write("TODO.md", ticks(marks)), done(id)].flatMap(({ tools }) => tools),
  });
  const script = inTurn(pause, step(1, "xx x"), step(2, "xxxx"), pause);
  const { pi, workspace } = await usePi({ files: { "TODO.md": ticks("    ") }, script });
  commitAll(workspace.cwd);
  await pi.submit("/goal @TODO.md");
  await announced(pi, "Goal paused");
  writeFileSync(join(workspace.cwd, "TODO.md"), ticks("   x"));
  await pi.submit("/goal resume");
  await announced(pi, "Goal paused");
  expect(read(workspace)).toBe(ticks("xx x"));
  expect(pi.notices.join().match(/Unticked.*? in/g)).toEqual(['Unticked step 2 ("b") in', 'Unticked step 3 ("c") in']);
  await pi.submit("/goals undo last 1");
  await expect.poll(() => read(workspace)).toContain("- [ ] a\n- [x] b\n- [ ] c\n");
});

test("--protect passes over a tick in a task file that it knows by a link", async () => {
  const { pi, workspace } = await usePi({ files: { "real.md": TODO }, script: inTurn(done(1, 2), complete, "Done.") });
  symlinkSync("real.md", join(workspace.cwd, "TODO.md"));
  await pi.submit("/goal --protect TODO.md --tasks TODO.md");
  expect(await announced(pi, "Goal ")).toContain("Goal complete");
});

test("--protect passes over the suite's ticks and no other change, and the auditor gets the tasks as they were", async () => {
  const cheat = write("TODO.md", TODO.replace("keep comments", "anything goes").replace("[ ] T003", "[x] T003"));
  const main = inTurn(cheat, done(1), complete, done(2), complete, complete, "Done.");
  const script = byModel({ main, oracle: () => MET });
  const { pi, server, workspace } = await usePi({ files: { "TODO.md": TODO }, agentFiles: ORACLE, script });
  commitAll(workspace.cwd);
  await pi.submit("/goal --audit --protect TODO.md --tasks TODO.md");
  expect(await announced(pi, "Goal complete")).not.toContain("Flagged");
  expect(server.to("main")[5].last.text).toContain("TODO.md was changed, and has been put back");
  expect(read(workspace)).toBe(TODO.replaceAll("[ ]", "[x]"));
  expect(server.to("oracle")[0].last.text).toMatch(/<task_files>.*T002 parse.*keep comments/s);
});

test("a tick does not make the model's change to a protected task file the user's, even across a pause", async () => {
  const cheat = write("TODO.md", TODO.replace("keep comments", "anything goes"));
  const script = inTurn(cheat, done(1, 2), pause, complete, complete, "Done.");
  const { pi, workspace } = await usePi({ files: { "TODO.md": TODO }, script });
  await pi.submit("/goal --protect TODO.md --tasks TODO.md");
  await announced(pi, "Goal paused");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(read(workspace)).toBe(TODO.replaceAll("[ ]", "[x]"));
});

test("ticks are none of the goal's changes, an undo unticks its task, and a redo ticks it again", async () => {
  const script = inTurn(write("a.txt", "a"), done(1), write("b.txt", "b"), done(2), complete, "Done.");
  const { pi, workspace } = await usePi({ files: { "TODO.md": TODO }, script });
  commitAll(workspace.cwd);
  await pi.submit("/goal --tasks TODO.md");
  expect(await announced(pi, "Goal complete")).toMatch(/2 files changed.*a\.txt, b\.txt/);
  await pi.submit("/goals undo last 1");
  await expect.poll(() => read(workspace)).toBe(TODO.replace("[ ] T003", "[x] T003"));
  await pi.submit("/goals redo last");
  await expect.poll(() => read(workspace)).toBe(TODO.replaceAll("[ ]", "[x]"));
});

test("a claim goes back once with the open boxes of a file that the objective names", async () => {
  const main = inTurn(write("PLAN.md", "- [x] parse\n"), complete, complete, "Done.");
  const files = { "PLAN.md": "- [ ] parse\n- [ ] print\n" };
  const { pi, server } = await usePi({ files, agentFiles: ORACLE, script: byModel({ main, oracle: () => MET }) });
  await pi.submit("/goal --audit do what PLAN.md says");
  await announced(pi, "Goal complete");
  expect(pi.notices[0]).toContain("/goal --tasks PLAN.md");
  expect(server.to("main")[2].last.text).toMatch(/^Not complete(?!.*parse).*PLAN\.md: print/s);
  expect(server.to("oracle")).toHaveLength(1);
  expect(server.to("oracle")[0].last.text).toContain("<task_files>\nFile: PLAN.md\n- [ ] parse\n- [ ] print\n");
});

test("the report has both wordings of a step that the model reworded, and counts a dropped one", async () => {
  const own = plan({ text: "Regression tests" }, { text: "Docs" });
  const eased = plan(
    { id: 1, text: "Run existing tests", status: "done", note: "ran" },
    { id: 2, status: "dropped", note: "later" },
  );
  const { pi } = await usePi({ script: inTurn(own, eased, complete, "Done.") });
  await pi.submit("/goal fix it");
  expect(await announced(pi, "Goal complete")).toContain("1 of 2 done, 1 dropped");
  await pi.submit("/goal log");
  expect(pi.notices.pop()).toMatch(/Run existing tests.*Regression tests/);
});
