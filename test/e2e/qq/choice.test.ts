import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sides, texts } from "../../integration/qq/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

const CHOICE = "qq side answer";
const answerTo = ({ last }) => `ANSWER-${/: (\S+)/.exec(last.text)![1]}`;

test("a first answer is dismissed, merged or followed up by one key", async () => {
  const workspace = await useWorkspace({ script: sides(answerTo), skills: { "nvm-setup": "Sets up nvm" } });
  const { requests } = workspace.server;
  const file = () => readFileSync(workspace.sessionFiles()[0], "utf8");
  const terminal = await startTerminal(workspace);
  await terminal.submit("hello");
  await terminal.see("main answer");

  await terminal.submit("/qq alpha");
  await terminal.see(CHOICE);
  await terminal.type("next");
  await terminal.see("Side thread deleted");
  expect(await terminal.lose("ANSWER-alpha")).toMatch(/^next\s*$/m);
  expect(file()).not.toContain("alpha");
  await terminal.press("C-u");

  await terminal.submit("/qq beta");
  await terminal.see(CHOICE);
  await terminal.type("M");
  await terminal.see("merged");

  await terminal.submit("/qq gamma");
  await terminal.see(CHOICE);
  await terminal.type("f");
  await terminal.see(/─ qq side thread +\/ro read-only +\/sub sub-thread +\/merge to main +\/nvm back ─/);
  await terminal.press("Up");
  await terminal.see(/^\/qq gamma\s*$/m);
  await terminal.press("Enter");
  await terminal.see("You are in a side thread");
  await terminal.press("C-u");
  await terminal.type("/q");
  expect(await terminal.see("quit")).not.toContain("qqro");
  await terminal.press("C-u");

  await terminal.type("/r");
  await terminal.see("resume");
  await terminal.submit("o");
  await terminal.see("qq read-only");
  await terminal.submit("/sub");
  await terminal.see("qq side thread · depth 1");
  await terminal.submit("delta");
  await terminal.see("ANSWER-delta");
  expect(await terminal.see("qq read-only · depth 1")).not.toContain(CHOICE);
  expect(texts(requests.at(-1)!).slice(-3)).toEqual(["qq: gamma", "ANSWER-gamma", "qqro: delta"]);

  await terminal.type("/n");
  await terminal.see("nvm-setup");
  await terminal.submit("vm");
  await terminal.see("Side thread deleted");
  await terminal.lose("qq side thread");
  expect(file()).not.toMatch(/gamma|delta/);
  await terminal.submit("bye");
  await expect.poll(() => texts(requests.at(-1)!)).toEqual(["hello", "main answer", "qq: beta", "ANSWER-beta", "bye"]);
});
