import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { withinLimits } from "../../../../src/engine/shared/git/snapshot.ts";
import { coveredChange, mergeChange, reversed } from "../../../../src/engine/shared/git/trees.ts";
import { WorkTree } from "../../../../src/engine/shared/git/work-tree.ts";
import { writeTree } from "../../../../src/engine/shared/git/write-tree.ts";
import { commitAll } from "../../../support/git.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { useTree } from "../read-only/support.ts";

/** `takeBack` runs some work, and then merges it out of the files again. */
function repository(files = {}) {
  const { root, home } = useTree(files);
  const git = commitAll(root);
  const open = () => WorkTree.open({ cwd: root, sessions: home });
  const capture = async () => (await open()).capture();
  const sh = (script: string) => execFileSync("sh", ["-ec", script], { cwd: root, encoding: "latin1" });
  const takeBack = async (work: string, since = "") => {
    const [workTree, before] = [await open(), await capture()];
    sh(work);
    const change = await coveredChange(workTree.repository, before, await capture());
    sh(since);
    const now = await capture();
    const { tree, conflicts } = await mergeChange(workTree.repository, reversed(change), now.tree);
    if (conflicts.length === 0) await writeTree(workTree, now, tree, { writer: "test", copies: home });
    return { conflicts, skipped: change.skipped.map(({ path, why }) => `${path}: ${why}`) };
  };
  const state = () => sh("find . -path ./.git -prune -o -printf '%p %m %l\\n' -type f -exec cksum {} + | sort");
  return { root, git, sh, capture, takeBack, state, read: (path) => fs.readFileSync(join(root, path), "utf8") };
}

test("large and binary files, links, modes, renames and CRLF come back exactly, and other files keep their times", async () => {
  const { root, sh, takeBack, state } = repository({ run: "x\n", old: "moved\n", "d/x": "x", same: "s", key: "k" });
  writeFiles(root, { big: Buffer.alloc(6e6, "x\n"), bin: Buffer.from([0, 255, 13, 10]), 'dos "é"\n': "a\r\nb\r\n" });
  sh("ln -s run link; chmod +x run; chmod 600 key; touch -d 2020-01-01 same");
  const [before, index] = [state(), fs.readFileSync(join(root, ".git/index"))];
  const work = `echo >> big; echo >> bin; rm dos*; ln -sf old link; chmod -x run; mv old new; echo >> key
    rm -r d; echo file > d; mkdir -p a/b; echo > a/b/c`;
  expect(await takeBack(work)).toEqual({ conflicts: [], skipped: [] });
  expect(state()).toBe(before);
  expect(fs.statSync(join(root, "same")).mtime.getFullYear()).toBe(2020);
  expect(fs.readFileSync(join(root, ".git/index"))).toEqual(index);
});

test("what a snapshot does not cover is named and left alone, even once it is committed", async () => {
  const { root, git, sh, takeBack, capture, read } = repository({
    ".gitattributes": "*.key filter=broken\n",
    ".gitignore": ".env\n",
    ".gitmodules": '[submodule "lib"]\npath = lib\n',
    grows: "small",
  });
  git("config", "filter.broken.clean", "false");
  writeFiles(root, { ".env": "secret", "nested/a": "1" });
  commitAll(join(root, "nested"));
  const work = `head -c 11000000 /dev/zero > grows; echo plain > a.key; echo > "$(printf 'caf\\351')"; echo 2 > nested/a
    : > .gitignore; echo new > new; git add .env caf*; git -c user.name=M -c user.email=m@example.com commit -qm Work`;
  expect((await takeBack(work)).skipped.sort()).toEqual([
    ".env: ignored",
    "a.key: its filter failed",
    "caf\uFFFD: its name is not UTF-8",
    "grows: over 10 MB",
    "nested/: another repository",
  ]);
  expect((await capture()).uncovered.map(({ path, why }) => `${path}: ${why}`)).toEqual(
    expect.arrayContaining(["lib/: a submodule", "nested/: another repository"]),
  );
  expect([read(".env"), read("a.key"), read("grows").length, read("nested/a")]).toEqual([
    "secret",
    "plain\n",
    11e6,
    "2\n",
  ]);
  expect(sh("ls")).toBe("a.key\ncaf\xe9\ngrows\nnested\n");
});

