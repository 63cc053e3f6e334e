import { cpSync } from "node:fs";
import { backgroundGoals, goalSettings } from "../test/support/background.ts";
import { commitAll } from "../test/support/git.ts";
import { createWorkspace, type Workspace, type WorkspaceOptions } from "../test/support/workspace.ts";
import { demoScript } from "./model.ts";
import { SKILLS } from "./skills.ts";

/** A temporary copy of the sample project in git, with an agent folder of its own. `wordMs` paces the answers. */
export async function createDemoWorkspace(
  { settings, ...options }: WorkspaceOptions = {},
  wordMs = 35,
): Promise<Workspace> {
  const workspace: Workspace = await createWorkspace({
    script: demoScript(() => workspace.cwd, wordMs),
    skills: SKILLS,
    settings: {
      defaultTools: ["+codemode"],
      modelRoles: { roles: { utility: { model: "scripted/small" } } },
      scout: { modules: { localGate: false } },
      ...goalSettings(),
      ...settings,
    },
    agentFiles: { "pi-escalate.json": JSON.stringify({ model: "scripted/oracle", reasoningLevel: "high" }) },
    ...options,
  });
  cpSync(new URL("project", import.meta.url), workspace.cwd, { recursive: true });
  commitAll(workspace.cwd);
  // Those that still run end with the demo.
  backgroundGoals(workspace);
  return workspace;
}
