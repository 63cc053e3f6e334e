import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { streamSimple } from "@earendil-works/pi-ai/api/openai-completions";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { ERRORS } from "../../support/provider-errors.ts";
import { WIRES } from "../../support/wires/index.ts";
import { fileText, isSide, otherExtension, PIXEL, sides, status, texts } from "./support.ts";

const unpaired = ({ messages }) =>
  messages.flatMap(({ calls }) => calls).length !== messages.filter(({ role }) => role === "tool").length;

test.each(WIRES.map(({ api }) => api))("on %s it answers during a main tool call, and runs no tool", async (api) => {
  const side = inTurn(call("write", { path: "made.txt", content: "x" }), "BTW-ANSWER");
  const main = inTurn(call("bash", { command: "until [ -e go ]; do sleep 0.05; done" }), "main answer");
  const script = (request) => (unpaired(request) ? { status: 400 } : sides(side, main)(request));
  const { pi, server, workspace } = await usePi({ script, provider: { api } });
  const work = pi.send("work");
  await expect.poll(() => pi.events.some(({ type }) => type === "tool_execution_start")).toBe(true);
  await pi.submit("/btw SECRET");
  expect(pi.notices).toEqual(["BTW-ANSWER"]);
  writeFileSync(join(workspace.cwd, "go"), "");
  await work;

  const [first, asked, retried, second] = server.requests;
  expect(texts(asked).slice(-2)).toEqual(["This call is still running.", "btw: SECRET"]);
  expect(retried.last.text).toMatch(/^Blocked: write/);
  expect([asked, retried, second].map((later) => extendsRequest(first, later))).toEqual([true, true, true]);
  expect(asked.body.reasoning_effort ?? asked.body.reasoning ?? asked.body.thinking).toEqual(
    first.body.reasoning_effort ?? first.body.reasoning ?? first.body.thinking,
  );
  expect(existsSync(join(workspace.cwd, "made.txt"))).toBe(false);
  expect(second.raw + fileText(pi)).not.toMatch(/SECRET|BTW-ANSWER/);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
});

const hook = (event, handler) => ({ extensions: [(api) => api.on(event, handler)] });

test.each([
  ["codemode as the only tool", { settings: { defaultTools: ["+codemode"], codemode: { mode: "only" } } }, true],
  ["blocked images", { settings: { images: { blockImages: true } } }, true],
  ["a forced system prompt", hook("before_agent_start", () => ({ systemPrompt: "Forced." })), false],
  [
    "a context hook",
    hook("context", ({ messages }) => ({ messages: [{ ...messages[0], content: "Edited." }] })),
    false,
  ],
])("its request extends the main one with %s", async (_name, options, alsoAfterRestart) => {
  const { pi, server, restart } = await usePi({ script: sides(), ...options });
  await pi.submit("hello", { images: [PIXEL, PIXEL] });
  await (alsoAfterRestart ? await restart() : pi).send("/btw one");
  expect(extendsRequest(server.requests[0], server.requests[1])).toBe(true);
  expect(texts(server.requests[1]).slice(1)).toEqual(["main answer", "btw: one"]);
});

test("it sees an open thread, and neither a dismissed one nor what a compaction replaced", async () => {
  const { pi, server } = await usePi({ script: sides(), settings: { compaction: { keepRecentTokens: 1 } } });
  const asks = async () => (await pi.send("/btw what?"), texts(server.requests.at(-1)!).slice(0, -1));
  expect(await asks()).toEqual([]);
  expect(server.requests[0].system).toContain("coding");
  await pi.send("hello");
  await pi.send("/qq one");
  expect(await asks()).toEqual(["hello", "main answer", "qq: one", "SIDE-ANSWER"]);
  await pi.send("/nvm");
  expect(await asks()).toEqual(["hello", "main answer"]);
  await pi.session.compact();
  expect(await asks()).not.toContain("hello");
});

