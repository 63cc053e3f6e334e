import { execFileSync } from "node:child_process";

/** Runs git in `cwd` as a fixed user, with none of this machine's configuration. */
export function gitIn(cwd: string) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const user = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return (...args: string[]) => execFileSync("git", [...user, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** Makes `cwd` a repository on the branch `main`, with everything in it committed. */
export function commitAll(cwd: string) {
  const git = gitIn(cwd);
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--allow-empty", "--message=Start");
  return git;
}
