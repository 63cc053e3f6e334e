import { glob, readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { GENERATED, hashFile, inBatches, nameFrom } from "../../../shared/git/files.ts";
import { type Folders, WorkTree } from "../../../shared/git/work-tree.ts";

/** Content hashes, by path from the working directory. */
export type Hashes = Record<string, string>;

const MOST_FILES = 5000;
const MOST_MATCHES = 50_000;

/** Records the files that a `--protect` pattern matches now. Rejects, with advice, if there are none or too many. */
export async function hashMatches(folders: Folders, pattern: string): Promise<Hashes> {
  const { cwd } = folders;
  const workTree = await WorkTree.open(folders).catch(() => undefined);
  const tooMany = new Error(`--protect ${pattern} matches over 5,000 files. Use a narrower pattern.`);
  const matches = new Set<string>();
  for await (const path of matchingFiles(cwd, pattern))
    if (matches.add(nameFrom(cwd, path)).size > MOST_MATCHES) throw tooMany;
  // Running the tests rewrites ignored files among them. A pattern that matches nothing else, such as .env, means those.
  const ignored = (await workTree?.ignored([...matches])) ?? new Set<string>();
  const names = [...matches].filter((name) => ignored.size === matches.size || !ignored.has(name));
  if (names.length > MOST_FILES) throw tooMany;
  const hashed = await inBatches(names, async (name) => [name, await hashFile(resolve(cwd, name))] as const);
  const files = hashed.filter((file): file is [string, string] => file[1] !== undefined);
  if (files.length === 0) throw new Error(`--protect ${pattern} matches no file in ${cwd}.`);
  return Object.fromEntries(files);
}

/** A path that exists is taken as it is. A pattern without a slash matches at any depth, and a folder stands for its files. */
async function* matchingFiles(cwd: string, pattern: string): AsyncGenerator<string> {
  const exists = await stat(resolve(cwd, pattern)).catch(() => undefined);
  const anywhere = /[/\\]./.test(pattern) ? pattern : `**/${pattern}`;
  const folders = new Set<string>();
  async function* filesOf(path: string): AsyncGenerator<string> {
    if (folders.has(path)) return;
    const entries = await readdir(path, { withFileTypes: true }).catch(() => undefined);
    if (!entries) return yield path;
    folders.add(path);
    for (const entry of entries.filter(({ name }) => !GENERATED.test(name))) {
      if (entry.isDirectory()) yield* filesOf(join(path, entry.name));
      else yield join(path, entry.name);
    }
  }
  const exclude = (path: string): boolean => GENERATED.test(path);
  for await (const match of exists ? [pattern] : glob(anywhere, { cwd, exclude })) {
    if (exists || !exclude(match)) yield* filesOf(resolve(cwd, match));
  }
}
