import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitSteps, createBranch, defaultBranchName } from "../../../../src/engine/goal/checkpoints/branch.ts";
import { changeOfEntry, workEntries } from "../../../../src/engine/goal/checkpoints/entries.ts";
import { patchOf } from "../../../../src/engine/goal/checkpoints/review.ts";
import { applyTo, draftRecovery } from "../../../../src/engine/goal/checkpoints/undo.ts";
import { LINES, useGoal } from "./support.ts";

const set = (line: number, text: string, file = "f") => `perl -pi -e 's/.*/${text}/ if $. == ${line}' ${file}`;
const words = (text = "") => text.match(/[a-z]+/g)?.join(" ");

test("undoing a step leaves the steps around it and the user's edits, and an overlap changes nothing", async () => {
  const { start, step, stop, sh, undo, redo, read } = useGoal();
  await start();
  await step(set(2, "one"));
  await step(`${set(10, "two")}; echo new > g`);
  await step(set(20, "three"));
  await step(`${set(20, "four")}; mv f moved`);
  await stop();
  sh(set(28, "mine", "moved"));
  await undo(2);
  expect([words(read("moved")), read("g")]).toEqual(["one four mine", undefined]);
  await expect(undo(3)).rejects.toThrow("later work is in the way (step 4), in moved");
  sh(set(2, "edited", "moved"));
  await expect(undo(1)).rejects.toThrow("in moved");
  await redo();
  expect([words(read("moved")), read("g")]).toEqual(["edited two four mine", "new\n"]);
  await expect(redo()).rejects.toThrow("no undo to take back");
});

test("a pull, a switch and edits in a pause are not the goal's work, and no undo touches them", async () => {
  const { start, begin, step, stop, resume, sh, undo, read, ownPaths, using } = useGoal({ f: LINES, "a.test.js": "x" });
  await start();
  begin(set(2, "one"));
  await stop();
  sh(`git switch -qc other; git rm -q a.test.js; git commit -qm Pulled; ${set(15, "mine")}; echo mine > notes`);
  expect(await ownPaths()).toEqual(["f changed"]);
  await resume();
  await step(set(28, "again"));
  await stop();
  expect(await ownPaths()).toEqual(["f changed"]);
  const patch = await using(async (history) =>
    patchOf(history, await changeOfEntry(history, workEntries(history.checkpoints)[0])),
  );
  expect(String(patch).match(/^\+\w+/gm)).toEqual(["+one", "+again"]);
  await undo("all");
  expect([words(read("f")), read("notes"), read("a.test.js")]).toEqual(["mine", "mine\n", undefined]);
  expect(await ownPaths()).toEqual([]);
});

test("a change made aside is nobody's step, and work after a crash has an entry of its own", async () => {
  const { start, step, keeper, goal, sh, resume, using, ownPaths } = useGoal();
  await start();
  await step("echo > a");
  await keeper.aside(goal, () => sh("echo tick > TODO"));
  sh("echo > b");
  await resume();
  expect(await ownPaths()).toEqual(["a added", "b added"]);
  const entries = await using(async ({ checkpoints }) => workEntries(checkpoints));
  expect(entries).toMatchObject([{ name: "1" }, { name: "A", uncertain: true }]);
});

test("undo and redo outlive the model's commits and git gc, and leave HEAD, the index and a push alone", async () => {
  const { root, home, start, step, stop, sh, git, undo, redo, read } = useGoal();
  sh("echo mine > draft");
  await start();
  await step("echo one >> draft");
  await step("rm draft; echo two > g; git add -A; git commit -q --amend -m Model");
  await stop();
  const state = () => [git("show-ref", "--head", "--heads"), readFileSync(join(root, ".git/index"))];
  const collect = () => sh("git reflog expire --expire=now --all; git gc -q --prune=now");
  collect();
  const before = state();
  await undo("all");
  expect([read("draft"), read("g")]).toEqual(["mine\n", undefined]);
  collect();
  await redo();
  expect([read("draft"), read("g")]).toEqual([undefined, "two\n"]);
  expect(state()).toEqual(before);
  expect(sh(`git init -q --bare ${home}/far; git push -q --all ${home}/far; git ls-remote ${home}/far`)).not.toContain(
    "sidekicks",
  );
});

