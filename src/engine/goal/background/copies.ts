// The files that come along to a worktree although git does not bring them.
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../../base/paths.ts";
import { nullSeparated, type Repository } from "../../shared/git/repository.ts";
import type { GoalWorktree } from "../schema.ts";

const INCLUDE_FILE = ".worktreeinclude";

/** The untracked files that the checkout's list names. Those that are not ignored are in the worktree already. */
export async function includedFiles(checkout: Repository): Promise<string[]> {
  if (!existsSync(join(checkout.root, INCLUDE_FILE))) return [];
  const others = async (...options: string[]): Promise<string[]> =>
    nullSeparated(await checkout.output(["ls-files", "-z", "--others", ...options]));
  const present = new Set(await others("--exclude-standard"));
  return (await others("--ignored", `--exclude-from=${INCLUDE_FILE}`)).filter((path) => !present.has(path));
}

/** Copies a file or a folder, if it exists. A link into the checkout becomes one into the worktree. */
export function copyInto(worktree: Pick<GoalWorktree, "root" | "checkout">, path: string): void {
  const { root, checkout } = worktree;
  const [from, to] = [join(checkout, path), join(root, path)];
  const stats = lstatSync(from, { throwIfNoEntry: false });
  if (!stats || !isWithin(checkout, from)) return;
  mkdirSync(dirname(to), { recursive: true });
  // Behind a link to a folder elsewhere, the file is the very same.
  if (!isWithin(root, realpathSync(dirname(to)))) return;
  if (stats.isDirectory()) return readdirSync(from).forEach((name) => copyInto(worktree, join(path, name)));
  rmSync(to, { force: true, recursive: true });
  if (stats.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  if (!stats.isSymbolicLink()) return;
  const target = resolve(dirname(from), readlinkSync(from));
  symlinkSync(isWithin(checkout, target) ? relative(dirname(from), target) || "." : target, to);
}
