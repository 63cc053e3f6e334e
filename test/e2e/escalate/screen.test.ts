import { join } from "node:path";
import { expect, test } from "vitest";
import { oracleOptions } from "../../integration/escalate/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { ROOT, writeFiles } from "../../support/workspace.ts";

/** Holds up session_start, which Pi fires only after it has drawn the transcript again. */
const SLOW_START = `export default (pi) =>
  pi.on("session_start", ({ reason }) => new Promise((done) => setTimeout(done, reason === "reload" ? 500 : 0)));`;

test("progress is live, and the report stays on screen although the main model says only ok", async () => {
  const gate = Promise.withResolvers<void>();
  const report = "The **MARKER** word.";
  const workspace = await useWorkspace(
    oracleOptions({
      settings: { tuiMode: "regular" },
      oracle: inTurn(call("ls"), { text: report, until: gate.promise }),
    }),
  );
  writeFiles(workspace.home, { "slow.ts": SLOW_START });
  const terminal = await startTerminal(workspace, {
    bare: true,
    args: ["-e", join(workspace.home, "slow.ts"), "-e", ROOT],
  });
  await terminal.submit("/escalate check");
  await terminal.see(/Oracle scripted\/oracle · requests 2\/12 · tools 1\/24 · \w+ · \$0\.0/);
  await terminal.resize(30, 14);
  await terminal.see(/^● Oracle \w+ listing \.$/m);
  gate.resolve();
  await terminal.see(/The MARKER word\..*no citations\s+─+\s+ok/s);
  await terminal.lose("listing");
  await terminal.resize(100, 50);
  await terminal.submit("/reload");
  const screen = await terminal.see(/The MARKER word.*Reloaded/s);
  expect(screen.match(/MARKER|escalate check|Escalate this/g)).toEqual(["escalate check", "MARKER"]);
  expect(await terminal.alive()).toBe(true);
});

test("Escape stops the main agent or a shell command first, and the oracle when nothing else runs", async () => {
  const hang = () => ({ until: forever });
  const workspace = await useWorkspace(oracleOptions({ main: hang, oracle: hang }));
  const { server } = workspace;
  const terminal = await startTerminal(workspace);
  await terminal.submit("/oracle check");
  await terminal.see("requests 1/12");
  await terminal.submit("work");
  await expect.poll(() => server.requests).toHaveLength(2);
  await terminal.press("Escape");
  await terminal.see(/aborted/i);
  await terminal.submit("!echo RUN$((6*7)); sleep 600");
  await terminal.see("RUN42");
  await terminal.press("Escape");
  await terminal.see("(cancelled)");
  expect(server.to("oracle")[0].aborted).toBe(false);
  await terminal.press("Escape");
  await terminal.see("The investigation was cancelled");
  await terminal.lose("requests 1/12");
  await expect.poll(() => server.to("oracle")[0].aborted).toBe(true);
});
