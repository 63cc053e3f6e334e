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

test("a command that another extension also registers never becomes a prompt, and the advice works", async () => {
  const theirs: string[] = [];
  const rival = (pi) => pi.registerCommand("btw", { handler: async (args) => void theirs.push(args) });
  const { pi, server } = await usePi({ script: () => "An answer.", extensions: [rival] });
  for (const line of ["/btw should we delete it?", "/btw", "/btw\nshould we?"]) await pi.send(line);
  const advice = /also registers \/btw\..*type \/btw:1 for pi-sidekicks, or \/btw:2 for the other/;
  expect(pi.notices).toEqual(Array(3).fill(expect.stringMatching(advice)));
  expect([server.requests, theirs]).toEqual([[], []]);
  await pi.send("/btw:2 theirs");
  await pi.send("/btw:1 ours");
  await expect.poll(() => pi.notices.at(-1)).toBe("An answer.");
  expect(theirs).toEqual(["theirs"]);
});
