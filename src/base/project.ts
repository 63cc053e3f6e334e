import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** The repository that `cwd` lies in, or else `cwd`. A repository of dotfiles does not make the home folder one project. */
export function projectOf(cwd: string): string {
  for (let folder = cwd; folder !== homedir() && folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return cwd;
}

/** Where the suite notes which of a project's goals are running, or have stopped since the user last looked. */
export function newsFolder(agentDir: string, project: string): string {
  return join(agentDir, "sidekicks", "goal-news", hash("sha256", project).slice(0, 16));
}
