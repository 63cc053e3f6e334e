// The goal's view of a git work tree. It writes objects and a private index, and touches nothing else in the repository.
import { fstatSync, type Stats } from "node:fs";
import { lstat, mkdtemp, realpath, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type FilePatch, PATCH_OPTIONS, splitPatch } from "./diff.ts";
import { type GitOptions, nullSeparated, openRepository, type Repository } from "./repository.ts";
import type { FileChange } from "./file-change.ts";
import { GENERATED, inBatches, nameFrom } from "./files.ts";

export interface Folders {
  cwd: string;
  /** Pi's session files grow with every step, and may lie inside the repository. */
  sessions: string;
}

/** A path that differs from the last commit, or is untracked. */
export interface DirtyFile {
  /** From the top of the work tree. */
  path: string;
  /** Missing for a deleted file. */
  stats?: Stats;
}

const MOST_DIRTY_FILES = 5000;
const LARGEST_STORED_BYTES = 5 * 2 ** 20;
const KINDS: Record<string, FileChange["kind"]> = { A: "added", D: "deleted", R: "renamed" };

/** Its functions reject, with one line that says why, when git fails. */
export class WorkTree {
  readonly root: string;
  readonly #repository: Repository;
  readonly #folders: Folders;

  private constructor(repository: Repository, folders: Folders) {
    this.root = repository.root;
    this.#repository = repository;
    this.#folders = folders;
  }