test("it gives up on a model that only calls tools, and says why a request failed", async () => {
  const { pi, server } = await usePi({ script: () => call("read", { path: "a" }) });
  await pi.send("/btw one");
  expect(server.requests.map(({ body }) => body.tool_choice)).toEqual([undefined, undefined, "none"]);
  server.script = () => ({ status: 500, text: "overloaded" });
  await pi.send("/btw two");
  await pi.send("/btw");
  expect(pi.notices).toEqual([
    expect.stringContaining("kept calling tools"),
    expect.stringContaining("overloaded"),
    "Add a question: /btw <question>",
  ]);
});

test("with a virtual model selected, it asks the model that has the cache, at the same thinking level", async () => {
  const other = otherExtension();
  const { pi, server } = await usePi({ script: sides(), extensions: [other.factory] });
  const routes = ["oracle", "small"];
  const route = () => ({ model: pi.session.modelRuntime.getModel("scripted", routes.shift()!), thinkingLevel: "low" });
  other.api.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route });
  await pi.session.setModel(pi.session.modelRuntime.getModel("router", "auto")!);
  await pi.send("hello");
  await pi.send("/btw one");
  expect(server.requests.map(({ model, body }) => `${model} ${body.reasoning_effort}`)).toEqual([
    "oracle low",
    "oracle low",
  ]);
});

test("/qq and /btw work on an extension's own API, behind a gateway that wants the session header", async () => {
  const other = otherExtension((api) =>
    api.on("before_provider_headers", (event, ctx) => {
      event.headers["x-gateway-session"] = ctx.sessionManager.getSessionId();
    }),
  );
  const { pi, server } = await usePi({ extensions: [other.factory] });
  const session = pi.session.sessionId;
  server.script = (request) => (request.headers["x-gateway-session"] === session ? sides()(request) : { status: 400 });
  other.api.registerProvider("own", {
    api: "own-api",
    baseUrl: server.url,
    apiKey: "none",
    models: [{ ...pi.session.model, provider: undefined, api: "own-api", name: "own" }],
    streamSimple: (model, ...rest) => streamSimple({ ...model, api: "openai-completions" }, ...rest),
  });
  await pi.session.setModel(pi.session.modelRuntime.getModel("own", "main")!);
  await pi.send("hello");
  await pi.send("/btw one");
  expect(pi.notices).toEqual(["SIDE-ANSWER"]);
  await pi.send("/qq two");
  expect(status(pi)).toBe("qq · thread · no tools");
  expect(server.requests.map(({ billed }) => Boolean(billed))).toEqual([true, true, true]);
});

test("it sees the result of a read that has ended, beside a command of the same batch that has not", async () => {
  const tools = [
    { name: "read", args: { path: "notes.txt" } },
    { name: "bash", args: { command: "until [ -e go ]; do sleep 0.05; done" } },
  ];
  const script = sides(undefined, inTurn({ tools }, "main answer"));
  const { pi, server, workspace } = await usePi({ script, files: { "notes.txt": "FILE-CONTENT" } });
  const work = pi.send("work");
  await expect.poll(() => pi.events.some(({ type }) => type === "tool_execution_end")).toBe(true);
  await pi.submit("/btw what?");
  writeFileSync(join(workspace.cwd, "go"), "");
  await work;
  expect(texts(server.requests[1]).slice(-3)).toEqual(["FILE-CONTENT", "This call is still running.", "btw: what?"]);
});

test.each([
  ["called directly", (command) => call("bash", { command })],
  ["in a script", (command) => call("codemode", { code: `await tools.bash(${JSON.stringify({ command })});` })],
])("it sees the end of what a running command has printed, %s", async (_name, run) => {
  const script = sides(undefined, inTurn(run("seq 5000; until [ -e go ]; do sleep 0.05; done"), "main answer"));
  const { pi, server, workspace } = await usePi({ script, settings: { defaultTools: ["+codemode"] } });
  const work = pi.send("work");
  const seen = async () => (
    await pi.submit("/btw how far?"),
    server.requests.at(-1)!.messages.findLast(({ role }) => role === "tool")?.text
  );
  await expect.poll(() => pi.events.some(({ type }) => type === "tool_execution_start")).toBe(true);
  await expect.poll(seen).toMatch(/^This call is still running\..{0,4100}\n4999\n5000\s*$/s);
  writeFileSync(join(workspace.cwd, "go"), "");
  await work;
});

