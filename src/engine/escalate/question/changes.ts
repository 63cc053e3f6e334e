// The diff of /oracle --diff.
import { join, relative } from "node:path";
import { clip, oneLine } from "../../../base/text/plain.ts";
import { cutDiff, type Diff, type FilePatch, PATCH_OPTIONS, splitPatch } from "../../shared/git/diff.ts";
import { nullSeparated, openRepository, type Repository } from "../../shared/git/repository.ts";
import { type Folders, WorkTree } from "../../shared/git/work-tree.ts";
import { type Boundary, contains } from "../../shared/read-only/boundary.ts";

/** In characters. */
export const LONGEST_DIFF = 200_000;

/** One file's change, under its name in the boundary. Its text has line numbers, so that a model can cite them. */
interface NumberedPatch extends FilePatch {
  /** The numbers of the lines that `text` shows. */
  lines: number[];
  untracked?: boolean;
}

export interface AttachedDiff extends Diff<NumberedPatch> {
  /** As the user wrote it. Empty for the uncommitted changes. */
  base: string;
}

export type OracleRefusal = { kind: "refused"; reason: string; isRevision?: boolean };

/** What may be sent. `sessions` is the folder of Pi's session files, which never are. */
export interface DiffScope {
  boundary: Boundary;
  sessions: string;
}

/** The work tree against HEAD, or against the commit at which HEAD left `base`, inside the boundary only. */
export async function collectChanges(
  { boundary, sessions }: DiffScope,
  base: string,
  signal: AbortSignal,
): Promise<{ kind: "changes"; changes: AttachedDiff } | OracleRefusal> {
  const opened = await openRepository(boundary.root, signal);
  if (opened.kind === "failed") return refused(`--diff needs a git repository: ${opened.reason}.`);
  const { repository } = opened;
  const start = await startOf(repository, base, signal);
  if (typeof start !== "string") return start;

  const { root } = repository;
  const folders = [boundary.root, ...boundary.extraRoots].flatMap((folder) =>
    contains(folder, root) ? "." : contains(root, folder) ? relative(root, folder) : [],
  );
  if (folders.length === 0) return refused("The repository's work tree lies outside the working directory.");
  const git = (...args: string[]) => repository.run([...args, "--", ...folders], { signal, filters: "clean" });
  const nameOf = (path: string): string[] => [boundary.nameOf(join(root, path)) ?? []].flat();
  const [patch, others] = await Promise.all([
    git("diff", ...PATCH_OPTIONS, "--find-renames", start),
    git("ls-files", "--others", "--exclude-standard", "-z"),
  ]);
  if (patch.kind === "failed") return refused(`git could not make the diff: ${patch.reason}.`);
  if (others.kind === "failed") return refused(`git could not list the untracked files: ${others.reason}.`);

  const patches = splitPatch(patch.stdout);
  const unsent: string[] = [];
  if (patch.kind === "clipped") {
    patches.pop();
    const all = await git("diff", "--name-only", "-z", "--ignore-submodules=dirty", "--find-renames", start);
    if (all.kind === "failed") return refused(`git could not make the diff: ${all.reason}.`);
    const whole = new Set(patches.map(({ path }) => path));
    unsent.push(...nullSeparated(all.stdout).filter((path) => !whole.has(path)));
  }
  const files: NumberedPatch[] = [];
  for (const { path, text } of patches) {
    if (text.length > LONGEST_DIFF) unsent.push(path);
    else files.push(...nameOf(path).map((name) => numbered(name, text)));
  }
  const untracked = nullSeparated(others.stdout);
  const added =
    untracked.length > 0 ? await untrackedPatches({ cwd: boundary.root, sessions }, folders, signal) : undefined;
  for (const path of untracked) {
    const text = added?.get(path);
    if (text) files.push(...nameOf(path).map((name) => ({ ...numbered(name, text), untracked: true })));
    else unsent.push(path);
  }
  const omitted = unsent.flatMap(nameOf);
  if (files.length + omitted.length > 0) return { kind: "changes", changes: { base, files, omitted } };
  return refused(
    base
      ? `Nothing in the working directory has changed since ${quote(base)}.`
      : "The working directory has no uncommitted changes. For committed ones give a base, as in --diff=main.",
  );
}

