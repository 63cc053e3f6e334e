// A background goal's own git worktree: <agent folder>/sidekicks/worktrees/<goal>/<the checkout's name>.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CHECKOUT_FILE } from "../../../base/project.ts";
import { openRepository, type Repository } from "../../shared/git/repository.ts";
import { WorkTree } from "../../shared/git/work-tree.ts";
import type { GoalWorktree } from "../schema.ts";
import { copyInto, includedFiles } from "./copies.ts";
import type { WorktreeSource } from "./setup.ts";

const MOST_MISSING = 30;

export async function repositoryAt(cwd: string): Promise<Repository> {
  const opened = await openRepository(cwd);
  if (opened.kind === "failed") throw new Error(opened.reason);
  return opened.repository;
}

/** The top of the repository that `cwd` lies in, or else `cwd`. */
export async function repositoryRootOf(cwd: string): Promise<string> {
  const opened = await openRepository(cwd);
  return opened.kind === "open" ? opened.repository.root : cwd;
}

/** Resolves with the paths that the checkout has and the worktree lacks. No goal may have worked in it yet. */
export async function makeWorktree(worktree: GoalWorktree, source: WorktreeSource): Promise<string[]> {
  const { root, checkout, branch } = worktree;
  const home = dirname(root);
  await deleteWorktree(worktree);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(join(home, CHECKOUT_FILE), checkout);
  // Pi reads the instruction files of every folder above its own.
  const outer = source.outerInstructions.filter(existsSync).map((file) => readFileSync(file, "utf8"));
  if (outer.length > 0) writeFileSync(join(home, "AGENTS.md"), outer.join("\n\n"));

  const original = await WorkTree.open({ cwd: checkout, sessions: "" });
  await original.repository.output(["worktree", "add", "--no-checkout", "--", root, branch]);
  const repository = await repositoryAt(root);
  await repository.output(["read-tree", "-u", "--reset", "--no-recurse-submodules", source.tree], {
    filters: "smudge",
  });
  // What was uncommitted in the checkout is so here too.
  await repository.output(["reset", "--quiet"], { filters: "clean" });

  const { ignored, uncovered } = await original.status();
  const left = uncovered.map(({ path }) => path);
  const copies = [...source.copies, ...left.filter((path) => !path.endsWith("/"))];
  for (const path of [...copies, ...(await includedFiles(original.repository))]) copyInto(worktree, path);
  const missing = [
    ...ignored.filter((path) => !existsSync(join(root, path))),
    ...left.filter((path) => path.endsWith("/")),
  ];
  return missing.sort((a, b) => a.split("/").length - b.split("/").length).slice(0, MOST_MISSING);
}

/** Drops from `missing` what --setup has made. An empty folder is what git leaves of a submodule. */
export function stillMissing(worktree: GoalWorktree): GoalWorktree {
  const isThere = (path: string): boolean =>
    existsSync(path) && (!statSync(path).isDirectory() || readdirSync(path).length > 0);
  return { ...worktree, missing: worktree.missing.filter((path) => !isThere(join(worktree.root, path))) };
}

/** Without its `.git` file, git would take a repository further up for the goal's. */
export function isIntact({ root }: GoalWorktree): boolean {
  return existsSync(join(root, ".git"));
}

/** The branch stays. */
export async function deleteWorktree({ root, checkout }: GoalWorktree): Promise<void> {
  const home = dirname(root);
  // The path comes from a record, or from a session file that anybody may have written.
  if (!/^goal_\w+$/.test(basename(home)) || !existsSync(join(home, CHECKOUT_FILE))) return;
  rmSync(root, { recursive: true, force: true });
  const opened = await openRepository(checkout);
  // `git worktree prune` would also forget the user's own worktrees on a disk that is away.
  if (opened.kind === "open") await opened.repository.run(["worktree", "remove", "--force", "--force", "--", root]);
  rmSync(home, { recursive: true, force: true });
}
