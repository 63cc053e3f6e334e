// All four systems in a real terminal. `npm run test:hosts` runs this file on older hosts too.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { SKILLS } from "../../demo/skills.ts";
import { playTour } from "../../demo/tour.ts";
import { createDemoWorkspace } from "../../demo/workspace.ts";
import { useWorkspace } from "../support/harness.ts";
import { byModel, call, forever, inTurn } from "../support/model-server.ts";
import { startTerminal } from "../support/pi-terminal.ts";
import { ROOT } from "../support/workspace.ts";

/** Would set the window's title and clear the screen, if it reached the terminal. */
const ESCAPES = "\x1b]0;hijacked\x07\x1b[2J";
const FOREIGN = `한국어 中文 かな 👨‍👩‍👧 ทำ नमस्ते ${ESCAPES}`;

test("the demo plays its tour where there is no terminal", { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["demo/main.ts"], { cwd: ROOT });
  expect(stdout).toMatch(/scripted[^]*applied twice[^]*Goal complete[^]*Every step worked\.\n$/);
});

test("the tour also works in regular mode", { timeout: 180_000 }, async () => {
  const workspace = await createDemoWorkspace({ settings: { tuiMode: "regular" } }, 5);
  onTestFinished(() => workspace.close());
  const scenes: string[] = [];
  await playTour(workspace, async ({ name }) => void scenes.push(name));
  expect(scenes).toContain("sidekicks");
});

test.each([
  ["fullscreen", "dark"],
  ["fullscreen", "light"],
  ["regular", "dark"],
  ["regular", "light"],
])("in %s mode and the %s theme, all four fit in three rows and a footer line at any size", async (tuiMode, theme) => {
  const workspace = await useWorkspace({
    script: byModel({
      main: inTurn(call("goal_pause", { reason: `build ${FOREIGN}`, waitSeconds: 600 }), `Aside ${FOREIGN}`),
      oracle: () => ({ until: forever }),
    }),
    skills: SKILLS,
    settings: { tuiMode, theme },
    agentFiles: { "pi-escalate.json": '{ "model": "scripted/oracle" }' },
  });
  const pi = await startTerminal(workspace, { columns: 93, args: [`/goal Fix the coupon prices ${FOREIGN}`] });
  await pi.see("waiting");
  await pi.lose("Working");
  await pi.submit("/oracle Why?");
  await pi.see("/12");
  await pi.submit("/qq Why?");
  await pi.see("f follow-up");
  await pi.press("f");
  await pi.see("/nvm back");
  await pi.see("Goal held");

  const standing = async () => {
    const rows = (await pi.screen()).trimEnd().split("\n");
    const title = rows.findLastIndex((row) => row.startsWith("─ qq"));
    const above = rows
      .slice(0, title)
      .reverse()
      .findIndex((row) => row.trim() === "");
    // Below the title are the editor's row and border, and Pi's own two footer rows.
    return { above, footer: rows.length - title - 5 };
  };
  for (const [columns, rows] of [
    [93, 30],
    [40, 20],
    [19, 14],
    [22, 14],
    [3, 6],
    [1, 4],
    [30, 14],
  ]) {
    await pi.resize(columns, rows);
    await pi.see(new RegExp(`^─{${columns}}$`, "m"));
    if (columns >= 19) await expect.poll(standing).toEqual({ above: 3, footer: 1 });
  }
  expect(await pi.alive()).toBe(true);
  expect(await pi.title()).not.toBe("hijacked");
});
