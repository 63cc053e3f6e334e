import { relative, sep } from "node:path";
import { getAgentDir, type ProjectTrustEventResult } from "@earendil-works/pi-coding-agent";
import { realpathSync } from "node:fs";
import { worktreesFolder } from "../../../../base/project.ts";
import { readSetup } from "../../background/setup.ts";
import { GoalStore } from "../../storage/goal-store.ts";

/** Pi's trust goes by the path, so a worktree would not have its checkout's. */
export function trustOfWorktree(cwd: string): ProjectTrustEventResult {
  const [goalId = ""] = relative(worktreesFolder(realpathSync(getAgentDir())), cwd).split(sep);
  const setup = readSetup(new GoalStore(getAgentDir()).folder(goalId));
  return { trusted: setup ? (setup.launch.trusted ? "yes" : "no") : "undecided" };
}
