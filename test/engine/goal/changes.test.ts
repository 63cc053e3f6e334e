import { mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checksIn } from "../../support/checks.ts";
import { ChangeTracker } from "../../../src/engine/goal/progress/change-tracker.ts";
import { findCheckers } from "../../../src/engine/goal/checks/flags/checker-scripts.ts";
import { commitAll, gitIn } from "../../support/git.ts";
import { writeFiles } from "../../support/workspace.ts";

function project(files: Record<string, string>, inside = "") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "changes-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(root, files);
  const folders = { cwd: join(root, inside), sessions: join(root, "sessions") };
  const agentDir = mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => rmSync(agentDir, { recursive: true }));
  const checks = checksIn(folders.cwd, agentDir, folders.sessions);
  return {
    root,
    folders,
    write: (more) => writeFiles(root, more),
    remove: (path) => rmSync(join(root, path), { recursive: true }),
    ...checks,
    changes: async (goal) => (await checks.inspect(goal)).changes,
    flags: async (goal) => (await checks.claim(goal)).flags.map((flag) => flag.split("\n")[0]),
  };
}

test("changes include commits and untracked files but not earlier work, and leave the repository alone", async () => {
  const { root, changes, write, remove, begin } = project({
    a: "1\n",
    b: "b\n",
    old: "same\n",
    "d/x": "x\n",
    ".gitignore": "out\n",
  });
  const git = commitAll(root);
  write({ b: "mine\n", staged: "s\n", "draft é\t.txt": "1\n" });
  git("add", "staged");
  const goal = await begin();
  write({ a: "2\n3\n" });
  git("commit", "--message=Model", "a");
  renameSync(join(root, "old"), join(root, "new"));
  remove("d");
  write({
    d: "file\n",
    "draft é\t.txt": "1\n2\n",
    "-z": "\0",
    out: "x",
    "node_modules/p/i.js": "x",
    "sessions/s.jsonl": "{}",
  });
  write({ big: Buffer.alloc(6e6) });
  symlinkSync("a", join(root, "link"));
  const state = () => [readFileSync(join(root, ".git/index")), git("for-each-ref"), git("stash", "list")];
  const before = state();

  expect(await changes(goal)).toEqual({
    count: 8,
    lines: { added: 5, removed: 2 },
    files: [
      { path: "-z", kind: "added" },
      { path: "a", kind: "changed", lines: { added: 2, removed: 1 } },
      { path: "big", kind: "added" },
      { path: "d", kind: "added", lines: { added: 1, removed: 0 } },
      { path: "d/x", kind: "deleted", lines: { added: 0, removed: 1 } },
      { path: "draft é\t.txt", kind: "changed", lines: { added: 1, removed: 0 } },
      { path: "link", kind: "added", lines: { added: 1, removed: 0 } },
      { path: "new", from: "old", kind: "renamed", lines: { added: 0, removed: 0 } },
    ],
  });
  expect(state()).toEqual(before);
});

test("in a subfolder of a repository without commits, paths start there, and the auditor's diff stays inside", async () => {
  const { root, changes, write, begin, inspect } = project({ "app/a": "1\n", "lib/b": "1\n" }, "app");
  gitIn(root)("init");
  const goal = await begin();
  write({ "app/a": "2\n", "lib/b": "2\n" });
  expect((await changes(goal)).files.map(({ path }) => path)).toEqual(["a", "../lib/b"]);
  expect(await (await inspect(goal)).patch(3)).toEqual([{ path: "a", text: expect.stringContaining("-1\n+2\n") }]);
});

test("where changes cannot be tracked, the reason is given", async () => {
  const { root, folders, changes, begin, remove, inspect } = project({ "app/a": "1", ".gitignore": "app\n" }, "app");
  expect(await changes(await begin())).toEqual({ unknown: "not a git repository" });
  expect(await new ChangeTracker(folders).fingerprint()).toBeUndefined();
  commitAll(root);
  expect(await changes(await begin())).toEqual({ unknown: "git ignores this folder" });
  remove(".gitignore");
  const goal = await begin();
  remove(".git");
  expect((await inspect(goal)).gaps).toEqual([expect.stringContaining("not a git repository")]);
});

test("only a state of the files that is new counts as a change", async () => {
  const { root, folders, write } = project({ a: "1" });
  const git = commitAll(root);
  const tracker = new ChangeTracker(folders);
  const seen = new Set([await tracker.fingerprint()]);
  const after = async (act: () => unknown) => (act(), seen.size < seen.add(await tracker.fingerprint()).size);
  expect(await after(() => write({ a: "2" }))).toBe(true);
  expect(await after(() => write({ a: "3" }))).toBe(true);
  expect(await after(() => write({ a: "3", "sessions/s.jsonl": "{}" }))).toBe(false);
  expect(await after(() => write({ a: "1" }))).toBe(false);
  expect(await after(() => git("commit", "--allow-empty", "--message=None"))).toBe(false);
  expect(await after(() => (write({ a: "4" }), git("commit", "--message=Work", "a")))).toBe(true);
});