test("a submodule is named only when something has changed inside it", async () => {
  const { root, takeBack } = repository({ ".gitmodules": '[submodule "lib"]\npath = lib\n' });
  writeFiles(root, { "lib/a": "1\n" });
  commitAll(join(root, "lib"));
  commitAll(root);
  expect((await takeBack("echo > new")).skipped).toEqual([]);
  expect((await takeBack("echo 2 > lib/a")).skipped).toEqual(["lib/: a submodule"]);
});

test("files go through the repository's filters, so a touched one is unchanged and no plain text is stored", async () => {
  const { root, git, sh, capture, takeBack, read } = repository({ ".gitattributes": "*.key filter=rot\n" });
  for (const kind of ["clean", "smudge"]) git("config", `filter.rot.${kind}`, "tr a-z n-za-m");
  writeFiles(root, { "a.key": "secret\n" });
  commitAll(root);
  sh("touch -d 2020-01-01 a.key");
  expect((await capture()).tree).toBe(git("rev-parse", "HEAD^{tree}").trim());
  await takeBack("echo hidden > a.key");
  expect(read("a.key")).toBe("secret\n");
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/secret|hidden/);

  git("config", "filter.rot.smudge", "false");
  await expect(takeBack("echo hidden > a.key; echo > b")).rejects.toThrow("filter");
  expect(sh("ls -A; cat a.key")).toBe(".git\n.gitattributes\na.key\nb\nhidden\n");
});

test("a file that git does not see is never written over, and the files before it are put back", async () => {
  const { sh, takeBack } = repository({ a: "1\n", gone: "1\n" });
  sh("echo 1 > z");
  const ignoredInTheWay = takeBack("echo 2 > a; echo > added; rm gone z", "echo z > .git/info/exclude; echo mine > z");
  await expect(ignoredInTheWay).rejects.toThrow("what is now in z is not recorded");
  expect(sh("ls -A; cat a z")).toBe(".git\na\nadded\nz\n2\nmine\n");
  const hidden = takeBack(
    "echo 3 > a",
    "git -c user.name=M -c user.email=m@example.com commit -qm Work a; git update-index --assume-unchanged a; echo mine > a",
  );
  await expect(hidden).rejects.toThrow("what is now in a is not recorded");
});

test("6,000 unignored files are covered, and past the cap only the folder to blame is left out", () => {
  const many = (folder, count, size) =>
    Array.from({ length: count }, (_, at) => ({ path: `${folder}${at}`, stats: { size, mtimeMs: 0 } as fs.Stats }));
  expect(withinLimits(many("out/", 6000, 100)).uncovered).toEqual([]);
  const files = [...many("src/data/a/", 1000, 5e6), ...many("src/data/b/", 1000, 5e6), ...many("src/new", 3, 100)];
  const { dirty, uncovered } = withinLimits(files);
  expect([dirty.length, uncovered]).toMatchObject([3, [{ path: "src/data/", why: expect.stringContaining("100 MB") }]]);
  expect(() => withinLimits(many("", 10_001, 1))).toThrow("over 10,000 files");
});

test("in a home folder only tracked files are stored, and another user's repository is refused with the reason", async () => {
  const { root, git, capture } = repository({ ".profile": "1" });
  vi.stubEnv("HOME", root);
  writeFiles(root, { ".profile": "2", ".ssh/key": "secret" });
  const { tree, uncovered } = await capture();
  expect(git("ls-tree", "-r", "--name-only", tree)).toBe(".profile\n");
  expect(uncovered).toEqual([{ path: "untracked files", why: "this is your home folder" }]);
  vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
  await expect(capture()).rejects.toThrow("belongs to another user");
});

test.skipIf(process.getuid?.() === 0)("one unreadable file costs that file alone", async () => {
  const { git, sh, capture } = repository();
  sh("echo > a; echo > b; echo > c; chmod 0 b");
  const { tree, uncovered } = await capture();
  expect(git("ls-tree", "--name-only", tree)).toBe("a\nc\n");
  expect(uncovered).toMatchObject([{ path: "b", why: "it cannot be read" }]);
});
