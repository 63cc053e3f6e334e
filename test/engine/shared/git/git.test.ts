import { chmodSync, existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cutDiff, PATCH_OPTIONS, splitPatch } from "../../../../src/engine/shared/git/diff.ts";
import { openRepository } from "../../../../src/engine/shared/git/repository.ts";
import { commitAll } from "../../../support/git.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { useTree } from "../read-only/support.ts";

const open = async (cwd) => ((await openRepository(cwd)) as any).repository;

test("git runs no driver, filter, monitor or hook of the repository's, and leaves the index alone", async () => {
  const attributes = "a filter=one diff=one\nb filter=t=w'o\n";
  const { home, root } = useTree({ a: "1\n", b: "1\n", same: "1\n", ".gitattributes": attributes });
  const git = commitAll(root);
  const program = join(root, ".git/hooks/post-index-change");
  writeFiles(root, { ".git/hooks/post-index-change": `#!/bin/sh\n: > "${home}/ran"\n`, a: "2\n", b: "2\n" });
  chmodSync(program, 0o755);
  utimesSync(join(root, "same"), 1, 1);
  const keys = "diff.external diff.one.command diff.one.textconv filter.one.clean filter.t=w'o.process core.fsmonitor";
  for (const key of keys.split(" ")) git("config", key, program);
  git("config", "filter.one.required", "true");
  const index = readFileSync(join(root, ".git/index"));

  const repository = await open(root);
  const { stdout } = await repository.run(["diff", ...PATCH_OPTIONS, "HEAD"]);
  expect(splitPatch(stdout).map(({ path }) => path)).toEqual(["a", "b"]);
  expect(await repository.run(["status", "--porcelain"])).toEqual({ kind: "done", stdout: " M a\n M b\n" });
  const env = { GIT_INDEX_FILE: join(home, "index") };
  expect((await repository.run(["add", "--all"], { env })).kind).toBe("done");
  expect(existsSync(join(home, "ran"))).toBe(false);
  expect(readFileSync(join(root, ".git/index"))).toEqual(index);
});

test("a folder outside git, a failed command and a missing git each give their cause", async () => {
  const { root } = useTree();
  expect(await openRepository(root)).toMatchObject({ reason: expect.stringContaining("not a git repository") });
  commitAll(root);
  const failed = await (await open(root)).run(["rev-parse", "--verify", "gone"]);
  expect(failed).toEqual({ kind: "failed", reason: "Needed a single revision", status: 128 });
  vi.stubEnv("PATH", "");
  expect(await openRepository(root)).toEqual({ kind: "failed", reason: "git is not installed" });
});

test("a patch splits into its files, whatever their names and text", async () => {
  const names = ["a b/c d", 'q"\n\x01', "한글"];
  const { root } = useTree({ old: "moved\n" });
  const git = commitAll(root);
  writeFiles(root, Object.fromEntries(names.map((name) => [name, "x\rdiff --git a/x b/x\ndiff --git a/y b/y\n"])));
  git("mv", "old", "new name");
  git("add", "--all");
  const { stdout } = await (await open(root)).run(["diff-index", ...PATCH_OPTIONS, "-M", "HEAD"]);
  const files = splitPatch(stdout);
  expect(files.map(({ path }) => path)).toEqual([names[0], "new name", names[1], names[2]]);
  expect(files.map(({ text }) => text).join("")).toBe(stdout);
});

test("a diff is cut by whole files, the largest first, and names the rest", () => {
  const files = [90, 40, 500, 30].map((size) => ({ path: `f${size}`, text: "x".repeat(size) }));
  expect(cutDiff(files, 100)).toEqual({ files: [files[1], files[3]], omitted: ["f90", "f500"] });
  expect(cutDiff(files, 660)).toEqual({ files, omitted: [] });
});