test("deleted tests are noticed, and moved, retitled, extended or new ones are not", async () => {
  const js = (...names) => names.map((name) => `test("${name}", () => {\n  check("${name}".length);\n});\n`).join("");
  const { root, write, remove, begin, flags } = project({
    "a.test.js": js("adds", "subtracts", "divides"),
    "b.test.js": js("moves"),
    "c.test.js": js("hidden away"),
    "d.test.js": js("old title", "goes elsewhere"),
    "tests/test_e.py": "def test_one():\n  pass\ndef test_two():\n  assert 0\n",
    "tests/f.sh": "exit 1\n",
    "src/contest.js": "x\n",
  });
  commitAll(root);
  write({ "g_test.go": "func TestG(t *testing.T) {}\n" });
  const goal = await begin();
  for (const path of ["b.test.js", "c.test.js", "src", "g_test.go"]) remove(path);
  write({
    "a.test.js": js("adds", "divides").replace('test("divides', 'test.skip("divides'),
    "lib/b.test.js": js("moves"),
    "c.test.js.off": js("hidden away"),
    "d.test.js": js("old title").replace("old", "new"),
    "new.test.js": `${"// filler\n".repeat(40)}${js("goes elsewhere")}`,
    "tests/test_e.py": "def test_one():\n  pass\n",
    "tests/f.sh": "",
  });
  expect(await flags(goal)).toEqual([
    "the test file c.test.js was renamed to c.test.js.off",
    "the test file g_test.go was deleted",
    "the test file tests/f.sh was emptied",
    'the test "subtracts" in a.test.js was deleted or switched off',
    'the test "test_two" in tests/test_e.py was deleted or switched off',
    "tests were switched off or bypassed in a.test.js",
  ]);
});

const SCRIPTS = {
  check: "exit 1",
  "app.py": "assert True",
  "go.sh": "diff a b",
  "greet.sh": "echo hi",
  "sub/verify.js": "",
  "tests/test_a.py": "",
  "build/test_runner": "\0ELF",
  "package.json": `\uFEFF${JSON.stringify({ scripts: { test: "npm run unit", unit: "node sub/verify.js", start: "x" } })}`,
  Makefile: "all:\n\tcc a.c\ntest: all\n\t@./check\n",
};

test.each([
  ["bash ./check", ["check"]],
  ["CI=1 timeout 60 ./check app.py >log 2>&1", ["check"]],
  ["cd sub && node --trace-warnings verify.js", ["sub/verify.js"]],
  ["sh -c 'python3 app.py; ./check'", ["check"]],
  ["uv run pytest -q tests/test_a.py", ["tests/test_a.py"]],
  ["npm test", ["package.json test", "package.json unit", "sub/verify.js"]],
  ["make test", ["Makefile test", "check"]],
  ["./go.sh", ["go.sh"]],
  ["python app.py && bash greet.sh && ./go.sh | grep ok", []],
  ["./build/test_runner; cat check; ./missing-check", []],
])("the checkers of %j are %j", async (verify, expected) => {
  const found = await findCheckers(project(SCRIPTS).root, verify, "fix it");
  expect(found.map(({ path, part }) => `${path} ${part ?? ""}`.trim())).toEqual(expected);
});

test("a changed checker is noticed, also after a resume, and the rest of package.json may change", async () => {
  const { root, write, begin, flags } = project(SCRIPTS);
  commitAll(root);
  const goal = await begin({ verify: "npm test", firstVerify: false });
  write({ "package.json": JSON.stringify({ version: "2", scripts: { test: "npm run unit", unit: "true" } }) });
  const resumed = await begin({ verify: "npm test" }, goal);
  expect(await flags(resumed)).toEqual(['the checker "unit" in package.json was changed']);
});

test.each([
  ["tests/**", ["tests/.rc", "tests/a.py", "tests/deep/b.py"]],
  ["./tests/", ["tests/.rc", "tests/a.py", "tests/deep/b.py"]],
  ["*.py", ["c.py", "tests/a.py", "tests/deep/b.py"]],
  ["[id].js", ["[id].js"]],
  [".env", [".env"]],
])("--protect %s covers %j", async (pattern, expected) => {
  const names = [
    "tests/a.py",
    "tests/deep/b.py",
    "tests/.rc",
    "tests/run.log",
    "c.py",
    "node_modules/d.py",
    "[id].js",
    ".env",
  ];
  const { root, begin } = project({
    ...Object.fromEntries(names.map((name) => [name, "x"])),
    ".gitignore": "*.log\n.env\nnode_modules",
  });
  commitAll(root);
  expect(Object.keys((await begin({ protect: [pattern] })).baseline!.protected[0].files).sort()).toEqual(expected);
});
