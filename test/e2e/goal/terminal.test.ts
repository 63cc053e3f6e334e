import { expect, test } from "vitest";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { useWorkspace } from "../../support/harness.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { until } from "../../support/until.ts";
import { stallIn, whileStalled } from "../../integration/goal/support.ts";

const hang = { text: "Thinking hard", until: forever };
const wait = call("goal_pause", { reason: "CI is running", waitSeconds: 600 });
const complete = call("update_goal", { status: "complete" });

test("the widget follows a goal through Escape, the panel, a wait, an edit, a handoff and its end", async () => {
  const gate = Promise.withResolvers<void>();
  const handoff = { ...call("goal_handoff", { prompt: "Half is done." }), until: gate.promise };
  const workspace = await useWorkspace({ script: inTurn(hang, wait, handoff, complete, "Ported.") });
  const { requests } = workspace.server;
  const terminal = await startTerminal(workspace);

  await terminal.submit("/goal --max-cost 5 port the parser");
  await terminal.see("Thinking hard");
  await terminal.see(/● Goal active · port the parser +esc pause\n0 turns · \S+ · \$0.00\/\$5/);
  await terminal.press("Escape");
  await terminal.see("‖ Goal paused · you stopped it");
  expect(requests).toHaveLength(1);

  await terminal.submit("/goal status");
  await terminal.see("r resume");
  await terminal.press("r");
  await terminal.see(/◌ Goal waiting \S+ · CI is running/);
  await terminal.press("Escape");
  await terminal.see("‖ Goal paused · you stopped it");
  expect(requests).toHaveLength(2);

  await terminal.submit("/goal handoff");
  await terminal.see("Goal handing off");
  await terminal.submit("/goal edit");
  await terminal.see("Edit the objective");
  await terminal.type(" to Rust");
  gate.resolve();
  await terminal.see("the handoff waits for the open dialog");
  await terminal.press("Enter");
  await terminal.see(/✓ Goal complete · port the parser to Rust +\/goal log\n.*session 2/);
  expect(requests[3].last.text).toContain("port the parser to Rust");

  await terminal.submit("thanks");
  await terminal.lose("✓ Goal complete");
});

test("a narrow regular terminal keeps a refused line, and shows a goal as interrupted after SIGTERM", async () => {
  const workspace = await useWorkspace({ script: () => hang, settings: { tuiMode: "regular" } });
  const first = await startTerminal(workspace, { columns: 30, rows: 14 });
  await first.submit("/goal --max-cost x 한국어");
  await first.see(/Usage.*─\n\/goal --max-cost x 한국어/s);
  await first.press("C-u");
  await first.submit("/goal ทำงาน नमस्ते 한국어 中文 👨‍👩‍👧‍👦 and more");
  await first.see("Thinking hard");
  await first.see("● Goal active");
  process.kill(first.pid, "SIGTERM");
  await until(async () => !(await first.alive()));

  const second = await startTerminal(workspace, { columns: 30, rows: 14, args: ["-c"] });
  await second.see("‖ interrupted");
  expect(workspace.server.requests).toHaveLength(1);
});

test("Escape between the two sessions of a handoff pauses the goal, and its tool rows pass no escapes", async () => {
  const title = "\x1b]0;SET-BY-MODEL\x07";
  const script = inTurn(call("goal_handoff", { prompt: "Go on." }), call("goal_pause", { reason: `stuck${title}` }));
  const workspace = await useWorkspace({ script, agentFiles: stallIn("session_start") });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/goal port it");
  await whileStalled(workspace, async () => {
    // The kitty form, which Pi need not wait on as it does on a lone escape byte.
    await terminal.type("\x1b[27uheard");
    await terminal.see("heard");
    await terminal.press("C-u");
  });
  await terminal.see("Goal paused: you stopped it");
  expect(workspace.server.requests).toHaveLength(1);
  await terminal.submit("/goal resume");
  await terminal.see(/goal_pause.*stuck/s);
  expect(await terminal.title()).not.toContain("SET-BY-MODEL");
});
