import { mkdirSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { collectChanges, cutChanges, LONGEST_DIFF } from "../../../src/engine/escalate/question/changes.ts";
import { createBoundary } from "../../../src/engine/shared/read-only/boundary.ts";
import { commitAll, gitIn } from "../../support/git.ts";
import { writeFiles } from "../../support/workspace.ts";
import { numbered, useTree } from "../shared/read-only/support.ts";

async function changesIn(cwd: string, base = "", extraRoots: string[] = []): Promise<any> {
  const scope = { boundary: await createBoundary(cwd, extraRoots), sessions: join(cwd, "sessions") };
  const result = await collectChanges(scope, base, new AbortController().signal);
  return result.kind === "changes" ? result.changes : result.reason;
}
const pathsIn = ({ files }) => files.map(({ path }) => path);

test("staged, unstaged, deleted and untracked changes come with the numbers of their lines", async () => {
  const { root } = useTree({ a: numbered(20), gone: "bye\n", staged: "1\n", ".gitignore": ".env\n" });
  const git = commitAll(root);
  writeFiles(root, {
    a: numbered(20).replace("line 10", "ten"),
    staged: "2\n",
    "new one": "x\r\ny",
    ".env": "K",
  });
  git("add", "staged");
  rmSync(join(root, "gone"));
  const status = git("status", "--porcelain");
  const { files, omitted } = await changesIn(root);
  expect(files.map(({ path, lines, untracked }) => [path, lines, untracked])).toEqual([
    ["a", [7, 8, 9, 10, 11, 12, 13], undefined],
    ["gone", [1], undefined],
    ["staged", [1], undefined],
    ["new one", [1, 2], true],
  ]);
  expect(files[0].text).toContain("9:  line 9\n-line 10\n10: +ten\n");
  expect(files[3].text).toContain("1: +x\n2: +y\n");
  expect([omitted, git("status", "--porcelain")]).toEqual([[], status]);
});

test("a base gives this branch's changes, and not what the base has gained since", async () => {
  const { root } = useTree({ a: "1\n" });
  const git = commitAll(root);
  const commit = (name) => (writeFiles(root, { [name]: "x\n" }), git("add", name), git("commit", "-m", name));
  git("branch", "feature");
  commit("on-main");
  git("checkout", "feature");
  commit("on-feature");
  expect(await changesIn(root)).toContain("no uncommitted changes");
  expect(await changesIn(root, "HEAD")).toContain('Nothing in the working directory has changed since "HEAD"');
  writeFiles(root, { a: "2\n" });
  expect(pathsIn(await changesIn(root, "main"))).toEqual(["a", "on-feature"]);
  for (const base of ["nowhere", "--output=x", "main..feature", "HEAD:a", "^main"]) {
    expect(await changesIn(root, base)).toContain("is not a branch, a tag or a commit");
  }
});

test("a folder outside git is refused, and before the first commit everything is new", async () => {
  const { root } = useTree({ a: "1\n", b: "2\n" });
  expect(await changesIn(root)).toContain("--diff needs a git repository");
  gitIn(root)("init");
  gitIn(root)("add", "b");
  expect(pathsIn(await changesIn(root))).toEqual(["b", "a"]);
});

test("in a subfolder, the rest of the repository is sent only where the user has opened it", async () => {
  const { root } = useTree({ "app/a": "1\n", "lib/b": "1\n", "other/moved": numbered(9) });
  const git = commitAll(root);
  writeFiles(root, { "app/a": "2\n", "lib/b": "2\n", "other/new": "2\n" });
  git("mv", "other/moved", "app/here");
  const inside = await changesIn(join(root, "app"));
  expect(pathsIn(inside)).toEqual(["a", "here"]);
  expect(JSON.stringify(inside)).not.toContain("other");
  expect(pathsIn(await changesIn(join(root, "app"), "", [join(root, "lib")]))).toEqual(["a", "here", `${root}/lib/b`]);
});

test("links, binary files, nested repositories and what does not fit are only named", async () => {
  const { root } = useTree({ huge: "", "../key": "SECRET" });
  commitAll(root);
  writeFiles(root, { huge: "x".repeat(LONGEST_DIFF + 1), bin: "\0", large: numbered(500), small: "1\n" });
  symlinkSync("../key", join(root, "link"));
  mkdirSync(join(root, "nested"));
  commitAll(join(root, "nested"));
  const cut = cutChanges(await changesIn(root), 1000);
  expect([pathsIn(cut), cut.omitted]).toEqual([["small"], ["large", "huge", "bin", "link", "nested"]]);
});

test("Pi's session files are only named, and so is every untracked file when no snapshot can be taken", async () => {
  const { root } = useTree({ a: "1\n" });
  commitAll(root);
  writeFiles(root, {
    a: "2\n",
    b: "new\n",
    empty: "",
    "sessions/one.jsonl": "{}\n",
    wide: "x".repeat(LONGEST_DIFF + 1),
  });
  const changes = await changesIn(root);
  expect([pathsIn(changes), changes.omitted]).toEqual([
    ["a", "b", "empty"],
    ["sessions/one.jsonl", "wide"],
  ]);
  for (let count = 0; count < 11; count++) {
    writeFiles(root, { [`data${count}`]: "" });
    truncateSync(join(root, `data${count}`), 10_000_000);
  }
  const tracked = await changesIn(root);
  expect([pathsIn(tracked), tracked.omitted[0]]).toEqual([["a"], "b"]);
});

test("a touched file under a filter has not changed, and no filtered file's plain text is sent", async () => {
  const { root } = useTree({ ".gitattributes": "*.key filter=rot\n" });
  commitAll(root)("config", "filter.rot.clean", "tr a-z n-za-m");
  writeFiles(root, { "a.key": "secret\n" });
  commitAll(root);
  utimesSync(join(root, "a.key"), 1, 1);
  expect(await changesIn(root)).toContain("no uncommitted changes");
  writeFiles(root, { "a.key": "new secret\n", "b.key": "secret\n" });
  const changes = await changesIn(root);
  expect([pathsIn(changes), changes.omitted]).toEqual([["a.key", "b.key"], []]);
  expect(JSON.stringify(changes)).not.toContain("secret");
});

test("a shallow clone that lacks the base says so", async () => {
  const { root, home } = useTree({ a: "1\n" });
  const git = commitAll(root);
  git("switch", "--create", "work");
  git("commit", "--allow-empty", "--message=Work");
  git("clone", "--depth=1", "--no-single-branch", `file://${root}`, join(home, "clone"));
  expect(await changesIn(join(home, "clone"), "origin/main")).toContain("no base: this shallow clone");
});