/** Whether a text is one word that names a branch, a tag or a commit. */
export async function isRevision(boundary: Boundary, text: string, signal: AbortSignal): Promise<boolean> {
  if (!/^\S{1,200}$/.test(text)) return false;
  const opened = await openRepository(boundary.root, signal);
  if (opened.kind === "failed") return false;
  const start = await startOf(opened.repository, text, signal);
  return typeof start === "string" || start.isRevision === true;
}

export function cutChanges({ base, files, omitted }: AttachedDiff, mostCharacters: number): AttachedDiff {
  const cut = cutDiff(files, mostCharacters);
  return { base, files: cut.files, omitted: [...cut.omitted, ...omitted] };
}

async function startOf(repository: Repository, base: string, signal: AbortSignal): Promise<string | OracleRefusal> {
  const ask = async (...args: string[]): Promise<string | undefined> => {
    const result = await repository.run(args, { signal });
    return result.kind === "done" ? result.stdout.trim() : undefined;
  };
  const commit = base.startsWith("-") ? undefined : await ask("rev-parse", "--verify", `${base || "HEAD"}^{commit}`);
  if (commit && /^\w+$/.test(commit)) {
    const fork = base ? await ask("merge-base", commit, "HEAD") : commit;
    if (fork || (await ask("rev-parse", "--is-shallow-repository")) !== "true") return fork ?? commit;
    const reason = `--diff has no base: this shallow clone lacks the commit at which HEAD left ${quote(base)}. Run git fetch --unshallow.`;
    return { ...refused(reason), isRevision: true };
  }
  if (base) return refused(`${quote(base)} is not a branch, a tag or a commit of this repository.`);
  // Before the first commit, everything is new.
  return (await ask("hash-object", "-t", "tree", "--stdin")) ?? refused("git could not read the repository.");
}

/** By path, the text files that a snapshot has and the index lacks. None if no snapshot can be taken. */
async function untrackedPatches(folders: Folders, paths: string[], signal: AbortSignal): Promise<Map<string, string>> {
  try {
    const workTree = await WorkTree.open(folders, signal);
    const { tree } = await workTree.capture(signal);
    // Git takes a larger file for a binary one, and prints none of it.
    const limit = ["-c", `core.bigFileThreshold=${LONGEST_DIFF}`];
    const args = ["diff-index", ...PATCH_OPTIONS, "--cached", "-R", "--diff-filter=A", tree, "--", ...paths];
    const { kind, stdout = "" } = await workTree.repository.run([...limit, ...args], { signal });
    const whole = splitPatch(stdout).slice(0, kind === "done" ? undefined : -1);
    const isText = ({ text }: FilePatch): boolean => !/\n(?:new file mode 120000|Binary files )/.test(text);
    return new Map(whole.filter(isText).map(({ path, text }) => [path, text]));
  } catch {
    return new Map();
  }
}

/** Numbers the lines of the new file, or of the old one if the change deletes it. */
function numbered(name: string, patch: string): NumberedPatch {
  const rows = [`File: ${name}`];
  const lines: number[] = [];
  let isDeleted = false;
  let next: number | undefined;
  for (const row of patch.replace(/\n$/, "").split(/\r?\n/)) {
    const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(row) ?? [];
    if (after) {
      next = Number(isDeleted ? before : after);
      rows.push(row);
    } else if (next === undefined) {
      isDeleted ||= row.startsWith("deleted file");
      if (!/^(?:diff --git|index|---|\+\+\+) /.test(row)) rows.push(row);
    } else if (row.startsWith("\\") || (row.startsWith("-") && !isDeleted)) rows.push(row);
    else {
      lines.push(next);
      rows.push(`${next++}: ${row}`);
    }
  }
  return { path: name, text: `${rows.join("\n")}\n\n`, lines };
}

function quote(base: string): string {
  return `"${clip(oneLine(base), 80)}"`;
}

function refused(reason: string): OracleRefusal {
  return { kind: "refused", reason };
}
