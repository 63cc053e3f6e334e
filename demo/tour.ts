// Types the demo's lines into a real Pi. Each step checks the screen, and what reached the model or the disk.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type PiTerminal, startTerminal, type TerminalOptions } from "../test/support/pi-terminal.ts";
import { until } from "../test/support/until.ts";
import type { Workspace } from "../test/support/workspace.ts";
import { LINES } from "./lines.ts";

export interface Scene {
  name: string;
  caption: string;
}

export async function playTour(
  workspace: Workspace,
  onScene: (scene: Scene, terminal: PiTerminal) => Promise<void>,
  options: TerminalOptions = { columns: 90, rows: 26 },
): Promise<void> {
  const pi = await startTerminal(workspace, options);
  const scene = (name: string, caption: string): Promise<void> => onScene({ name, caption }, pi);
  const lastRequest = (): string => workspace.server.to("main").at(-1)?.raw ?? "";
  const sessionText = (): string => readFileSync(workspace.sessionFiles()[0] ?? "", "utf8");
  const finish = async (lastWords: string | RegExp): Promise<void> => {
    await pi.see(lastWords);
    await pi.lose("Working");
  };
  const visit = async (command: string, expected: string | RegExp, name: string, caption: string): Promise<void> => {
    await pi.submit(command);
    await pi.see(expected);
    await scene(name, caption);
    await pi.press("Escape");
    await pi.lose(expected);
  };

  await pi.submit(LINES.scout);
  await finish(/whole\s+cents\./);
  assert(
    lastRequest().includes("money-arithmetic/SKILL.md") && !lastRequest().includes("docker-image/SKILL.md"),
    "Scout did not filter.",
  );
  await visit("/scout", "esc close", "scout", "scout: the model was offered one skill of twenty");

  await visit("/escalate set", "Oracle model", "picker", "escalate: choosing the oracle");
  await pi.submit(LINES.escalate);
  await finish("I have changed nothing.");
  await pi.see("The coupon is applied twice.");
  assert(!lastRequest().includes("items.map"), "What the oracle read reached the main model.");
  await scene("escalate", "escalate: only the oracle's report comes back");

  await pi.submit(LINES.followUp);
  await pi.see("Drop the second");
  assert(workspace.server.to("oracle").at(-1)?.raw.includes("items.map"), "The oracle forgot what it had read.");
  await scene("follow-up", "oracle: a follow-up, which reads nothing again");

  await pi.submit(LINES.qq);
  await pi.see(/f follow/);
  await scene("choice", "qq: a side answer, and the choice of what to do with it");
  await pi.press("f");
  await pi.see("/merge");
  await pi.submit("And for yen?");
  await finish("count whole yen.");
  await scene("qq", "qq: the side thread");
  await pi.submit("/nvm");
  await until(() => !sessionText().includes("count in cents"));
  await pi.lose("/merge");

  await pi.submit(LINES.goal);
  await pi.see(/other\s+two\s+steps/);
  await scene("goal", "goal: Pi works through the plan");
  await pi.see(/✓ .*complete/i);
  await pi.lose("Working");
  assert(readFileSync(join(workspace.cwd, "src/cart.js"), "utf8").includes("return sum;"), "The bug is still there.");
  assert(!lastRequest().includes("yen"), "The dismissed thread reached the model.");
  await visit("/goal", "esc close", "goal-panel", "goal: complete, once the verify command has passed");

  await visit("/goal log", /esc (close|back)/, "goal-log", "goal: the report, with each step and the changed files");

  const newTest = join(workspace.cwd, "test/no-coupon.js");
  await pi.submit(LINES.steps);
  await pi.see(/3\. Update the README +\+1 -1/);
  await scene("steps", "goal: the review, with each step's note and line counts");
  await pi.press("Down", "Down", "Enter");
  await pi.see('+test("without a coupon');
  await scene("step-diff", "goal: the diff of one step");
  await pi.press("u");
  await pi.see("Undo step 2?");
  await pi.press("Down", "Enter");
  await pi.see(/2\. Add a test +undone/);
  assert(!existsSync(newTest), "The step was not undone.");
  await scene("undo", "goal: the middle step is taken out, and the other two stay");
  await pi.press("r");
  await pi.see(/2\. Add a test +\+\d/);
  assert(existsSync(newTest), "The step was not put back.");
  await pi.press("Escape");
  await pi.lose("enter diff");

  await pi.submit(LINES.review);
  await pi.see("The fix is right.");
  assert(workspace.server.to("oracle").at(-1)?.raw.includes("without a coupon"), "The diff lacks the new file.");
  await scene("review", "oracle: a review of what the goal changed");

  await pi.submit(LINES.fix);
  await finish("has its test.");
  await scene("fix", "oracle: a goal for one finding, with an audit");
  await pi.submit(LINES.recheck);
  await pi.see("1 fixed, 1 open");
  await scene("recheck", "oracle: an answer for each finding");

  await pi.submit(LINES.tasks);
  await finish("Both tasks are done.");
  assert(!readFileSync(join(workspace.cwd, "TODO.md"), "utf8").includes("[ ]"), "A task was not ticked.");
  await scene("tasks", "goal: the steps come from TODO.md, which is ticked as they are done");

  // `npm run test:hosts` names an older Pi, which may not be able to start another.
  if (!process.env.SIDEKICKS_PI_CLI) {
    const changelog = join(workspace.cwd, "CHANGELOG.md");
    await pi.submit(LINES.background);
    await pi.see(/goals: 1 (running|complete)/);
    await scene("background", "goal: in a detached Pi and a worktree of its own, while this Pi is free");
    await pi.see("goals: 1 complete");
    assert(!existsSync(changelog), "The background goal wrote in the checkout.");
    await visit("/goals", "esc close", "goals", "goal: the morning's list");
    await pi.submit(LINES.apply);
    await pi.see("is applied");
    assert(existsSync(changelog), "The goal's work was not applied.");
    await scene("apply", "goal: its work, merged into your files");
  }

  await visit("/sidekicks", "No problems found", "sidekicks", "All four at a glance");
}
