import { join } from "node:path";
import { hashFile, hashText, inBatches } from "../../shared/git/files.ts";
import type { DirtyFile } from "../../shared/git/snapshot.ts";
import { treeOf } from "../../shared/git/trees.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";

const LARGEST_READ_BYTES = 2 ** 20;

/** Tells whether a step changed the files, at the cost of one `git status`. It writes nothing. */
export class ChangeTracker {
  readonly #folders: Folders;
  #workTree: Promise<WorkTree> | undefined;
  #head = { commit: "", tree: "" };
  /** By path, so that a file is read again only when its size or time has changed. */
  #hashes = new Map<string, { stamp: string; hash: string }>();

  constructor(folders: Folders) {
    this.#folders = folders;
  }

  /** A digest of the files' content, which touching a file or an empty commit leaves equal. Undefined outside git. */
  fingerprint(signal?: AbortSignal): Promise<string | undefined> {
    return this.#state(signal).catch(() => undefined);
  }

  async #state(signal?: AbortSignal): Promise<string> {
    const workTree = await (this.#workTree ??= WorkTree.open(this.#folders));
    const { head: commit, dirty, uncovered } = await workTree.status(signal);
    if (commit && commit !== this.#head.commit)
      this.#head = { commit, tree: await treeOf(workTree.repository, commit) };
    const read = async ({ path, stats }: DirtyFile): Promise<[string, { stamp: string; hash: string }]> => {
      const stamp = stats ? `${stats.size} ${stats.mtimeMs}` : "deleted";
      const known = this.#hashes.get(path);
      if (known?.stamp === stamp) return [path, known];
      const readable = stats && stats.size <= LARGEST_READ_BYTES;
      return [path, { stamp, hash: (readable && (await hashFile(join(workTree.root, path)))) || stamp }];
    };
    this.#hashes = new Map(await inBatches(dirty, read));
    const files = [...this.#hashes].map(([path, { hash }]) => `${path}\0${hash}`).sort();
    return hashText([this.#head.tree, ...files, JSON.stringify(uncovered)].join("\0"));
  }
}
