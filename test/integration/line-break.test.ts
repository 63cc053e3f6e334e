import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../support/harness.ts";
import { runPi } from "../support/pi-process.ts";

test("a line break after one of our commands counts as a space", async () => {
  const { pi, server } = await usePi({ script: () => "An answer." });
  await pi.submit("/btw\r\nWhy\nso?");
  await expect.poll(() => pi.notices).toEqual(["An answer."]);
  expect(server.requests.map(({ last }) => last.text)).toEqual([expect.stringMatching(/^btw: Why\nso\?/)]);
});

test("a headless Pi refuses it, and does not send the line as a prompt", async () => {
  const workspace = await useWorkspace();
  const { code, stderr } = await runPi(workspace, ["-p", '/goal\n--verify "false" port it']);
  expect([code, stderr, workspace.server.requests]).toEqual([
    1,
    expect.stringContaining("Put a space after /goal"),
    [],
  ]);
});
