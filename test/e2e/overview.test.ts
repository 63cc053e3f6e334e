import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SKILLS } from "../../demo/skills.ts";
import { useWorkspace } from "../support/harness.ts";
import { startTerminal } from "../support/pi-terminal.ts";

test("/sidekicks turns on codemode and chooses the oracle, after saying what will change", async () => {
  const workspace = await useWorkspace({ settings: { defaultTools: ["read", "bash", "-codemode"] } });
  const saved = (name: string) => JSON.parse(readFileSync(join(workspace.agentDir, name), "utf8"));
  const pi = await startTerminal(workspace);
  await pi.submit("/sidekicks");
  await pi.see("esc close");
  await pi.press("Down", "Down", "Down", "Down", "Enter");
  await pi.see('This adds "+codemode"');
  expect(saved("settings.json").defaultTools).not.toContain("+codemode");
  await pi.press("Enter");
  await pi.see(/Codemode is on[^]*→ ! No oracle/);
  expect(saved("settings.json").defaultTools).toEqual(["read", "bash", "+codemode"]);

  await pi.press("Enter", "Enter");
  await pi.see("Oracle model");
  await pi.type("oracle");
  await pi.press("Enter", "C-s");
  await pi.see("No problems found");
  expect(saved("pi-escalate.json").model).toBe("scripted/oracle");
  await pi.press("Escape");
  await pi.lose("No problems found");
  await pi.submit("/escalate Why?");
  await pi.see(/^ ok$/m);
  expect(workspace.server.requests[0].raw).toContain('"name":"codemode"');
});

test("help after a command sends nothing, and pages in fullscreen mode", async () => {
  const workspace = await useWorkspace({ settings: { tuiMode: "fullscreen" } });
  const pi = await startTerminal(workspace, { columns: 40, rows: 20 });
  await pi.submit("/goal help");
  await pi.see(/ 1-12\/\d+ /);
  await pi.press("PageDown");
  await pi.see(/ 13-24\/\d+ /);
  await pi.press("PageUp");
  await pi.see(/ 1-12\/\d+ /);
  await pi.press("Escape");
  await pi.lose("esc close");
  expect(workspace.server.requests).toEqual([]);
});

test("a status that was set in a narrow terminal is whole once there is room", async () => {
  const name = "a-skill-with-a-name-that-is-longer-than-the-terminal";
  const workspace = await useWorkspace({ skills: { ...SKILLS, [name]: "Calibrate a theremin's antenna." } });
  const pi = await startTerminal(workspace, { columns: 40, rows: 20 });
  await pi.submit("calibrate the theremin antenna");
  await pi.see("scout: a-skill");
  await pi.resize(120, 40);
  await pi.see(`scout: ${name}`);
});
