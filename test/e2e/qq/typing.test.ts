import { expect, test } from "vitest";
import { sides } from "../../integration/qq/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

test("a capital letter in the modifyOtherKeys form dismisses, and reaches the editor", async () => {
  const terminal = await startTerminal(await useWorkspace({ script: sides() }));
  await terminal.submit("/qq one");
  await terminal.see("any other key");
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
