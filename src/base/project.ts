import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** Lies beside a goal's worktree, and names the checkout whose project that belongs to. */
export const CHECKOUT_FILE = ".sidekicks-checkout";

/** The top of the work tree that `cwd` lies in, or else `cwd`. A repository of dotfiles in the home folder does not count. */
export function topOf(cwd: string): string {
  for (let folder = cwd; folder !== homedir() && folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return folder;
  return cwd;
}

/** The top of `cwd`, or the checkout that a goal's worktree was made from. */
export function projectOf(cwd: string): string {
  const top = topOf(cwd);
  const note = join(dirname(top), CHECKOUT_FILE);
  return existsSync(note) && existsSync(join(top, ".git")) ? readFileSync(note, "utf8") : top;
}

/** Where the suite notes which of a project's goals are running, or have stopped since the user last looked. */
export function newsFolder(agentDir: string, project: string): string {
  return join(agentDir, "sidekicks", "goal-news", hash("sha256", project).slice(0, 16));
}

/** Changes whenever a goal goes to the background. */
export function queueFolder(agentDir: string): string {
  return join(agentDir, "sidekicks", "goal-queue");
}

export function worktreesFolder(agentDir: string): string {
  return join(agentDir, "sidekicks", "worktrees");
}
