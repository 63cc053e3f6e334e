import { isDeepStrictEqual } from "node:util";
import type { Repository } from "../../shared/git/repository.ts";
import type { Snapshot } from "../../shared/git/snapshot.ts";
import { coveredChange, mergeChange, pathChanges, withPaths } from "../../shared/git/trees.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";
import { appendCheckpoint, type Checkpoint, readCheckpoints } from "./checkpoint.ts";
import { keepObjects } from "./refs.ts";

export type CheckpointCause = Pick<Checkpoint, "by" | "running" | "steps" | "targets" | "base">;

/** One goal's checkpoints, and the work tree that the next is taken of. Its functions reject with one line. */
export class History {
  readonly folder: GoalFolder;
  readonly folders: Folders;
  readonly workTree: WorkTree;
  readonly checkpoints: Checkpoint[];
  readonly #now: () => number;

  private constructor(folder: GoalFolder, folders: Folders, workTree: WorkTree, now: () => number) {
    this.folder = folder;
    this.folders = folders;
    this.workTree = workTree;
    this.checkpoints = readCheckpoints(folder);
    this.#now = now;
  }

  static async open(folder: GoalFolder, folders: Folders, now: () => number): Promise<History> {
    return new History(folder, folders, await WorkTree.open(folders), now);
  }

  /** The same history, going on in another work tree of the repository. */
  movedTo(cwd: string): Promise<History> {
    return History.open(this.folder, { ...this.folders, cwd }, this.#now);
  }

  get repository(): Repository {
    return this.workTree.repository;
  }

  get last(): Checkpoint | undefined {
    return this.checkpoints.at(-1);
  }

  /** The files as they would be without the goal. */
  get base(): Snapshot | undefined {
    return this.checkpoints.findLast(({ base }) => base)?.base;
  }

  /** Who has changed the files since the last checkpoint, for a goal that is not known to have run since. */
  get idleCause(): CheckpointCause {
    return { by: this.last?.running ? "unknown" : "user", running: false };
  }

  /** The change that led to a checkpoint. */
  changeOf({ index, files }: Checkpoint): ReturnType<typeof coveredChange> {
    return coveredChange(this.repository, this.checkpoints[index - 1]?.files ?? files, files);
  }

  /** Records the files as they are now, unless that would tell nothing new. */
  async record(cause: CheckpointCause): Promise<Snapshot> {
    const { last } = this;
    const files = await this.workTree.capture();
    const same = last?.files.tree === files.tree && isDeepStrictEqual(last.files.uncovered, files.uncovered);
    if (same && last.running === cause.running && last.cwd === this.folders.cwd) return files;
    const isOthers = !last || (!same && (cause.by === "user" || cause.by === "suite"));
    const base = cause.base ?? (isOthers ? await this.#baseAfter(files) : undefined);
    const start = last ? undefined : files.head;
    await this.keep([files.tree, base?.tree, start].filter((id) => id !== undefined));
    this.add({ ...cause, files, base });
    return files;
  }

  keep(ids: readonly string[]): Promise<void> {
    return keepObjects(this.repository, this.folder, ids);
  }

  /** With an `index`, it takes that checkpoint's place. */
  add(fields: Omit<Checkpoint, "index" | "at" | "cwd"> & { index?: number }): Checkpoint {
    const checkpoint = { index: this.checkpoints.length, at: this.#now(), cwd: this.folders.cwd, ...fields };
    appendCheckpoint(this.folder, checkpoint);
    return (this.checkpoints[checkpoint.index] = checkpoint);
  }

  /** The base, with what others have changed since the last checkpoint. An edit of the goal's own lines stays the goal's. */
  async #baseAfter(files: Snapshot): Promise<Snapshot> {
    const { base, last, repository } = this;
    if (!base || !last) return files;
    const change = await coveredChange(repository, last.files, files);
    const edits = await pathChanges(repository, change);
    const own = new Set((await pathChanges(repository, { from: base.tree, to: change.from })).map(({ path }) => path));
    const whole = edits.filter(({ path, kind }) => kind !== "changed" || !own.has(path));
    const merged =
      whole.length < edits.length && (await mergeChange(repository, change, base.tree).catch(() => false as const));
    const skipped = new Set(change.skipped.map(({ path }) => path));
    return {
      tree: await withPaths(repository, merged ? merged.tree : base.tree, whole, "to"),
      uncovered: [
        ...base.uncovered.filter(({ path }) => !skipped.has(path)),
        ...files.uncovered.filter(({ path }) => skipped.has(path)),
      ],
      ignored: [...new Set([...base.ignored, ...files.ignored])],
    };
  }
}
