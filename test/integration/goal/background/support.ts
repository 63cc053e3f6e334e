import { readFileSync } from "node:fs";
import { join } from "node:path";
import { backgroundGoals, goalSettings } from "../../../support/background.ts";
import { commitAll } from "../../../support/git.ts";
import { useWorkspace } from "../../../support/harness.ts";
import { call } from "../../../support/model-server.ts";
import type { WorkspaceOptions } from "../../../support/workspace.ts";

export const write = (path: string, content = "from the goal\n") => call("write", { path, content });
export const bash = (command: string) => call("bash", { command });
export const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** A workspace whose files are committed. */
export async function useRepository(options: WorkspaceOptions & { goal?: object } = {}) {
  const settings = { ...goalSettings(options.goal), ...options.settings };
  const workspace = await useWorkspace({ files: { "a.txt": "a\n" }, ...options, settings });
  const git = commitAll(workspace.cwd);
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  return { workspace, git, server: workspace.server, goals: backgroundGoals(workspace) };
}
