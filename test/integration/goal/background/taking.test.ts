import { expect, test } from "vitest";
import { forever, inTurn } from "../../../support/model-server.ts";
import { runPi } from "../../../support/pi-process.ts";
import { until } from "../../../support/until.ts";
import { complete } from "../support.ts";
import { read, useRepository, write } from "./support.ts";

/** A complete goal that has rewritten a.txt in its worktree. The model answers no later request. */
async function useCompleteGoal() {
  const repository = await useRepository({ script: inTurn(write("a.txt"), complete, "Done.", { until: forever }) });
  const id = await repository.goals.start("port it");
  const { cwd } = await repository.goals.stopped(id);
  return { ...repository, id, cwd };
}

test("nothing is applied under a goal that works in the checkout, which would count it as its own work", async () => {
  const { workspace, server, goals, id } = await useCompleteGoal();
  const other = await goals.start("--no-worktree tidy up");
  await until(() => server.requests.length === 4);
  const { code, stderr } = await goals.run(`/goals apply ${id}`);
  expect([code, stderr, read(workspace.cwd, "a.txt")]).toEqual([
    1,
    expect.stringContaining(`/goals stop ${other}`),
    "a\n",
  ]);
  await goals.run(`/goals stop ${other}`, `/goals apply ${id}`);
  expect(read(workspace.cwd, "a.txt")).toBe("from the goal\n");
});

test("applying work that was undone in the checkout points to redo", async () => {
  const { workspace, goals, id } = await useCompleteGoal();
  const { stdout } = await goals.run(`/goals apply ${id}`, `/goals undo ${id} all`, `/goals apply ${id}`);
  expect(stdout.trim().split("\n").at(-1)).toContain(`/goals redo ${id}`);
  expect(stdout).not.toContain("no change that your files lack");
  await goals.run(`/goals redo ${id}`);
  expect(read(workspace.cwd, "a.txt")).toBe("from the goal\n");
});

test("/goals branch names the goal's own branch while that has the work", async () => {
  const { git, goals, id } = await useCompleteGoal();
  const branches = () => git("branch", "--list", "--format=%(refname:short)", "goal/*");
  const { stdout } = await goals.run(`/goals branch ${id}`);
  expect([branches(), stdout]).toEqual(["goal/port-it\n", expect.stringContaining("goal/port-it already")]);
  git("update-ref", "refs/heads/goal/port-it", "main");
  await goals.run(`/goals branch ${id}`);
  expect(git("show", "goal/port-it-2:a.txt")).toBe("from the goal\n");
});

test("a start in another goal's worktree, where /goals open leaves a Pi, says where its work will be applied", async () => {
  const { workspace, cwd } = await useCompleteGoal();
  const { stderr } = await runPi({ ...workspace, cwd }, ["-p", "/goal --background translate it"]);
  expect(stderr).toContain("another goal's worktree");
});
