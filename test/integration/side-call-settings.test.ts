import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { usePi } from "../support/harness.ts";
import { byModel, call, extendsRequest, inTurn } from "../support/model-server.ts";
import { until } from "../support/until.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const withOracle = { "pi-escalate.json": '{ "model": "scripted/oracle" }' };

async function ask({ pi, server }, line: string, requests: number) {
  await pi.submit(line);
  await until(() => server.requests.length >= requests);
  await pi.idle();
  return server.requests.at(-1);
}

test.each([true, false])("with images.blockImages %s, the oracle's image follows the setting", async (blockImages) => {
  const started = await usePi({
    settings: { images: { blockImages } },
    files: { "shot.png": Buffer.from(PNG, "base64") },
    agentFiles: withOracle,
    script: byModel({ oracle: inTurn(call("read", { path: "shot.png" }), "A report.") }),
  });
  const { raw } = await ask(started, "/oracle what is in shot.png?", 2);
  expect(raw.includes("base64,")).toBe(!blockImages);
});

test("/btw hides blocked images as the main request did", async () => {
  const started = await usePi({ settings: { images: { blockImages: true } } });
  const image = { type: "image", data: PNG, mimeType: "image/png" };
  await started.pi.submit("look", { images: [image, image] });
  const side = await ask(started, "/btw what was that?", 2);
  expect(side.raw).not.toContain(PNG);
  expect(extendsRequest(started.server.requests[0], side)).toBe(true);
});

test("a side call to Codex opens no WebSocket, and leaves the main conversation its own", async () => {
  const claims = { "https://api.openai.com/auth": { chatgpt_account_id: "scripted" } };
  const started = await usePi({
    provider: { api: "openai-codex-responses", apiKey: `none.${btoa(JSON.stringify(claims))}.none` },
    settings: { transport: "websocket" },
  });
  await ask(started, "/btw why?", 1);
  expect(started.server.webSockets).toBe(0);
  await started.pi.send("hello");
  expect(started.server.webSockets).toBe(1);
});

test("the oracle thinks within the user's thinkingBudgets", async () => {
  const started = await usePi({
    provider: { api: "anthropic-messages" },
    settings: { thinkingBudgets: { low: 1111 } },
    agentFiles: { "pi-escalate.json": '{ "model": "scripted/oracle", "reasoningLevel": "low" }' },
  });
  expect((await ask(started, "/oracle why?", 1)).body.thinking.budget_tokens).toBe(1111);
});

test("a cost that the disk refuses as a side call ends is counted once, and stored when the disk is back", async () => {
  const held = Promise.withResolvers<void>();
  const started = await usePi({ script: inTurn("Hello.", { text: "Because.", until: held.promise }) });
  const { pi, server, workspace } = started;
  await pi.send("hello");
  await ask({ pi: { ...pi, submit: (line) => void pi.submit(line) }, server }, "/btw why?", 2);
  const folder = dirname(pi.session.sessionFile!);
  renameSync(folder, `${folder}.away`);
  held.resolve();
  await until(() => pi.notices.some((notice) => notice.includes("Because.")));
  expect(pi.notices.filter((notice) => notice.includes("Could not write"))).toHaveLength(1);

  renameSync(`${folder}.away`, folder);
  await pi.advance(5000);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 9);
  expect((await started.restart()).cost()).toBeCloseTo(workspace.bill(), 9);
});
