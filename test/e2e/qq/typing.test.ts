import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sides } from "../../integration/qq/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

/** Stands in for the shell's job control: notes the suspension, and resumes Pi. */
const RESUMER = `import { writeFileSync } from "node:fs";
export default () => {
  process.once("SIGCONT", () => setImmediate(() => writeFileSync("resumed", "")));
  process.once("SIGTSTP", () => process.kill(process.pid, "SIGCONT"));
};`;

test("Ctrl+Z suspends Pi and keeps the answer, and a capital in the modifyOtherKeys form dismisses it", async () => {
  const workspace = await useWorkspace({ script: sides(), agentFiles: { "extensions/resumer.ts": RESUMER } });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/qq one");
  await terminal.see("any other key");
  await terminal.press("C-z");
  await expect.poll(() => existsSync(join(workspace.cwd, "resumed"))).toBe(true);
  await terminal.see(/SIDE-ANSWER.*any other key/s);
  await terminal.type("\x1b[27;2;72~ello");
  expect(await terminal.see("deleted")).toMatch(/^Hello/m);
});

test("Enter does not complete a near miss into a skill that matches it loosely", async () => {
  const workspace = await useWorkspace({ script: sides(), skills: { "memory-regression": "Find leaks" } });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/qq one");
  await terminal.see("f follow-up");
  await terminal.type("f/mr");
  await terminal.see("memory-regression");
  await terminal.submit("ege");
  await terminal.see("asked as a follow-up");
  await expect.poll(() => workspace.server.requests[1]?.last.text).toMatch(/^qq: \/mrege/);
});

test("a follow-up that begins with an absolute path is a side question, and runs no tool", async () => {
  const write = inTurn(call("write", { path: "made.txt", content: "x" }), "SECOND-ANSWER");
  const workspace = await useWorkspace({ script: inTurn("SIDE-ANSWER", write) });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/qq one");
  await terminal.see("f follow-up");
  await terminal.submit("f/home/me/lib/a.ts throws, why?");
  const screen = await terminal.see("SECOND-ANSWER");
  expect(workspace.server.requests[1].last.text).toMatch(/^qq: \/home\/me\/lib\/a.ts throws/);
  expect(existsSync(join(workspace.cwd, "made.txt"))).toBe(false);
  expect(screen).toContain("qq side thread");
});
