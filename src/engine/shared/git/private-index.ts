import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { GitOptions, Repository } from "./repository.ts";

/** Runs git with the private index. A list goes to its standard input as `-z` wants it. */
export type IndexGit = (
  args: string[],
  input?: string | readonly string[],
  filters?: GitOptions["filters"],
) => Promise<string>;

/** Lends an index that holds `tree`, or nothing, so that the user's own stays as it is. */
export async function withIndex<T>(
  repository: Repository,
  tree: string | undefined,
  use: (git: IndexGit) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "pi-goal-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  const git: IndexGit = async (args, given = "", filters) => {
    const input = typeof given === "string" ? given : given.map((record) => `${record}\0`).join("");
    return (await repository.output(args, { signal, env, input, filters })).trimEnd();
  };
  try {
    if (tree) await git(["read-tree", tree]);
    return await use(git);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
