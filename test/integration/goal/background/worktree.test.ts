import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { backgroundGoals, goalSettings } from "../../../support/background.ts";
import { gitIn } from "../../../support/git.ts";
import { useWorkspace } from "../../../support/harness.ts";
import { call, forever, inTurn } from "../../../support/model-server.ts";
import { runPi } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { complete } from "../support.ts";
import { bash, read, useRepository, write } from "./support.ts";

test("a goal starts from what the user sees, in the same sub-folder, and its work is applied around theirs", async () => {
  const files = {
    "app/a.txt": "a\n",
    "app/b.txt": "b\n",
    ".gitignore": ".env\nnode_modules\ndist\nAGENTS.md\n",
    ".worktreeinclude": "\uFEFF.env\r\n",
  };
  const { workspace, git, server, goals } = await useRepository({ files });
  const app = join(workspace.cwd, "app");
  git("checkout", "--detach");
  writeFiles(app, {
    "b.txt": "uncommitted\n",
    "new.test.js": "new\n",
    ".env": "SECRET=1\n",
    "node_modules/x.js": "",
    "dist/x.js": "",
    "AGENTS.md": "Use tabs.",
  });
  const config = read(workspace.cwd, ".git/config");
  server.script = inTurn(
    bash("cat b.txt new.test.js .env; ls"),
    write(join(app, "deep/stray.txt")),
    write("a.txt"),
    complete,
    "Done.",
  );
  const id = await goals.start(
    `--setup "mkdir node_modules; touch node_modules/x.js" --verify "test -d node_modules" --first-verify fix the parser`,
    [],
    app,
  );
  writeFiles(app, { "b.txt": "typed later\n" });

  const waited = await goals.run("/goals wait all", "/goals --json");
  expect(waited).toMatchObject({ code: 0, stdout: expect.stringContaining(`Goal ${id} complete`) });
  const [{ cwd, branch }] = JSON.parse(waited.stdout.trim().split("\n").at(-1)!);
  expect([cwd.startsWith(workspace.cwd), cwd.endsWith("/project/app"), branch]).toEqual([
    false,
    true,
    "goal/fix-the-parser",
  ]);
  expect(waited.stdout).toContain(`Branch: ${branch}`);
  expect(server.requests[0].system).toContain("Use tabs.");
  expect(server.requests[0].last.text).toContain("<missing>\napp/dist/\n</missing>");
  expect(server.requests[1].last.text).toContain("uncommitted\nnew\nSECRET=1\n");
  expect(server.requests[2].last.text).toContain("That is the user's checkout");
  expect(goals.status(id).goal.baseline.firstRun.passed).toBe(true);
  expect(git("diff", "--name-only", "HEAD", branch)).toBe("app/a.txt\n");
  expect([read(app, "a.txt"), existsSync(join(app, "deep")), read(workspace.cwd, ".git/config")]).toEqual([
    "a\n",
    false,
    config,
  ]);

  const head = git("rev-parse", "HEAD");
  expect((await goals.run(`/goals apply ${id}`)).stdout).toContain("1 file changed");
  expect([read(app, "a.txt"), read(app, "b.txt")]).toEqual(["from the goal\n", "typed later\n"]);
  expect([git("rev-parse", "HEAD"), git("diff", "--cached")]).toEqual([head, ""]);
  expect(await goals.run(`/goals remove ${id}`)).toMatchObject({ code: 0 });
  expect([existsSync(cwd), git("worktree", "list").trim().split("\n").length]).toEqual([false, 1]);
  expect(git("show", `${branch}:app/a.txt`)).toBe("from the goal\n");
});

test("work that the user has not taken is removed only with --force, and the model's commits stay", async () => {
  const script = inTurn(
    bash("echo one > one.txt && git add one.txt && git commit -qm Mine"),
    write("a.txt"),
    complete,
    "Done.",
  );
  const { workspace, git, goals } = await useRepository({ script });
  const id = await goals.start("tidy up");
  const { cwd } = await goals.stopped(id);
  expect(git("log", "--format=%s", "goal/tidy-up")).toBe("tidy up\nMine\nStart\n");
  expect(gitIn(cwd)("status", "--porcelain")).toBe("");

  writeFiles(workspace.cwd, { "a.txt": "the user's\n" });
  const refused = await goals.run(`/goals apply ${id}`, `/goals remove ${id}`);
  expect(refused.stderr).toMatch(/Nothing was changed: .* a\.txt.*--force/s);
  expect([refused.code, existsSync(cwd), existsSync(join(workspace.cwd, "one.txt"))]).toEqual([1, true, false]);

  git("checkout", "a.txt");
  git("merge", "goal/tidy-up");
  writeFiles(cwd, { "left.txt": "in no commit" });
  expect((await goals.run(`/goals remove ${id}`, `/goals remove ${id} --force`)).stderr).toMatch(
    /--force\n.*is removed/,
  );
  expect([existsSync(cwd), git("branch", "--list", "goal/*").trim()]).toEqual([false, "goal/tidy-up"]);
});

test("undo acts on the worktree and its branch, and after apply on the checkout, with a task file ticked", async () => {
  const done = call("goal_plan", { steps: [{ id: 1, status: "done", note: "written" }] });
  const files = { "a.txt": "a\n", "tasks.md": "- [ ] Write a\n" };
  const { workspace, git, goals } = await useRepository({
    files,
    script: inTurn(write("a.txt"), done, complete, "Done."),
  });
  const id = await goals.start(`--tasks ${join(workspace.cwd, "tasks.md")}`);
  const { cwd, goal } = await goals.stopped(id);
  expect([read(cwd, "tasks.md"), read(workspace.cwd, "tasks.md")]).toEqual(["- [x] Write a\n", "- [ ] Write a\n"]);
  await goals.run(`/goals undo ${id} all`);
  expect([read(cwd, "a.txt"), git("show", `${goal.worktree.branch}:a.txt`)]).toEqual(["a\n", "a\n"]);
  await goals.run(`/goals redo ${id}`, `/goals apply ${id}`);
  expect([read(workspace.cwd, "a.txt"), read(workspace.cwd, "tasks.md")]).toEqual([
    "from the goal\n",
    "- [x] Write a\n",
  ]);
  await goals.run(`/goals undo ${id} all`);
  expect([read(workspace.cwd, "a.txt"), read(cwd, "a.txt")]).toEqual(["a\n", "from the goal\n"]);
});

