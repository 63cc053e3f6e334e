import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { usePi } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { announced, complete, occurrences } from "./support.ts";

const bash = (command: string) => call("bash", { command });
const addStep = (n: number) => call("goal_plan", { steps: [{ text: `Step ${n}` }] });
const tickStep = (id: number) => call("goal_plan", { steps: [{ id, status: "done", note: "Done." }] });

test("forty commands that work outside the folder complete a goal, with no note about progress", async () => {
  const closes = Array.from({ length: 40 }, (_, n) => bash(`sh tracker close ${n}`));
  const files = { tracker: 'echo "Closed $2"' };
  const { pi, server } = await usePi({ script: inTurn(...closes, complete, "Done."), files });
  await pi.submit("/goal close the tickets");
  expect(await announced(pi, "Goal ")).toContain("Goal complete");
  expect(occurrences(server.requests.at(-1)!, "made no progress")).toBe(0);
});

test.each([
  ["repeats a failing test that rewrites its report", () => bash("sh test")],
  ["adds a step and ticks it", (n) => (n % 2 ? addStep(n) : tickStep(n / 2))],
])("a model that only %s is paused within twenty requests", async (_name, reply) => {
  const files = { test: 'echo "<testsuite id=$$/>" > junit.xml; echo 1 failed; exit 1' };
  const { pi, server, workspace } = await usePi({ script: () => reply(server.requests.length), files });
  commitAll(workspace.cwd);
  await pi.submit("/goal --max-turns 40 fix it");
  expect(await announced(pi, "Goal paused")).toContain("no progress");
  expect(server.requests.length).toBeLessThanOrEqual(20);
});
