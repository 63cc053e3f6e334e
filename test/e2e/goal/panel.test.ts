import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useWorkspace } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { until } from "../../support/until.ts";

const handoff = call("goal_handoff", { prompt: "The lexer is ported." });
const done = call("goal_plan", { steps: [{ id: 1, status: "done", note: "In Rust" }] });

test("the panel edits steps, shows the report and opens sessions, and a new Pi points to the unfinished goal", async () => {
  const script = inTurn(handoff, "Hm.", done, call("update_goal", { status: "complete" }), "Ported.");
  const workspace = await useWorkspace({ script });
  const first = await startTerminal(workspace);
  const written = join(workspace.home, "written");
  execFileSync("tmux", ["-S", first.socket, "pipe-pane", `cat > ${written}`]);
  const notifications = () => readFileSync(written, "utf8").match(/\x1b\]777;notify;Pi;[^\x07]*/g) ?? [];
  await first.paste("/goal --max-turns 2 port it\n1. lexer\n2. docs");
  await first.press("Enter");
  await first.see(/Goal paused.*\/goal resume --max-turns 4\n░+ 0\/2 · next: lexer/);
  await until(() => notifications().length > 0);

  await first.submit("/goal status");
  await first.see("s steps");
  await first.press("s");
  await first.see("→ ○ 1. lexer");
  await first.press("Down", "d", "d", "Up", "Enter");
  await first.see("Reword step 1");
  await first.submit(" in Rust");
  await first.see(/→ ○ 1. lexer in Rust\n +✗ 2. docs/);
  await first.press("Escape");
  await first.see("l report");
  await first.press("l");
  await first.see("2. ✗ Dropped: docs");
  await first.press("Escape");
  await first.see("o open session");
  await first.press("o");
  await first.see(/→ Session 1 .*\n +The lexer is ported/);
  await first.press("Enter");
  await first.see("Goal handed off");
  expect(notifications()).toEqual([expect.stringContaining("Goal paused: the budget of 2 turns")]);
  await first.submit("/quit");
  await until(async () => !(await first.alive()));

  const second = await startTerminal(workspace);
  await second.see(/Goals: 1 needs you, \$\S+ \/goals/);
  const third = await startTerminal(workspace, { columns: 30 });
  expect(await third.screen()).not.toContain("needs you");
  await third.submit("/goals");
  await third.see(/Needs you\n → ‖ port it 1\. lexer.*\n +paused +0\/1 \$/);
  await third.type("nothing like it");
  await third.see("Nothing matches");
  await third.press("C-u", "Enter");
  await third.see("Goal report");
  await third.press("Escape");
  await third.see("type to filter");
  await third.press("C-o");
  await third.resize(100, 30);
  await third.see("Goal paused");
  await third.submit("/goal status");
  await third.see("r resume --max-turns 4");
  await third.press("r");
  await third.see("Steps: 1 of 2 done, 1 dropped");
  expect(workspace.server.requests[2].last.text).toContain("lexer in Rust");
});

test("opening an earlier session asks before it interrupts a running goal, which can then be resumed", async () => {
  const wait = call("goal_pause", { reason: "CI", waitSeconds: 1200 });
  const workspace = await useWorkspace({
    script: inTurn(handoff, wait, call("update_goal", { status: "complete" }), "Ported."),
  });
  const pi = await startTerminal(workspace);
  const choose = async (session: string) => {
    await pi.see("o open session");
    await pi.press("o");
    await pi.see(`→ ${session}`);
    await pi.press("Enter");
  };
  await pi.submit("/goal port it");
  await pi.see("Goal waiting");
  await pi.submit("/goal status");
  await choose("Session 1");
  await pi.see("The goal is running. Leave it?");
  await pi.press("Escape");
  await choose("Session 1");
  await pi.see("The goal is running. Leave it?");
  await pi.press("Down", "Enter");
  await pi.see("Goal handed off");
  await pi.submit("/goal status");
  await choose("Session 2");
  await pi.see("Goal interrupted");
  expect(workspace.server.requests).toHaveLength(2);
  await pi.submit("/goal resume");
  await pi.see("Goal complete");
});
