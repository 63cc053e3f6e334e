import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useWorkspace } from "../../support/harness.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { ROOT, writeFiles } from "../../support/workspace.ts";

/** Asks for a handoff when the file "move" appears, and keeps Pi between two sessions while "gap" exists. */
const NEIGHBOUR = `import { existsSync, rmSync, writeFileSync } from "node:fs";
export default (pi) => {
  const poll = setInterval(() => existsSync("move") && (rmSync("move"), pi.events.emit("tally:move")), 20);
  pi.on("session_shutdown", () => clearInterval(poll));
  pi.on("session_start", async ({ reason }) => {
    if (reason === "new") writeFileSync("in-gap", "");
    while (reason === "new" && existsSync("gap")) await new Promise((wake) => setTimeout(wake, 20));
  });
};`;

/** Copies the suite, adds two files, names them in the two entry files, and builds it. */
function addSystem(suite: string) {
  for (const path of ["src", "scripts", "package.json"])
    cpSync(join(ROOT, path), join(suite, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(suite, "node_modules"));
  const toy = (name) => readFileSync(join(import.meta.dirname, name), "utf8").replaceAll("../../../src/", "../../");
  const added = (path, imported, before, line) =>
    `${imported}\n${readFileSync(join(suite, path), "utf8").replace(before, `${line}\n$&`)}`;
  writeFiles(suite, {
    "src/commands/tally/register.ts": toy("register.ts"),
    "src/ui/tally/views.tsx": toy("views.tsx"),
    "src/index.ts": added(
      "src/index.ts",
      'import { registerTally } from "./commands/tally/register.ts";',
      "  registerScout(",
      'registerTally(suiteFor("tally"));',
    ),
    "src/ui/index.ts": added(
      "src/ui/index.ts",
      'import { tallyViews } from "./tally/views.tsx";',
      "  ...scoutViews",
      "...tallyViews,",
    ),
  });
  execFileSync(process.execPath, [join(suite, "scripts/build.mjs")]);
}

test("a fifth system gets a command, a run, a view and a safe handoff of its state", async () => {
  const workspace = await useWorkspace({
    script: ({ last }) => `heard ${last.text}`,
    agentFiles: { "extensions/neighbour.ts": NEIGHBOUR },
  });
  const inProject = (name) => join(workspace.cwd, name);
  addSystem(join(workspace.home, "suite"));
  const terminal = await startTerminal(workspace, { bare: true, args: ["-e", join(workspace.home, "suite")] });
  await terminal.submit("/tally count");
  await terminal.see("heard count");

  await terminal.submit("/settings");
  await terminal.see("Auto-compact");
  writeFileSync(inProject("gap"), "");
  writeFileSync(inProject("move"), "");
  await terminal.see("Waiting for the open dialog");
  await terminal.press("Escape");
  await expect.poll(() => existsSync(inProject("in-gap"))).toBe(true);
  await terminal.submit("typed between the sessions");
  await terminal.see("typed between the sessions");
  await terminal.type("and a draft");
  rmSync(inProject("gap"));
  await terminal.see("heard typed between the sessions");
  await terminal.see("and a draft");
  expect(workspace.server.requests.map(({ messages }) => messages.length)).toEqual([1, 1]);

  await terminal.press("C-u");
  await terminal.submit("/tally show");
  await terminal.see("Runs so far: 1");
  writeFileSync(inProject("move"), "");
  await terminal.lose("heard typed between the sessions");
  await terminal.lose("Runs so far");
  await terminal.submit("/sidekicks");
  await terminal.see("/tally");
});