test("a goal whose worktree has vanished does not go on, not even from a fork in the checkout", async () => {
  const { workspace, server, goals } = await useRepository({
    script: inTurn(write("a.txt"), call("goal_pause", { reason: "which?" })),
  });
  const id = await goals.start("port it");
  const { cwd, sessionFile } = await goals.stopped(id);
  expect((await runPi(workspace, ["--fork", sessionFile, "-p", "/goal resume"])).stderr).toContain(
    "works only in its worktree",
  );
  rmSync(cwd, { recursive: true });
  const { code, stderr } = await goals.run(`/goals resume ${id}`, `/goals apply ${id}`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/worktree is gone.*goal\/port-it/)]);
  expect([server.requests.length, read(workspace.cwd, "a.txt")]).toEqual([2, "from the goal\n"]);
});

test("outside git a goal works in place, with the exchange before it, and pi -c stays the user's", async () => {
  const script = inTurn("Use a trie.", write("a.txt"), complete, "Done.", "Hello.");
  const workspace = await useWorkspace({ script, settings: goalSettings() });
  const goals = backgroundGoals(workspace);
  const flags = ["--model", "scripted/oracle", "--thinking", "high", "--append-system-prompt", "Be brief."];
  const { stdout, stderr } = await runPi(workspace, [...flags, "-p", "What is best?", "/goal --background do that"]);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining("no cost limit"),
    expect.stringContaining("gets no worktree"),
  ]);
  await goals.stopped(goals.ids()[0]);
  const [own, first] = workspace.server.requests;
  expect([first.model, first.body.reasoning_effort, first.tools, first.system]).toEqual([
    "oracle",
    "high",
    own.tools,
    own.system,
  ]);
  expect(first.last.text).toMatch(/What is best\?.*Use a trie\./s);
  expect(read(workspace.cwd, "a.txt")).toBe("from the goal\n");
  await runPi(workspace, ["-c", "-p", "Hi"]);
  expect(workspace.server.requests.at(-1)!.raw).not.toContain("<objective>");
});

test("a paused goal is reviewed, undone in part and applied, hears of that, and is applied again", async () => {
  const done = (id: number) => call("goal_plan", { steps: [{ id, status: "done", note: "written" }] });
  const { workspace, git, server, goals } = await useRepository({
    script: inTurn(
      write("a.txt", "first\n"),
      done(1),
      write("b.txt"),
      done(2),
      call("goal_pause", { reason: "which?" }),
      write("a.txt", "second\n"),
      done(3),
      complete,
      "Done.",
    ),
  });
  const id = await goals.start("1. Write a 2. Write b 3. Write a again");
  await goals.stopped(id);
  const { stdout } = await goals.run(...["diff last 2", "undo last 2", "apply last"].map((line) => `/goals ${line}`));
  expect([stdout.includes("+from the goal"), git("status", "--porcelain")]).toEqual([true, " M a.txt\n"]);
  writeFiles(workspace.cwd, { "mine.txt": "mine\n" });

  expect((await goals.run(`/goals resume ${id}`, `/goals wait ${id}`)).code).toBe(0);
  expect(server.requests[5].last.text).toMatch(/und(id|one)/);
  const again = await goals.run(`/goals apply ${id}`, `/goals branch ${id} mine`, `/goals remove ${id}`);
  expect([again.code, read(workspace.cwd, "a.txt"), git("status", "--porcelain")], again.stderr).toEqual([
    0,
    "second\n",
    " M a.txt\n?? mine.txt\n",
  ]);
  for (const branch of ["mine", git("branch", "--list", "goal/*").trim()])
    expect(git("log", "--format=%s", "--name-only", `main..${branch}`)).toBe(
      "Write a again\n\na.txt\nWrite a\n\na.txt\n",
    );
});

test("the user's untracked files stay off the branch when the model commits everything", async () => {
  const commit = (name: string) => bash(`echo 1 > ${name}.txt; git add -A; git commit -qm ${name} --author "M <m@x>"`);
  const { workspace, git, goals } = await useRepository({
    script: inTurn(commit("one"), commit("two"), complete, "Done."),
  });
  writeFiles(workspace.cwd, { "notes.txt": "private\n" });
  const { cwd } = await goals.stopped(await goals.start("port it"));
  expect(git("log", "--format=%an %s", "--name-only", "main..goal/port-it")).toBe(
    "M two\n\ntwo.txt\nM one\n\none.txt\n",
  );
  expect(gitIn(cwd)("status", "--porcelain")).toBe("?? notes.txt\n");
});

test("the work of a worker that is killed after its claim is committed at the user's next look", async () => {
  const { git, server, goals } = await useRepository({ script: inTurn(write("a.txt"), complete, { until: forever }) });
  const id = await goals.start("port it");
  await until(() => server.requests.length === 3);
  process.kill(goals.pid(id)!, "SIGKILL");
  await goals.stopped(id);
  expect((await goals.run("/goals")).stdout).toContain("port it · complete");
  expect(git("show", "goal/port-it:a.txt")).toBe("from the goal\n");
});