test("an undo that is killed halfway is finished, and can be taken back", async () => {
  const { root, home, goal, start, step, stop, sh, redo, using } = useGoal({ a: LINES, b: "1\n", c: "1\n" });
  await start();
  await step("mv a renamed; echo 2 > b; echo 2 > c");
  await stop();
  const source = (path) => JSON.stringify(new URL(`../../../../src/engine/goal/${path}.ts`, import.meta.url).href);
  const killed = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const { renameSync } = fs;
    fs.renameSync = (from, to) => (to.endsWith("/c") ? process.kill(process.pid, 9) : renameSync(from, to));
    syncBuiltinESMExports();
    const [{ History }, { GoalStore }, { draftUndo }, { workEntries }] = await Promise.all([${[
      "checkpoints/history",
      "storage/goal-store",
      "checkpoints/undo",
      "checkpoints/entries",
    ]
      .map(source)
      .join()}].map((url) => import(url)));
    const history = await History.open(new GoalStore("${home}/agent").folder("${goal.id}"), { cwd: "${root}", sessions: "" }, Date.now);
    await (await draftUndo(history, workEntries(history.checkpoints))).write();`;
  expect(() => execFileSync(process.execPath, ["--input-type=module", "-e", killed], { stdio: "pipe" })).toThrow();
  expect(sh("cat b c; git status --short")).toBe("1\n2\n M c\n");
  sh("echo mine > mine");
  await using((history) => history.finishWriting());
  expect(sh("rm mine; git status --short --ignored")).toBe("");
  await redo();
  expect(sh("ls; cat b c")).toBe("b\nc\nrenamed\n2\n2\n");
});

test.each([
  ["a tree", ({ git }, [start]) => git("rev-parse", start.files.tree)],
  ["a file's content", ({ git }, [start]) => git("rev-parse", `${start.files.tree}:draft`)],
  ["a line of the list", undefined],
])("without %s, undo refuses and deletes nothing", async (_what, objectOf) => {
  const used = useGoal();
  const { root, folder, start, step, stop, sh, undo, read, using } = used;
  sh("echo mine > draft");
  await start();
  await step("echo more >> draft");
  await stop();
  const id = objectOf?.(used, await using(async ({ checkpoints }) => checkpoints)).trim();
  const list = join(folder.path, "checkpoints.jsonl");
  if (id) rmSync(join(root, ".git/objects", id.slice(0, 2), id.slice(2)));
  else writeFileSync(list, readFileSync(list, "utf8").replace("{", "#"));
  await expect(undo(1)).rejects.toThrow(/damaged|unable to read/);
  expect(read("draft")).toBe("mine\nmore\n");
});

test("uncommitted work that the model discards is flagged and comes back, but work that it builds on is not", async () => {
  const { start, step, stop, sh, keeper, goal, write, read } = useGoal({ f: LINES, g: LINES });
  const lost = async () => (await keeper.ownWork(goal)).lost();
  sh(`${set(2, "mine")}; ${set(2, "mine", "g")}; echo mine > draft; echo words of mine > moves`);
  await start();
  await step(`${set(20, "one")}; ${set(2, "better", "g")}; echo more >> draft; mv moves moved`);
  expect(await lost()).toEqual([]);
  await step(`git reset -q --hard; git clean -qfd; ${set(20, "two")}`);
  await stop();
  expect(await lost()).toEqual([expect.stringMatching(/\/goals recover \w+ .*: draft, f, g, moves$/)]);
  await write(draftRecovery);
  expect(["f", "g", "draft", "moves"].map((path) => words(read(path)))).toEqual([
    "mine two",
    "mine",
    "mine",
    "words of mine",
  ]);
  expect(await lost()).toEqual([]);
});

test("a branch has a commit for each kept step, and leaves out the user's work that the steps do not need", async () => {
  const { start, step, stop, sh, git, undo, using, goal } = useGoal();
  sh(`${set(28, "mine")}; echo secret > untouched`);
  await start();
  await step(set(2, "one"));
  await step("echo two > g");
  await step(set(10, "three"));
  await stop();
  await undo(2);
  const before = git("status", "--short", "--branch");
  const branch = (name) =>
    using(async (history) => createBranch(history.repository, name, (await commitSteps(history, goal)).commit));
  const name = defaultBranchName(goal.objective);
  expect([await branch(name), await branch(name), await branch("main")]).toEqual([
    name,
    "goal/fix-the-parser-2",
    "main-2",
  ]);
  await expect(branch("--force")).rejects.toThrow("no branch named");
  expect(git("log", "--format=%s|%b|%an", `main..${name}`)).toBe("Step 3|Note 3\n|Test\nStep 1|Note 1\n|Test\n");
  expect([words(git("show", `${name}:f`)), git("ls-tree", "--name-only", name)]).toEqual(["one three", "f\n"]);
  expect(git("status", "--short", "--branch")).toBe(before);
});

test("the user's work that a step builds on gets a commit of its own", async () => {
  const { start, step, stop, resume, sh, git, using, goal } = useGoal();
  sh(`${set(2, "mine")}; echo mine > draft; echo secret > untouched`);
  await start();
  await step(`${set(2, "one")}; echo more >> draft`);
  await stop();
  sh("echo paused > late");
  await resume();
  await step("echo two >> late");
  await stop();
  const { commit, subjects, untracked } = await using((history) => commitSteps(history, goal));
  expect(subjects).toEqual([
    "Uncommitted work from before the goal",
    "Step 1",
    "Edits made outside the goal",
    "Step 2",
  ]);
  expect([untracked, git("ls-tree", "--name-only", commit)]).toEqual([["draft"], "draft\nf\nlate\n"]);
  expect(git("show", `${commit}~2`).match(/^[+-]\w+/gm)).toEqual(["+more", "-mine", "+one"]);
});

test("a branch has no undone step and no needless edit of the user's, even where a step builds on their edit", async () => {
  const { start, step, stop, resume, sh, git, undo, using, goal } = useGoal({ f: LINES, g: LINES });
  sh("echo words of mine > draft");
  await start();
  await step(`${set(2, "unwanted")}; mv draft moved`);
  await step(set(6, "undone"));
  await stop();
  sh(`${set(20, "mine")}; ${set(2, "private", "g")}`);
  await resume();
  await step(`${set(20, "built")}; ${set(20, "three", "g")}`);
  await stop();
  await undo(2);
  const { commit, untracked } = await using((history) => commitSteps(history, goal));
  expect(["f", "g"].map((path) => words(git("show", `${commit}:${path}`)))).toEqual(["unwanted built", "three"]);
  expect(untracked).toEqual(["draft"]);
});

test("if the checkpoint at a resume fails, the user's edits in the pause do not become a step's", async () => {
  const { start, step, stop, resume, sh, undo, read, warnings } = useGoal();
  await start();
  await stop();
  sh(`${set(2, "mine")}; mv .git ../away`);
  await resume();
  expect(warnings).toEqual([expect.stringContaining("No checkpoint could be taken")]);
  sh("mv ../away .git");
  await step("echo > a");
  await step("echo > b");
  await stop();
  await undo(1);
  await undo(2);
  expect([words(read("f")), read("b")]).toEqual(["mine", undefined]);
});

test.each([
  ["input", "\r\n"],
  ["true", "\n"],
])("under core.autocrlf=%s, a file keeps its own line endings", async (setting, ending) => {
  const { root, start, step, stop, git, undo, redo, read } = useGoal();
  git("config", "core.autocrlf", setting);
  const before = LINES.replaceAll("\n", ending);
  writeFileSync(join(root, "f"), before);
  await start();
  await step("perl -pi -e 's/^10/one/' f");
  await stop();
  await undo(1);
  expect(read("f")).toBe(before);
  await redo();
  expect(read("f")).toBe(before.replace("10", "one"));
});

test("what a clean filter strips from a file is copied before undo replaces the file", async () => {
  const { start, step, stop, sh, git, undo, read } = useGoal({
    f: LINES,
    g: LINES,
    ".gitattributes": "f filter=strip",
  });
  git("config", "filter.strip.clean", "grep -v output");
  await start();
  await step(`${set(2, "one")}; ${set(2, "one", "g")}`);
  await stop();
  sh("echo output >> f");
  const before = read("f");
  const { copies } = await undo(1);
  expect([read("f"), readdirSync(copies), readFileSync(join(copies, "f"), "utf8")]).toEqual([LINES, ["f"], before]);
});

test("a file that its filter cannot give back is named, and nothing changes", async () => {
  const { start, step, stop, git, undo, read } = useGoal({ f: LINES, ".gitattributes": "f filter=store" });
  await start();
  await step(set(2, "one"));
  await stop();
  git("config", "filter.store.clean", "cat");
  git("config", "filter.store.smudge", "false");
  await expect(undo(1)).rejects.toThrow("f: smudge filter store failed");
  expect(words(read("f"))).toBe("one");
});

test("the goal's work merges into another work tree, and undo then acts there", async () => {
  const { home, start, step, stop, sh, using, undo, read } = useGoal();
  const other = join(home, "other");
  sh(`git worktree add -q --detach ${other}; ${set(28, "mine", `${other}/f`)}`);
  await start();
  await step(set(2, "one"));
  await step(set(10, "two"));
  await stop();
  await using((history) => applyTo(history, other));
  await undo(1, other);
  expect([words(read("f")), words(read("../other/f"))]).toEqual(["one two", "two mine"]);
});

test.each([1, 2, 3, 4])(
  "after random work, edits, undos and redos, all that the user wrote is there (seed %i)",
  async (seed) => {
    const { start, begin, step, stop, resume, sh, undo, redo, goal } = useGoal({ a: LINES, b: LINES });
    let state = seed * 7919;
    const random = (below: number) => (state = (state * 48_271) % 2_147_483_647) % below;
    const anyFile = () => sh("ls").split("\n").filter(Boolean).at(random(3)) ?? "c";
    const insert = (text, file = anyFile()) =>
      `[ -s ${file} ] || seq 30 > ${file}; perl -pi -e 'print "${text}\\n" if $. == ${1 + random(20)}' ${file}`;
    const files = () => sh("ls -l | cut -c1-10; tail -n+1 *");
    const written: string[] = [];
    const edit = (turn) => (sh(insert(`user-${turn}-é`)), written.push(`user-${turn}-é`));
    /** Whether it went through. One that does not must change nothing. */
    const attempt = async (act) => {
      const before = files();
      return act().then(
        () => true,
        (error) => (expect(error.message).toMatch(/in the way|no undo/), expect(files()).toBe(before), false),
      );
    };
    let undos = 0;
    edit(0);
    await start();
    for (let turn = 1; turn <= 8; turn++) {
      const file = anyFile();
      const jobs = [
        `seq 30 > new${turn}`,
        `touch ${file}; mv ${file} ${file}${turn}`,
        `touch ${file}; chmod +x ${file}`,
      ];
      await step(jobs[random(7)] ?? insert(`model-${turn}`));
      if (random(3) === 0) begin(insert(`half-${turn}`));
      await stop();
      if (random(2) === 0) edit(turn);
      const before = files();
      if (await attempt(() => undo(random(5) === 0 ? "all" : 1 + random(goal.plan.length)))) {
        undos += Number(files() !== before);
        if (random(2) === 0) expect((await redo(), files())).toBe(before);
      } else await attempt(redo);
      for (const text of written) expect(files().split(`${text}\n`)).toHaveLength(2);
      await resume();
    }
    expect(undos).toBeGreaterThan(0);
  },
);
