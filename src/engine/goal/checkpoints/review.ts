// What the review shows. Nothing here changes a file.
import { createStore } from "../../../base/store.ts";
import { errorText } from "../../../base/text/plain.ts";
import { PATCH_OPTIONS } from "../../shared/git/diff.ts";
import type { FileChange } from "../../shared/git/file-change.ts";
import { describeUncovered } from "../../shared/git/snapshot.ts";
import type { CoveredChange, TreeChange } from "../../shared/git/trees.ts";
import type { Goal } from "../goal.ts";
import { isUndone } from "../plan.ts";
import { changeOfEntry, titleOf, wholeChange, type WorkEntry, workEntries } from "./entries.ts";
import type { History } from "./history.ts";

export interface ReviewRow {
  /** What undo takes. */
  name: string;
  title: string;
  /** The model's words. */
  notes: string[];
  flags: string[];
  undone: boolean;
  /** Missing until they are counted. */
  files?: FileChange[];
}

export const UNCERTAIN = "may hold your own edits, since a checkpoint before it is missing";

/** The whole work first, then each entry, then the steps that changed no file. */
export class Review {
  readonly rows = createStore<readonly ReviewRow[]>([]);
  readonly #history: History;
  readonly #warnings: readonly string[];
  readonly #entries: WorkEntry[];
  readonly #changes: Promise<CoveredChange>[] = [];
  readonly #patches = new Map<FileChange, Promise<string[]>>();

  constructor(history: History, goal: Goal, warnings: readonly string[]) {
    this.#history = history;
    this.#warnings = warnings;
    this.#entries = workEntries(history.checkpoints);
    const steps = [...goal.plan.filter((step) => !isUndone(step)), ...(goal.undone?.steps ?? [])];
    const notesOf = (ids: number[]): string[] => ids.flatMap((id) => steps.find((step) => step.id === id)?.note ?? []);
    const uncovered = describeUncovered(history.last?.files.uncovered ?? []);
    const flags = [...warnings, ...(uncovered ? [`not covered: ${uncovered}`] : [])];
    const worked = this.#entries.map((entry) => ({
      name: entry.name,
      title: titleOf(entry, goal),
      notes: notesOf(entry.steps),
      flags: entry.uncertain ? [UNCERTAIN] : [],
      undone: entry.undone,
    }));
    const idle = goal.plan
      .filter(({ id }) => !this.#entries.some((entry) => entry.steps.includes(id)))
      .map(({ id, text }) => ({
        name: String(id),
        title: text,
        notes: notesOf([id]),
        flags: [],
        undone: false,
        files: [],
      }));
    this.rows.set([{ name: "all", title: goal.objective, notes: [], flags, undone: false }, ...worked, ...idle]);
  }

  /** Fills in the rows' files, one row after the other, and then reads ahead the patch that each row opens on. */
  async count(signal?: AbortSignal): Promise<void> {
    for (let index = 0; index <= this.#entries.length && !signal?.aborted; index++) {
      const { files, flags } = await this.#countRow(index).catch((error: unknown) => ({
        files: [],
        flags: [errorText(error)],
      }));
      this.rows.set(
        this.rows.get().map((row, at) => (at === index ? { ...row, files, flags: [...row.flags, ...flags] } : row)),
      );
    }
    for (const [index, { files: [first] = [] }] of this.rows.get().entries())
      if (first && !signal?.aborted) await this.lines(index, first).catch(() => {});
  }

  /** The lines of one file's patch in a row, from its first hunk on. */
  readonly lines = (index: number, file: FileChange): Promise<string[]> => {
    const patch = this.#patches.get(file) ?? this.#readPatch(index, file);
    this.#patches.set(file, patch);
    return patch;
  };

  async #readPatch(index: number, file: FileChange): Promise<string[]> {
    const { repository, folders } = this.#history;
    const { from, to } = await this.#changeOf(index);
    const paths = [file.path, ...(file.from ? [file.from] : [])];
    const patch = await repository.output([
      "-C",
      folders.cwd,
      "diff-tree",
      "-r",
      "-M",
      ...PATCH_OPTIONS,
      from,
      to,
      "--",
      ...paths,
    ]);
    const lines = patch.slice(0, -1).split("\n");
    const body = lines.findIndex((line) => line.startsWith("@@"));
    const header = lines.splice(0, body < 0 ? lines.length : body);
    return header.filter((line) => /^(?:old mode|new mode|Binary|rename)/.test(line)).concat(lines);
  }

  async #countRow(index: number): Promise<{ files: FileChange[]; flags: string[] }> {
    const { from, to, skipped } = await this.#changeOf(index);
    const files = await this.#history.workTree.changes(from, to);
    if (index === 0) return { files, flags: [] };
    const flags = this.#warnings.filter((warning) => files.some(({ path }) => names(warning, path)));
    return { files, flags: skipped.length > 0 ? [...flags, `not covered: ${describeUncovered(skipped)}`] : flags };
  }

  #changeOf(index: number): Promise<CoveredChange> {
    const entry = this.#entries[index - 1];
    return (this.#changes[index] ??= entry ? changeOfEntry(this.#history, entry) : wholeChange(this.#history));
  }
}

function names(text: string, path: string): boolean {
  return text.includes(path) && ` ${text} `.replaceAll(/[:,)]|\.(?= )/g, " ").includes(` ${path} `);
}

/** A patch for `git apply`, with every byte as it is. */
export async function patchOf({ repository }: History, { from, to }: TreeChange): Promise<Buffer> {
  const args = ["diff-tree", "-r", "-M", ...PATCH_OPTIONS, "--binary", from, to];
  return Buffer.from(await repository.output(args, { encoding: "latin1" }), "latin1");
}