  static async open(folders: Folders, signal?: AbortSignal): Promise<WorkTree> {
    const opened = await openRepository(folders.cwd, signal);
    if (opened.kind === "failed") throw new Error(opened.reason.replace(/ \(or any .*/, ""));
    const [cwd, sessions] = [await realpath(folders.cwd), await realpath(folders.sessions).catch(() => "")];
    const tree = new WorkTree(opened.repository, { cwd, sessions });
    if (cwd !== tree.root && (await tree.ignored(["."], signal)).size > 0) throw new Error("git ignores this folder");
    return tree;
  }

  /** The last commit, if there is one, and what differs from it. Costs one `git status`. */
  async status(signal?: AbortSignal): Promise<{ commit?: string; dirty: DirtyFile[] }> {
    const { cwd, sessions } = this.#folders;
    // A repository of dotfiles would have git walk the whole home folder.
    const scope = this.root === homedir() ? [cwd] : [];
    const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
    const printed = await this.#git(["status", ...options, "--ignore-submodules=dirty", "--", ...scope], { signal });
    const records = nullSeparated(printed);
    const commit = records.map((record) => /^# branch\.oid (\w+)$/.exec(record)?.[1]).find(Boolean);
    const paths = records.flatMap((record) => {
      const path = /^(?:\?|1(?: \S+){7}|u(?: \S+){9}) (.*)/s.exec(record)?.[1];
      // An untracked path that ends in a slash is another repository.
      return !path || (record.startsWith("?") && (GENERATED.test(path) || path.endsWith("/"))) ? [] : [path];
    });
    if (paths.length > MOST_DIRTY_FILES) throw new Error("over 5,000 files are uncommitted and not in .gitignore");
    const files = await inBatches(paths, async (path) => ({
      path,
      stats: await lstat(join(this.root, path)).catch(() => undefined),
    }));
    // As in `nohup pi -p …`, Pi's own output may go to a file here.
    const outputs = [fstatSync(1), fstatSync(2)].filter((output) => output.isFile());
    const isPis = ({ path, stats }: DirtyFile): boolean =>
      (path.endsWith(".jsonl") && dirname(join(this.root, path)) === sessions) ||
      outputs.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino);
    return { commit, dirty: files.filter((file) => !isPis(file)) };
  }

  async treeOf(commit: string, signal?: AbortSignal): Promise<string> {
    return (await this.#git(["rev-parse", `${commit}^{tree}`], { signal })).trim();
  }

  /** Stores the files as they are now, and returns the id of that tree. */
  async snapshot(signal?: AbortSignal): Promise<string> {
    const { commit, dirty } = await this.status(signal);
    if (commit && dirty.length === 0) return this.treeOf(commit, signal);
    const folder = await mkdtemp(join(tmpdir(), "pi-goal-"));
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    const config = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"];
    const git = (args: string[], input?: string): Promise<string> =>
      this.#git([...config, ...args], { signal, env, input });
    const isLarge = ({ stats }: DirtyFile): boolean => (stats?.size ?? 0) > LARGEST_STORED_BYTES;
    try {
      await git(["read-tree", commit ?? "--empty"]);
      // Deletions go first: a deleted folder's place may have been taken by a file or a link.
      const update = (options: string[], files: DirtyFile[]): Promise<string> =>
        git(["update-index", ...options, "-z", "--stdin"], files.map(({ path }) => `${path}\0`).join(""));
      await update(
        ["--force-remove"],
        dirty.filter(({ stats }) => !stats),
      );
      const present = dirty.filter(({ stats }) => stats);
      await update(
        ["--add", "--remove", "--replace"],
        present.filter((file) => !isLarge(file)),
      );
      // A data set would bloat the repository, so a short binary note of its size and time stands for it.
      for (const { path, stats } of present.filter(isLarge)) {
        const blob = await git(["hash-object", "-w", "--stdin"], `\0${stats?.size} ${stats?.mtimeMs}`);
        await git(["update-index", "--add", "--replace", "--cacheinfo", `100644,${blob.trim()},${path}`]);
      }
      return (await git(["write-tree"])).trim();
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** What differs between two snapshots. */
  async changes(from: string, to: string, signal?: AbortSignal): Promise<FileChange[]> {
    const printed = await this.#git(["diff-tree", "-r", "-M", "-z", "--raw", "--numstat", from, to], { signal });
    const fields = nullSeparated(printed).values();
    const changes: FileChange[] = [];
    let counted = 0;
    // Git lists every file once with its kind of change, and then again in the same order with its line counts.
    for (const field of fields) {
      if (field.startsWith(":")) {
        const kind = KINDS[field.split(" ")[4]?.charAt(0) ?? ""] ?? "changed";
        const earlier = kind === "renamed" ? { from: this.#name(fields.next().value) } : {};
        changes.push({ ...earlier, path: this.#name(fields.next().value), kind });
        continue;
      }
      const change = changes[counted++];
      const [added, removed] = field.split("\t", 2).map(Number) as [number, number];
      if (change && !Number.isNaN(added)) change.lines = { added, removed };
      // A rename's two paths follow as fields of their own.
      for (let skipped = 0; change?.from && skipped < 2; skipped++) fields.next();
    }
    return changes;
  }

  /** The patch between two snapshots, for the files inside the working directory. */
  async patch(from: string, to: string, contextLines: number, signal?: AbortSignal): Promise<FilePatch[]> {
    const prefix = nameFrom(this.root, this.#folders.cwd);
    const options = [...PATCH_OPTIONS, `--unified=${contextLines}`, ...(prefix ? [`--relative=${prefix}/`] : [])];
    return splitPatch(await this.#git(["diff-tree", "-r", "-M", ...options, from, to], { signal }));
  }

  /** Those of `names`, which are from the working directory, that git ignores. */
  async ignored(names: readonly string[], signal?: AbortSignal): Promise<Set<string>> {
    const args = ["--no-literal-pathspecs", "-C", this.#folders.cwd, "check-ignore", "-z", "--stdin"];
    const result = await this.#repository.run(args, { signal, input: names.map((name) => `./${name}\0`).join("") });
    return new Set(result.kind === "failed" ? [] : nullSeparated(result.stdout).map((name) => name.slice(2)));
  }

  #name(path = ""): string {
    return nameFrom(this.#folders.cwd, join(this.root, path));
  }

  async #git(args: string[], options: GitOptions): Promise<string> {
    const result = await this.#repository.run(args, options);
    if (result.kind === "done") return result.stdout;
    throw new Error(result.kind === "failed" ? result.reason : "the changes are too large to list");
  }
}
