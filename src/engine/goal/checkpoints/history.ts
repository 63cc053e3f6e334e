import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { errorText } from "../../../base/text/plain.ts";
import type { Repository } from "../../shared/git/repository.ts";
import type { Snapshot, Uncovered } from "../../shared/git/snapshot.ts";
import {
  changedPaths,
  type CoveredChange,
  coveredChange,
  pathChanges,
  withEdits,
  withPaths,
} from "../../shared/git/trees.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";
import { type WriteOptions, writeTree } from "../../shared/git/write-tree.ts";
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

  filesBefore({ index, files }: Checkpoint): Snapshot {
    return this.checkpoints[index - 1]?.files ?? files;
  }

  /** The change that led to a checkpoint, in the paths that it covers and that are not to be left alone. */
  async changeOf(checkpoint: Checkpoint, leaveAlone: readonly Uncovered[] = []): Promise<CoveredChange> {
    const { files, index } = checkpoint;
    const after = { ...files, uncovered: [...leaveAlone, ...files.uncovered] };
    return coveredChange(this.repository, this.filesBefore(checkpoint), after).catch((error: unknown) => {
      throw new Error(`checkpoint ${index} or the one before it is missing or damaged (${errorText(error)})`);
    });
  }

  /** Records the files as they are now, unless that would tell nothing new. */
  async record(cause: CheckpointCause, captured?: Snapshot): Promise<Snapshot> {
    await this.finishWriting();
    const { last } = this;
    const files = captured ?? (await this.workTree.capture());
    const same = last?.files.tree === files.tree && isDeepStrictEqual(last.files.uncovered, files.uncovered);
    if (same && last.running === cause.running && last.cwd === this.folders.cwd) return files;
    const isOthers = !last || (!same && (cause.by === "user" || cause.by === "suite"));
    const base = cause.base ?? (isOthers ? await this.#baseAfter(files) : undefined);
    const start = last ? undefined : files.head;
    await keepObjects(
      this.repository,
      this.folder,
      [files.tree, base?.tree, start].filter((id) => id !== undefined),
    );
    this.#add({ ...cause, files, base });
    return files;
  }

  /**
   * Records the files as they are `now`, and then changes them to `tree`, all or nothing. Resolves with the folder of
   * copies, if a checkpoint could not hold all of a replaced file.
   */
  async write(cause: Pick<Checkpoint, "by" | "targets">, now: Snapshot, tree: string): Promise<string | undefined> {
    await this.record(this.idleCause, now);
    await keepObjects(this.repository, this.folder, [tree]);
    const { length: index } = this.checkpoints;
    const written = { ...cause, index, running: false, files: { ...now, tree } };
    const options = this.#writeOptions(index);
    try {
      await writeTree(this.workTree, now, tree, {
        ...options,
        beforeWriting: () => this.#add({ ...written, unfinished: true }),
      });
    } catch (error) {
      if (this.last?.unfinished) this.#add({ index, by: "suite", running: false, files: now });
      throw error;
    }
    this.#add(written);
    return existsSync(options.copies) ? options.copies : undefined;
  }

  /** Writes the files that a Pi did not get to before it was killed, unless they have been edited since. */
  async finishWriting(): Promise<Checkpoint | undefined> {
    const { last, repository, workTree } = this;
    if (!last?.unfinished || last.cwd !== this.folders.cwd) return undefined;
    const now = await workTree.capture();
    const edited = await changedPaths(repository, { from: this.filesBefore(last).tree, to: now.tree });
    const left = (await pathChanges(repository, { from: now.tree, to: last.files.tree })).filter(
      ({ path }) => !edited.has(path),
    );
    await writeTree(workTree, now, await withPaths(repository, now.tree, left, "to"), this.#writeOptions(last.index));
    return this.#add({ ...last, unfinished: undefined });
  }

  #writeOptions(index: number): WriteOptions {
    return { writer: this.folder.shortId, copies: join(this.folder.path, `replaced-${index}`) };
  }

  /** With an `index`, it takes that checkpoint's place. */
  #add(fields: Omit<Checkpoint, "index" | "at" | "cwd"> & { index?: number }): Checkpoint {
    const checkpoint = { index: this.checkpoints.length, at: this.#now(), cwd: this.folders.cwd, ...fields };
    appendCheckpoint(this.folder, checkpoint);
    return (this.checkpoints[checkpoint.index] = checkpoint);
  }

  /** The base, with what others have changed since the last checkpoint. An edit of the goal's own lines stays the goal's. */
  async #baseAfter(files: Snapshot): Promise<Snapshot> {
    const { base, last, repository } = this;
    if (!base || !last) return files;
    const change = await coveredChange(repository, last.files, files);
    const skipped = new Set(change.skipped.map(({ path }) => path));
    return {
      tree: await withEdits(repository, base.tree, change),
      uncovered: [
        ...base.uncovered.filter(({ path }) => !skipped.has(path)),
        ...files.uncovered.filter(({ path }) => skipped.has(path)),
      ],
      ignored: [...new Set([...base.ignored, ...files.ignored])],
    };
  }
}
