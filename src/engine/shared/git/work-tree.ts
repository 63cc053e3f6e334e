// The goal's view of a git work tree. It writes objects and a private index, and touches nothing else in the repository.
import { existsSync, fstatSync } from "node:fs";
import { lstat, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";
import { errorText } from "../../../base/text/plain.ts";
import { type FilePatch, PATCH_OPTIONS, splitPatch } from "./diff.ts";
import type { FileChange } from "./file-change.ts";
import { GENERATED, hashText, inBatches, nameFrom } from "./files.ts";
import { type IndexGit, withIndex } from "./private-index.ts";
import { nullSeparated, openRepository, type Repository } from "./repository.ts";
import { type DirtyFile, type Snapshot, stampOf, type Uncovered, withinLimits } from "./snapshot.ts";
import { treeOf } from "./trees.ts";

export interface Folders {
  cwd: string;
  /** Pi's session files grow with every step, and may lie inside the repository. */
  sessions: string;
}

const MOST_LISTED_FILES = 100_000;
const MOST_FAILED_ATTEMPTS = 100;
const KINDS: Record<string, FileChange["kind"]> = { A: "added", D: "deleted", R: "renamed" };

/** Its functions reject, with one line that says why, when git fails. */
export class WorkTree {
  readonly root: string;
  readonly repository: Repository;
  readonly #folders: Folders;

  private constructor(repository: Repository, folders: Folders) {
    this.root = repository.root;
    this.repository = repository;
    this.#folders = folders;
  }

  static async open(folders: Folders, signal?: AbortSignal): Promise<WorkTree> {
    if (!existsSync(folders.cwd)) throw new Error(`the folder ${folders.cwd} is gone`);
    const opened = await openRepository(folders.cwd, signal);
    if (opened.kind === "failed") throw new Error(opened.reason);
    const [cwd, sessions] = [await realpath(folders.cwd), await realpath(folders.sessions).catch(() => "")];
    const tree = new WorkTree(opened.repository, { cwd, sessions });
    if (cwd !== tree.root && (await tree.ignored(["."], signal)).size > 0) throw new Error("git ignores this folder");
    return tree;
  }

  /** The last commit, and what differs from it. Costs one `git status`. */
  async status(signal?: AbortSignal): Promise<Omit<Snapshot, "tree"> & { dirty: DirtyFile[] }> {
    const { cwd } = this.#folders;
    // A repository of dotfiles would have git walk the whole home folder, and store its secrets.
    const home = await realpath(homedir()).catch(() => "");
    const scope = this.root === home ? [cwd] : [];
    const others = cwd === home ? ["--untracked-files=no"] : ["--untracked-files=all", "--ignored=matching"];
    const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", ...others];
    const args = ["status", ...options, "--ignore-submodules=dirty", "--", ...scope];
    const [printed, nested] = await Promise.all([this.repository.output(args, { signal }), this.#submodules()]);
    const [paths, ignored] = [new Set<string>(), new Set<string>()];
    for (const record of nullSeparated(printed)) {
      const path = /^(?:[?!]|1(?: \S+){7}|u(?: \S+){9}) (.*)/s.exec(record)?.[1];
      if (!path) continue;
      const generated = record.startsWith("?") && GENERATED.exec(path);
      if (generated) ignored.add(path.slice(0, generated.index + generated[0].length));
      else if (record.startsWith("!")) ignored.add(path);
      else if (path.endsWith("/")) nested.push({ path, why: "another repository" });
      else paths.add(path);
    }
    if (paths.size > MOST_LISTED_FILES) throw new Error("over 100,000 files are uncommitted and not in .gitignore");
    const files = await inBatches([...paths], async (path) => ({
      path,
      stats: await lstat(join(this.root, path)).catch(() => undefined),
    }));
    const pis = this.#writtenByPi(files);
    for (const { path } of pis) ignored.add(path);
    const limited = withinLimits(files.filter((file) => !pis.includes(file)));
    const head = /^# branch\.oid (\w+)\0/.exec(printed)?.[1];
    const uncovered = [
      ...(cwd === home ? [{ path: "untracked files", why: "this is your home folder" }] : []),
      ...(await inBatches(nested, async (each) => ({ ...each, stamp: await this.#stampInside(each.path, signal) }))),
      ...limited.uncovered,
    ];
    return { head, dirty: limited.dirty, uncovered, ignored: [...ignored] };
  }

  /** Stores the files as they are now, through the repository's clean filters. */
  async capture(signal?: AbortSignal): Promise<Snapshot> {
    // The index is filled while `git status` runs, since each takes long in a large repository.
    const pending = this.status(signal);
    pending.catch(() => {});
    const head = (await this.repository.run(["rev-parse", "--verify", "--quiet", "HEAD"])).stdout?.trim();
    const store = async (git: IndexGit): Promise<Snapshot> => {
      const { dirty, ...status } = await pending;
      if (dirty.length === 0) return { ...status, tree: await treeOf(this.repository, status.head) };
      if (status.head !== head) await git(["read-tree", status.head ?? "--empty"]);
      const { present = [], deleted = [] } = Object.groupBy(dirty, ({ stats }) => (stats ? "present" : "deleted"));
      // Deletions go first: a deleted folder's place may have been taken by a file or a link.
      if (deleted.length > 0) await git(["update-index", "--force-remove", "-z", "--stdin"], pathsOf(deleted));
      const failed = await addFiles(git, present);
      return { ...status, uncovered: [...status.uncovered, ...failed], tree: await git(["write-tree"]) };
    };
    return withIndex(this.repository, head, store, signal);
  }

  /** What differs between two trees. */
  async changes(from: string, to: string, signal?: AbortSignal): Promise<FileChange[]> {
    const printed = await this.repository.output(["diff-tree", "-r", "-M", "-z", "--raw", "--numstat", from, to], {
      signal,
    });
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

  /** The patch between two trees, for the files inside the working directory. */
  async patch(from: string, to: string, contextLines: number, signal?: AbortSignal): Promise<FilePatch[]> {
    const prefix = nameFrom(this.root, this.#folders.cwd);
    const options = [...PATCH_OPTIONS, `--unified=${contextLines}`, ...(prefix ? [`--relative=${prefix}/`] : [])];
    return splitPatch(await this.repository.output(["diff-tree", "-r", "-M", ...options, from, to], { signal }));
  }

  /** Those of `names`, which are from the working directory, that git ignores. */
  async ignored(names: readonly string[], signal?: AbortSignal): Promise<Set<string>> {
    const args = ["--no-literal-pathspecs", "-C", this.#folders.cwd, "check-ignore", "-z", "--stdin"];
    const result = await this.repository.run(args, { signal, input: names.map((name) => `./${name}\0`).join("") });
    return new Set(result.kind === "failed" ? [] : nullSeparated(result.stdout).map((name) => name.slice(2)));
  }

  #name(path = ""): string {
    return nameFrom(this.#folders.cwd, join(this.root, path));
  }

  async #submodules(): Promise<Uncovered[]> {
    if (!existsSync(join(this.root, ".gitmodules"))) return [];
    const { stdout = "" } = await this.repository.run([
      "config",
      "-z",
      "-f",
      ".gitmodules",
      "--get-regexp",
      "\\.path$",
    ]);
    return nullSeparated(stdout).map((record) => ({ path: `${record.replace(/.*\n/, "")}/`, why: "a submodule" }));
  }

  /** Differs once anything has changed in a submodule or another repository. Nothing if that cannot be told. */
  async #stampInside(path: string, signal?: AbortSignal): Promise<string | undefined> {
    const cwd = join(this.root, path);
    try {
      if (!existsSync(join(cwd, ".git"))) return "not checked out";
      const inner = await WorkTree.open({ ...this.#folders, cwd }, signal);
      if (!inner.root.startsWith(join(this.root, sep))) return undefined;
      const { head, dirty, uncovered } = await inner.status(signal);
      return hashText(JSON.stringify([head, pathsOf(dirty), stampOf(dirty), uncovered]));
    } catch {
      return undefined;
    }
  }

  #writtenByPi(files: readonly DirtyFile[]): DirtyFile[] {
    // As in `nohup pi -p …`, Pi's own output may go to a file here.
    const outputs = [fstatSync(1), fstatSync(2)].filter((output) => output.isFile());
    return files.filter(
      ({ path, stats }) =>
        (path.endsWith(".jsonl") && dirname(join(this.root, path)) === this.#folders.sessions) ||
        outputs.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino),
    );
  }
}

function pathsOf(files: readonly DirtyFile[]): string[] {
  return files.map(({ path }) => path);
}

/** Git gives up at the first file that it cannot read or filter, so such files are found by halving. Returns them. */
async function addFiles(git: IndexGit, files: DirtyFile[]): Promise<Uncovered[]> {
  const failed: Uncovered[] = [];
  const batches = files.length > 0 ? [files] : [];
  let failures = 0;
  for (const batch of batches) {
    try {
      await git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], pathsOf(batch), "clean");
    } catch (error) {
      const reason = errorText(error);
      if (!/filter|open\(|unable to process path|is a directory|unsupported file type/i.test(reason)) throw error;
      const why = reason.includes("filter") ? "its filter failed" : "it cannot be read";
      const half = Math.floor(batch.length / 2);
      if (half > 0 && failures++ < MOST_FAILED_ATTEMPTS) batches.push(batch.slice(0, half), batch.slice(half));
      else failed.push(...batch.map((file) => ({ path: file.path, why, stamp: stampOf([file]) })));
    }
  }
  return failed;
}
