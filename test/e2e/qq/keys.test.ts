import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sides, texts } from "../../integration/qq/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

const OTHER_EDITOR = `import { CustomEditor } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  class Marked extends CustomEditor {
    render(width) { return [...super.render(width), "OTHER-EDITOR"]; }
  }
  pi.on("session_start", (_event, ctx) => ctx.ui.setEditorComponent((...args) => new Marked(...args)));
  pi.registerCommand("ask", { handler: (_args, ctx) => void ctx.ui.input("A-DIALOG") });
};`;

test("in a narrow regular terminal, only a key meant for the choice decides, and no typed text is lost", async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const workspace = await useWorkspace({
    script: sides(() => ({ text: "SIDE-ANSWER", until: promise })),
    settings: { tuiMode: "regular" },
    agentFiles: { "extensions/other.ts": OTHER_EDITOR },
  });
  const size = { columns: 30, rows: 24 };
  const first = await startTerminal(workspace, size);
  await first.submit("/qq one");
  await first.see("SIDE-ANSWER");
  await first.submit("MARKER");
  await first.see(/still\s+under\s+way/);
  await first.see(/^MARKER\s*$/m);
  await first.press("C-u");
  await first.submit("/ask");
  await first.see("A-DIALOG");
  resolve();
  await expect.poll(() => readFileSync(workspace.sessionFiles()[0], "utf8")).toContain("SIDE-ANSWER");
  await first.submit("mx");
  await first.see("f ask  m keep");
  for (const input of ["\x1b[120;1:3u", "\x1b[<64;10;5M", "\x1b[I", "\x1b[6;18;9t", "\x1b[?62;22c", "\x1b[5~"]) {
    await first.type(input);
  }
  await first.type("f");
  expect(await first.see("qq /merge /nvm")).toContain("OTHER-EDITOR");
  process.kill(first.pid, "SIGKILL");

  const second = await startTerminal(workspace, { ...size, args: ["-c"] });
  expect(await second.see("qq /merge /nvm")).toContain("OTHER-EDITOR");
  await second.submit("two");
  await expect
    .poll(() => workspace.server.requests.map(texts))
    .toEqual([["qq: one"], ["qq: one", "SIDE-ANSWER", "qq: two"]]);
  await second.see(/qq: two.*qq \/merge/s);
  await second.submit("/nvm");
  await second.see("Side thread deleted");

  await second.submit("/qq three");
  await second.see("f ask  m keep");
  await second.paste("for main");
  await second.see(/^for main\s*$/m);
  expect(readFileSync(workspace.sessionFiles()[0], "utf8")).not.toMatch(/SIDE-ANSWER|MARKER/);
});

test("Escape takes back a queued question, closes /btw, stops a side turn, and only then reaches the main run", async () => {
  const wait = call("bash", { command: "until [ -e go ]; do sleep 0.05; done" });
  const side = inTurn({ text: "CLOSED-EARLY", until: forever }, "FIRST-ANSWER", "SECOND-ANSWER", { until: forever });
  const workspace = await useWorkspace({ script: sides(side, inTurn(wait, "main answer", { until: forever })) });
  const { requests } = workspace.server;
  const terminal = await startTerminal(workspace);
  const takeBack = async () => {
    await terminal.submit("/qq later");
    await terminal.see("qq question queued");
    await terminal.press("Escape");
    await terminal.see(/^\/qq later\s*$/m);
    await terminal.press("C-u");
  };
  await terminal.submit("work");
  await terminal.see("until [ -e go ]");
  await takeBack();

  await terminal.submit("/btw one");
  await terminal.see(/CLOSED-EARLY\s+● main: running bash: until/);
  await terminal.press("Escape");
  await terminal.lose("CLOSED-EARLY");
  await expect.poll(() => requests[1].aborted).toBe(true);

  await terminal.submit("/btw two");
  await terminal.see("f follow-up");
  await terminal.submit("fthree");
  await terminal.see(/SECOND-ANSWER.*m to main/s);
  expect(texts(requests[3]).slice(-3)).toEqual(["btw: two", "FIRST-ANSWER", "btw: three"]);
  await terminal.type("m");
  await terminal.see("joins the conversation");
  writeFileSync(join(workspace.cwd, "go"), "");
  await terminal.see(/shared with the main agent.*\? two\s+FIRST-ANSWER.*main answer/s);
  expect(requests[4].last.text).toMatch(/two.*FIRST-ANSWER.*three.*SECOND-ANSWER/s);
  await terminal.lose("Working");

  await terminal.submit("/qq hangs");
  await expect.poll(() => requests).toHaveLength(6);
  await terminal.press("Escape");
  await terminal.see(/no answer\. It was stopped.*^\/qq hangs\s*$/ms);
  await terminal.press("C-u");

  await terminal.submit("more work");
  await expect.poll(() => requests).toHaveLength(7);
  await takeBack();
  expect(requests[6].aborted).toBe(false);
  await terminal.press("Escape");
  await expect.poll(() => requests[6].aborted).toBe(true);
  expect(requests[6].raw).not.toMatch(/later|hangs|CLOSED-EARLY/);
});
