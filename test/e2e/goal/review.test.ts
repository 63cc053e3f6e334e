import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { until } from "../../support/until.ts";

const step = (id, command) => [
  call("bash", { command }),
  call("goal_plan", { steps: [{ id, status: "done", note: `What the model says of step ${id}` }] }),
];

test("the review shows each step's diff, asks before an undo, and runs verify again", async () => {
  const workspace = await useWorkspace({
    files: { "a.js": "function a() {\n\treturn 1;\n}\n" },
    script: inTurn(
      ...step(
        1,
        String.raw`printf 'function a() {\n\treturn "\033[2Ja line that is too long for a narrow terminal";\n\n}\n' > a.js; seq 100 > list`,
      ),
      ...step(2, "echo two > b"),
      call("update_goal", { status: "complete" }),
      "Done.",
    ),
  });
  commitAll(workspace.cwd);
  const pi = await startTerminal(workspace);
  await pi.submit('/goal --verify "test -f b" 1. Change a 2. Add b');
  await pi.see("Goal complete");
  await pi.submit("/goals");
  await pi.see("enter review");
  await pi.press("Enter");
  await pi.see(/1\. Change a +\+102 -1\n +What the model says of step 1\n.*2\. Add b +\+1/);
  await pi.press("Down", "Enter");
  await pi.see(/-  return 1;\n \+  return "a line/);
  await pi.resize(30, 24);
  await pi.see(/\n {2,}terminal";/);
  await pi.press("Right");
  await pi.see("+1\n +2");
  await pi.press("NPage");
  await pi.lose("+1\n +2");
  await pi.press("Escape");
  await pi.see("enter diff");
  await pi.resize(100, 30);
  await pi.press("Down", "u");
  await pi.see(/Undo step 2\?\s+b \(deleted/);
  expect(existsSync(join(workspace.cwd, "b"))).toBe(true);
  await pi.press("Down", "Enter");
  await pi.see(/2\. Add b +undone[^]*The checks ran before that/);
  await pi.press("v");
  await pi.see("Verify exited with code 1");
  await pi.press("r");
  await pi.see(/Put step 2 back[^]*2\. Add b +\+1/);
  await pi.press("Escape");
  await pi.see("type to filter");
  await pi.press("Escape");
  await pi.lose("type to filter");
  await pi.submit("/goal");
  await pi.see("v review");
  await pi.press("v");
  await pi.see("enter diff");
});

test("undo names what is still staged, and the answer to a blocked goal comes with word of it", async () => {
  const pause = call("goal_pause", { reason: "which key?" });
  const workspace = await useWorkspace({
    script: inTurn(...step(1, "echo one > a; echo one > b; git add a"), pause, () => forever),
  });
  commitAll(workspace.cwd);
  const pi = await startTerminal(workspace);
  await pi.submit("/goal 1. Add a 2. Add c");
  await pi.see("Your next message answers");
  await pi.submit("/goals undo last 1");
  await pi.see("Undo step 1?");
  await pi.press("Down", "Enter");
  await pi.see(/Still staged .*: a\n/);
  await pi.submit("the blue one");
  const { raw } = await until(() => workspace.server.requests[3]);
  expect(raw).toMatch(/the blue one.*out of the files: step 1/);
});
