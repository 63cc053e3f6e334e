import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SKILLS } from "../../demo/skills.ts";
import { useWorkspace } from "../support/harness.ts";
import { runPi, startRpc } from "../support/pi-process.ts";
import { startTerminal } from "../support/pi-terminal.ts";
import { ROOT, writeFiles } from "../support/workspace.ts";

/** A copy of the package whose Ink bundle ends Pi when it loads. */
function withTrappedInk(workspace) {
  const copy = join(workspace.home, "suite");
  for (const name of ["package.json", "src", "dist"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  writeFiles(copy, { "dist/ui.js": "process.exit(70); export {};" });
  return ["-e", copy];
}

test("an ordinary turn loads only the registrations", async () => {
  const workspace = await useWorkspace();
  await runPi(workspace, ["-p", "hello"], { env: { TMPDIR: workspace.home } });
  const compiled = readdirSync(join(workspace.home, "jiti")).map((name) => name.split(".")[0]);
  expect(compiled.sort()).toEqual([
    "commands-complete",
    "escalate-register",
    "goal-register",
    "qq-register",
    "scout-register",
    "src-index",
  ]);
});

test("Ink never loads outside the TUI", async () => {
  const workspace = await useWorkspace({
    skills: SKILLS,
    agentFiles: { "pi-escalate.json": '{"model":"scripted/oracle"}' },
  });
  const pi = await startRpc(workspace, withTrappedInk(workspace), { bare: true });
  await pi.run("Round the coupon prices");
  await pi.run("/goal --max-turns 1 Tidy up");
  await pi.run("/qq Why?");
  for (const line of ["/nvm", "/oracle Why?", "/btw Why?", "/goal", "/scout", "/roles", "/sidekicks"])
    await pi.prompt(line);
  await expect.poll(pi.notices).toContainEqual(expect.stringContaining("scout: routing"));
  expect([pi.errors(), pi.child.exitCode]).toEqual([[], null]);
});

test("in the TUI, Ink loads when the first view is drawn", async () => {
  const workspace = await useWorkspace();
  const pi = await startTerminal(workspace, { bare: true, args: withTrappedInk(workspace) });
  await pi.submit("hello");
  await pi.see(/^ ok$/m);
  await pi.submit("/sidekicks");
  await expect.poll(pi.alive).toBe(false);
});
