import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { oracleOptions } from "../../integration/escalate/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

async function open(agentFiles = {}) {
  const workspace = await useWorkspace(
    oracleOptions({ agentFiles, script: ({ model, body }) => `ANSWER ${model} ${body.reasoning_effort}` }),
  );
  const terminal = await startTerminal(workspace, { rows: 40 });
  let asked = 0;
  return {
    workspace,
    terminal,
    file: join(workspace.agentDir, "pi-escalate.json"),
    /** Goes through both screens of the open picker, leaving each with its key. */
    async choose(model, firstKey, level, secondKey) {
      await terminal.see("Oracle model");
      await terminal.type(model);
      await terminal.press(firstKey);
      await terminal.see("Oracle thinking");
      await terminal.type(level);
      await terminal.press(secondKey);
      await terminal.lose("Oracle thinking");
    },
    /** The model and level that /oracle uses now. */
    async oracleInUse() {
      await terminal.submit(`/oracle question ${++asked}`);
      const answer = new RegExp(`> question ${asked}\\s+ANSWER (.+)`);
      return answer.exec(await terminal.see(answer))![1].trim();
    },
  };
}

test("Escape changes nothing, Enter lasts for the session, and Ctrl+S saves", async () => {
  const { workspace, terminal, file, choose, oracleInUse } = await open();
  await terminal.submit("/escalate set");
  await terminal.see(/scripted\/oracle +400k ctx +\$10\/\$50/);
  await terminal.type("한中文");
  const row = (await terminal.see("> 한中文")).split("\n").findIndex((line) => line.includes("> 한中文"));
  await expect.poll(terminal.cursor).toEqual([9, row]);
  await terminal.press("Left");
  await expect.poll(terminal.cursor).toEqual([7, row]);
  await terminal.press("Escape");
  await terminal.lose("Oracle model");

  await terminal.submit("/escalate set");
  await choose("oracle", "C-s", "low", "Escape");
  await terminal.submit("/escalate set");
  expect(await terminal.see("Oracle model")).not.toContain("current");
  await choose("oracle", "Enter", "low", "Enter");
  await terminal.see("scripted/oracle · thinking low, for this session");
  expect(existsSync(file)).toBe(false);
  expect(workspace.server.requests).toEqual([]);
  expect(await oracleInUse()).toBe("oracle low");

  await terminal.submit("/escalate set");
  await choose("oracle", "C-s", "high", "Enter");
  await terminal.see("saved as the default");
  const saved = readFileSync(file, "utf8");
  expect(JSON.parse(saved)).toEqual({ model: "scripted/oracle", reasoningLevel: "high" });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(workspace.agentDir).filter((name) => name.includes("escalate"))).toEqual(["pi-escalate.json"]);

  await terminal.submit("/escalate set");
  await choose("main", "Enter", "minimal", "Enter");
  await terminal.submit("/escalate set");
  await terminal.see(/main ✓ current.*\n.*oracle ★ saved/);
  await terminal.press("Escape");
  await terminal.lose("Oracle model");
  expect(readFileSync(file, "utf8")).toBe(saved);

  writeFileSync(file, '{"model": "scripted/oracle", "reasoningLevel": "medium"}');
  await terminal.submit("hello");
  await terminal.see("ANSWER main medium");
  expect(await oracleInUse()).toBe("main minimal");
  await terminal.submit("/reload");
  await terminal.see("Reloaded");
  expect(await oracleInUse()).toBe("oracle medium");
});

/** Acts behind the open picker's back: F6 dispatches a command, and F7 takes a provider away. */
const MEDDLER = `export default (pi) => {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const models = [{ id: "fleeting", name: "fleeting", reasoning: false, input: ["text"], cost, contextWindow: 9000, maxTokens: 900 }];
  pi.registerProvider("extra", { api: "openai-completions", baseUrl: "http://127.0.0.1", apiKey: "none", models });
  pi.on("session_start", (_event, ctx) => void ctx.ui.onTerminalInput((data) => {
    if (data === "\\x1b[17~") pi.sendUserMessage("/escalate check", { expandPromptTemplates: true });
    if (data === "\\x1b[18~") pi.unregisterProvider("extra");
  }));
};`;

test("with no oracle /oracle opens the picker and carries on, and a choice that fails keeps the last one", async () => {
  const { workspace, terminal, file, choose, oracleInUse } = await open({ "extensions/meddler.ts": MEDDLER });
  await terminal.submit("/oracle my question");
  await terminal.see("Oracle model");
  await terminal.press("F6");
  await terminal.see("The oracle settings are open");
  await terminal.press("Escape");
  await terminal.see(/^\/oracle my question/m);
  await terminal.press("Enter");
  await choose("oracle", "Enter", "low", "Enter");
  await terminal.see(/save/i);
  await terminal.press("Enter");
  await terminal.see(/> my question\s+ANSWER oracle low/);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ model: "scripted/oracle", reasoningLevel: "low" });

  rmSync(file);
  mkdirSync(file);
  await terminal.submit("/escalate set");
  await choose("main", "Enter", "high", "C-s");
  await terminal.see(/could\s+not\s+be\s+saved/);
  expect(readdirSync(workspace.agentDir).filter((name) => name.includes("escalate"))).toEqual(["pi-escalate.json"]);

  await terminal.submit("/escalate set");
  await terminal.see("extra/fleeting");
  await terminal.press("F7");
  await choose("fleeting", "Enter", "off", "Enter");
  await terminal.see('Pi has no model "extra/fleeting"');
  expect(await oracleInUse()).toBe("oracle low");
});

test("a goal's handoff keeps the session's oracle and its consultations, which bare /oracle opens", async () => {
  const { workspace, terminal, choose, oracleInUse } = await open();
  const { server } = workspace;
  const answer = server.script;
  const main = inTurn(call("goal_handoff", { prompt: "Notes." }), call("update_goal", { status: "complete" }), "Done.");
  server.script = (request) => (request.model === "main" ? main : answer)(request);
  await terminal.submit("/escalate set");
  await choose("oracle", "Enter", "low", "Enter");
  await oracleInUse();
  await terminal.submit("/goal port it");
  await terminal.see("Goal complete");
  expect(workspace.sessionFiles()).toHaveLength(2);

  await terminal.submit("/oracle");
  await terminal.see(/Oracle consultations.*→ question 1/s);
  await terminal.press("f");
  await terminal.see("Follow up");
  await terminal.type("and then?");
  await terminal.press("Enter");
  await terminal.see(/Oracle follow-up.*> and then\?\s+ANSWER/s);
  expect(extendsRequest(server.to("oracle")[0], server.to("oracle")[1])).toBe(true);
  expect(await oracleInUse()).toBe("oracle low");
});

test("Enter, Enter, Enter makes the main model its own oracle, and says so", async () => {
  const { terminal } = await open();
  await terminal.submit("/oracle why?");
  for (const screen of ["Oracle model", "Oracle thinking", /Save/]) {
    await terminal.see(screen);
    await terminal.press("Enter");
  }
  await terminal.see(/scripted\/main.*your\s+main\s+model/s);
});
