// /goals branch.
import { someOf } from "../../../../base/text/format.ts";
import { oneLine } from "../../../../base/text/plain.ts";
import { showText } from "../../../../host/screen/output.ts";
import type { Repository } from "../../../shared/git/repository.ts";
import { describeUncovered } from "../../../shared/git/snapshot.ts";
import { changedPaths } from "../../../shared/git/trees.ts";
import { commitSteps, createBranch, defaultBranchName } from "../../checkpoints/branch.ts";
import { withUndos } from "../../checkpoints/undone-steps.ts";
import type { Goal } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import type { Connection } from "../connection.ts";
import { refusalOf, withHistory } from "./history-access.ts";

export function makeBranch(connection: Connection, found: FoundGoal, wanted: string): Promise<string | void> {
  const { goal, running } = found.status;
  return refusalOf("No branch was made", async () => {
    const lines = await withHistory(connection, found, "read", async (history) => {
      const { repository, checkpoints } = history;
      const { commit, start, subjects, leftOut, untracked, skipped } = await commitSteps(
        history,
        withUndos(goal, checkpoints),
      );
      const own = wanted ? undefined : await ownBranchLike(repository, goal, commit);
      const name = own ?? (await createBranch(repository, wanted || defaultBranchName(goal.objective), commit));
      const remotes = (await repository.output(["remote"])).split("\n");
      const remote = remotes.find((each) => each === "origin") ?? remotes[0];
      return [
        own
          ? `The branch ${name} already has the work.`
          : `Made the branch ${name}. Nothing was checked out or pushed.`,
        ...(own ? [] : subjects.map((subject) => `  ${subject}`)),
        running && "The goal is still running, so its present step is not on it.",
        leftOut && "Your uncommitted work from before the goal is left out, where the steps do not need it.",
        untracked.length > 0 &&
          `Untracked at the start, and on the branch since the goal changed it: ${someOf(untracked, 50)}`,
        skipped.length > 0 && `Not covered, and not on the branch: ${describeUncovered(skipped)}`,
        `Next: git log --stat ${shellWord(start ? `${start.slice(0, 12)}..${name}` : name)}`,
        remote && `Then: git push -u ${shellWord(remote)} ${shellWord(name)}`,
      ];
    });
    await showText(connection.suite.session.ctx, lines.flatMap((line) => (line ? oneLine(line) : [])).join("\n"));
  });
}

/** The branch of the goal's worktree, if it has the files of `commit`. Only that branch has a task file's ticks. */
async function ownBranchLike(
  repository: Repository,
  { worktree, taskFile }: Goal,
  commit: string,
): Promise<string | undefined> {
  if (!worktree) return undefined;
  const differing = await changedPaths(repository, { from: commit, to: `refs/heads/${worktree.branch}` }).catch(
    () => undefined,
  );
  const isTaskFile = (path: string): boolean => !!taskFile && `/${path}`.endsWith(`/${taskFile.path}`);
  return differing && [...differing].every(isTaskFile) ? worktree.branch : undefined;
}

export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
