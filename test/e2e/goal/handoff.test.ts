import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { complete, stallIn, whileStalled, work } from "../../integration/goal/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { until } from "../../support/until.ts";

const handoff = call("goal_handoff", { prompt: "Half is done." });

test("a handoff waits for a ! command and for Pi's own dialog, and a message sent in its gap reaches the goal", async () => {
  const gate = Promise.withResolvers<void>();
  const later = ({ raw }) => (raw.includes("use blue") ? { text: "Blue it is", until: forever } : work());
  const script = inTurn(
    call("goal_pause", { reason: "CI", waitSeconds: 600 }),
    { ...handoff, until: gate.promise },
    later,
  );
  const workspace = await useWorkspace({ script, agentFiles: stallIn("session_shutdown") });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/goal paint it");
  await terminal.see("Goal waiting");
  await terminal.submit("!until test -f go; do sleep 0.1; done");
  await terminal.see("Running");
  await terminal.submit("/goal handoff");
  await until(() => workspace.server.requests.length === 2);
  gate.resolve();
  await terminal.see("the handoff waits for your ! command");
  await terminal.submit("/settings");
  await terminal.see("Auto-compact");
  writeFileSync(join(workspace.cwd, "go"), "");
  await terminal.see("the handoff waits for the open dialog");
  await terminal.press("Escape");

  await whileStalled(workspace, () => terminal.submit("use blue"));
  await terminal.see("Blue it is");
  expect(workspace.server.requests.at(-1)!.raw).toContain("now in session 2");
  await terminal.press("Escape");
  await terminal.see("Goal paused");
  await until(() => workspace.server.requests.at(-1)!.aborted);
});

test("the screen shows the user's words, a planned stop is no error, and a blocked goal takes an answer", async () => {
  const ask = call("goal_pause", { reason: "Which colour?" });
  const workspace = await useWorkspace({ script: inTurn(work(), ask, "Hello.", ask, complete, "Painted.") });
  const terminal = await startTerminal(workspace, { rows: 50 });
  await terminal.submit("/goal --max-turns 1 paint the shed");
  const screen = await terminal.see("/goal resume --max-turns");
  await terminal.lose("Working");
  expect(await terminal.screen()).not.toMatch(/aborted|Error|objective|update_goal/);
  expect(screen).toMatch(/^ *\/goal paint the shed *$/m);
  expect(await terminal.title()).toContain("paint the shed");

  await terminal.submit("/goal resume --max-turns 9");
  await terminal.see("Your next message answers the model");
  await terminal.press("Escape");
  await terminal.lose("Your next message answers the model");
  await terminal.submit("hello");
  await terminal.see("Hello.");
  await terminal.submit("/goal resume");
  await terminal.see("Your next message answers the model");
  await terminal.submit("green");
  expect(await terminal.see("Goal complete")).not.toContain("Sum up");
  expect(workspace.server.requests[4].last.text).toBe("green");
});
