// /goals diff, undo, redo and branch, in the real Pi.
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { runPi, spawnPi } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { announced, complete } from "./support.ts";

const bash = (command) => call("bash", { command });
const done = (...ids) => call("goal_plan", { steps: ids.map((id) => ({ id, status: "done", note: `Note ${id}` })) });
const told = async (pi, line: string) => (await pi.submit(line), pi.notices.pop()!);
const OBJECTIVE = "Do these:\n1. first\n2. second\n3. third";

test("under pi -p, a patch has every byte, an undo shows in the report, and a conflict exits with 1", async () => {
  const workspace = await useWorkspace({
    files: { a: "a\n" },
    script: inTurn(
      bash(String.raw`printf 'caf\351\r\n\033[1m\n' > dos; printf '\0\1' > bin`),
      done(1),
      bash("echo two > a"),
      done(2, 3),
      bash("echo last > z"),
      complete,
      "Done.",
    ),
  });
  const git = commitAll(workspace.cwd);
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  const pi = (...lines) => runPi(workspace, ["-p", ...lines]);
  const undone = await pi(`/goal --verify true ${OBJECTIVE}`, "/goals undo last a", "/goals branch last");
  expect(undone.stdout).toMatch(/Undid entry A\.\n {2}z \(deleted.*\nAny edit of yours/);
  expect(undone.stdout).toContain("Next: git log");
  expect(git("log", "--format=%s", "main..goal/do-these-1-first-2-second-3-third")).toBe("second; third\nfirst\n");

  const patch = join(workspace.home, "patch");
  const { child, exited } = spawnPi(workspace, ["-p", "/goals diff last 1"]);
  let bytes = "";
  child.stdout.setEncoding("latin1").on("data", (text) => (bytes += text));
  child.stdin.end();
  await exited;
  writeFileSync(patch, bytes, "latin1");
  git("apply", "--reverse", "--check", patch);

  writeFileSync(join(workspace.cwd, "a"), "mine\n");
  const refused = await pi("/goals undo last 1", "/goals log last", "/goals undo last 2");
  expect(refused.stdout).toMatch(/You undid step 1, entry A\. The checks ran before that\.[^]*1\. ↶ Undone: first/);
  expect(refused).toMatchObject({
    code: 1,
    stderr: "Nothing was changed: your own edits since are in the way, in a.\n",
  });
});

test("a resumed model is told of an undo and cannot redo the step, and removing the goal frees its checkpoints", async () => {
  const pause = call("goal_pause", { reason: "which key?" });
  const again = call("goal_plan", { steps: [{ id: 1, status: "doing" }] });
  const { pi, server, workspace } = await usePi({
    script: inTurn(bash("echo one > a"), done(1), bash("echo two > b"), pause, again, () => forever),
  });
  const git = commitAll(workspace.cwd);
  await pi.submit(`/goal ${OBJECTIVE}`);
  await announced(pi, "Goal paused");
  expect(await told(pi, "/goal undo 2")).toContain("/goals undo last 2");
  expect(await told(pi, "/goals undo last 7")).toContain("all, 1 (first), 2 (second)");
  expect(await told(pi, "/goals undo last 1")).toContain("Undid step 1");
  await pi.submit("/goal resume");
  await until(() => server.requests.length === 6);
  expect(server.requests[4].last.text).toMatch(
    /out of the files: step 1\.[^]*1\. \[dropped\] first \(undone by the user\)/,
  );
  expect(server.requests[5].last.text).toContain("The user has undone step 1");
  await pi.submit("/goals redo last");
  expect(pi.notices.pop()).toContain("the goal is running");
  await pi.session.abort();
  await announced(pi, "Goal paused");
  expect(await told(pi, "/goals redo last")).toContain("Put step 1 back");
  expect(readFileSync(join(workspace.cwd, "a"), "utf8")).toBe("one\n");
  expect(await told(pi, "/goal")).toContain("1. [done] first (Note 1)");
  expect(git("for-each-ref")).toContain("refs/sidekicks/");
  await pi.submit("/goals remove last");
  expect(git("for-each-ref")).not.toContain("refs/sidekicks/");
});

test("no undo changes the files under another goal, even one in a sub-folder", async () => {
  const { pi, server, workspace } = await usePi({
    files: { "part/keep": "" },
    script: inTurn(bash("echo one > a"), complete, "Done.", () => forever),
  });
  commitAll(workspace.cwd);
  await pi.submit("/goal first");
  await announced(pi, "Goal complete");
  const [{ id }] = JSON.parse(await told(pi, "/goals --json"));
  const other = spawnPi({ ...workspace, cwd: join(workspace.cwd, "part") }, ["-p", "/goal second"]);
  other.child.stdin.end();
  await until(() => server.requests.length === 4);
  expect(await told(pi, `/goals undo ${id} all`)).toMatch(/^Nothing was changed: goal (\w+) .*\/goals stop \1/);
  expect(await told(pi, `/goals diff ${id}`)).toContain("+one");
  await other.kill();
  expect(await told(pi, `/goals undo ${id} all`)).toContain("Undid");
});

test("a step that spans a handoff is one entry, and outside git the commands say that they need it", async () => {
  const handoff = call("goal_handoff", { prompt: "Go on." });
  const { pi, workspace } = await usePi({
    script: inTurn(complete, "Done.", bash("echo > a"), handoff, bash("echo > b"), done(1, 2, 3), complete, "Done."),
  });
  await pi.submit("/goal look");
  await announced(pi, "Goal complete");
  for (const line of ["diff last", "undo last all", "redo last", "branch last"])
    expect(await told(pi, `/goals ${line}`)).toContain("not a git repository");
  commitAll(workspace.cwd);
  await pi.submit(`/goal ${OBJECTIVE}`);
  await announced(pi, "Goal complete");
  expect(await told(pi, "/goals undo last 2")).toMatch(
    /Undid steps 1\+2\+3\.\n {2}a .*\n {2}b .*\nSteps 1\+2\+3 finished together/,
  );
});

test("both commands give one report, which names the work outside the steps and leaves out undone files", async () => {
  const { pi, workspace } = await usePi({
    files: { ".gitignore": ".env\n", ".env": "", "data.bin": "" },
    script: inTurn(bash("echo > one.txt"), done(1, 2, 3), bash("echo > last.txt"), complete, "Done."),
  });
  commitAll(workspace.cwd);
  truncateSync(join(workspace.cwd, "data.bin"), 11e6);
  await pi.submit(`/goal ${OBJECTIVE}`);
  await announced(pi, "Goal complete");
  expect(pi.notices).toContainEqual(expect.stringContaining("do not cover data.bin (over 10 MB)"));
  expect(await told(pi, "/goal log")).toMatch(/## Work outside the steps\n\n- A: `\/goals diff \w+ A`/);
  expect(await told(pi, "/goals undo last a")).toContain("Ignored files");
  const report = await told(pi, "/goal log");
  expect(report).toMatch(/- A: undone[^]*1 file changed[^]*one\.txt/);
  expect(report).not.toContain("last.txt");
  expect(await told(pi, "/goals log last")).toBe(report);
});

test.each([
  ["claims completion", complete, "Goal complete"],
  ["pauses", call("goal_pause", { reason: "which key?" }), "Goal paused"],
])("a model that discards uncommitted work and %s is flagged, and one command brings it back", async (_, last, end) => {
  const { pi, workspace } = await usePi({
    files: { a: "a\n" },
    script: inTurn(bash("git reset -q --hard; git clean -qfd; echo > new"), last, last, "Done."),
  });
  commitAll(workspace.cwd);
  const mine = ["a", "draft"].map((name) => join(workspace.cwd, name));
  for (const file of mine) writeFileSync(file, "mine\n");
  await pi.submit("/goal tidy up");
  const flag = await until(() =>
    pi.notices.find((text) => text.includes("uncommitted work from before was discarded")),
  );
  await announced(pi, end);
  expect(await told(pi, "/goal log")).toMatch(/## Warnings\n\n- uncommitted work from before/);
  expect(await told(pi, /\/goals recover \w+/.exec(flag)![0])).toContain("Your uncommitted work is back");
  expect(mine.map((file) => readFileSync(file, "utf8"))).toEqual(["mine\n", "mine\n"]);
  expect(await told(pi, "/goals log last")).toContain("1 file changed");
});