test.each(["x", "漢"])("near a full window, --read cuts a file of %s and leaves room to answer", async (letter) => {
  const WINDOW = 200_000;
  let unseen = 0;
  const tokens = ({ raw }) => unseen + Math.ceil(Buffer.byteLength(raw) / 3);
  const reads = { tools: [1, 2, 3].map(() => ({ name: "read", args: { path: "big.txt" } })) };
  const script = (request) => {
    unseen ||= 183_000 - tokens(request);
    const usage = { input: tokens(request), output: 20 };
    if (usage.input + 2000 > WINDOW) return { status: 400, text: "prompt is too long" };
    if (!isSide(request)) return { text: "main answer", usage };
    return { ...(request.body.tool_choice === "none" ? { text: "BTW-ANSWER" } : reads), usage };
  };
  const { pi, server } = await usePi({ script, files: { "big.txt": `${letter.repeat(99)}\n`.repeat(500) } });
  await pi.send("hello");
  await pi.send("/btw --read what is in it?");
  expect(pi.notices).toEqual(["BTW-ANSWER"]);
  const { raw, body } = server.requests.at(-1)!;
  expect(raw).toContain(`9: ${letter}`);
  expect(body.max_completion_tokens ?? body.max_tokens).toBeGreaterThan(2000);
  expect(server.requests.length).toBeLessThanOrEqual(5);
});

test("an answer that a full window cuts off names that cause", async () => {
  const { pi } = await usePi({ script: () => ({ text: "It", stop: "length", usage: { input: 197_000, output: 1 } }) });
  await pi.send("/btw why?");
  expect(pi.notices.at(-1)).toMatch(/context window is full.*\/compact/);
});

test("a slow answer frees an RPC client before its 30-second limit, and arrives later", async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: () => ({ text: "LATE-ANSWER", until: promise }) });
  const asked = pi.submit("/btw slow");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.clock.advance(25_000);
  await asked;
  expect(pi.notices).toEqual([]);
  resolve();
  await expect.poll(() => pi.notices).toEqual(["LATE-ANSWER"]);
});

test.each(["/btw", "/qq"])("%s gives a provider's failure in plain words", async (command) => {
  const { pi } = await usePi({ script: () => ERRORS.anthropicWindow, provider: { api: "anthropic-messages" } });
  await pi.send(`${command} why?`);
  await expect.poll(() => pi.notices.at(-1)).toMatch(/limit has been reached.*Try again at \d\d:\d\d/);
  expect(pi.notices.join()).not.toContain("{");
});

test.each(["/btw", "/qq"])("%s help shows the forms, and sends nothing", async (command) => {
  const { pi, server } = await usePi();
  await pi.send(`${command} help`);
  expect([pi.notices.join(), server.requests]).toEqual([expect.stringContaining(`${command} <question>`), []]);
});

test("side answers cross a handoff, and not /new", async () => {
  const main = inTurn(
    call("goal_handoff", { prompt: "Go on from here." }),
    call("update_goal", { status: "complete" }),
    "done",
  );
  const { pi, workspace } = await usePi({ script: sides(undefined, main) });
  const row = async () => (await pi.send("/sidekicks"), pi.notices.at(-1));
  for (const line of ["/btw one", "/qq two", "/nvm", "/goal ship it"]) await pi.send(line);
  await expect.poll(workspace.sessionFiles).toHaveLength(2);
  await pi.idle();
  expect(await row()).toContain("2 side answers to reopen");
  await pi.runtime.newSession();
  expect(await row()).toContain("no side thread");
});
