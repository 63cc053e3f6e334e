import { expect, test } from "vitest";
import { handOff } from "../../../src/host/handoff/hand-off.ts";
import { takeFolderAway, useHost } from "./support.ts";

const MINUTE = 60_000;

function start(suite, signal = new AbortController().signal) {
  const waits: (string | undefined)[] = [];
  const result = handOff(suite, {
    next: () => ({ entries: [["toy", 1]] }),
    onWait: (what) => waits.push(what),
    signal,
  });
  return { waits, result };
}

test("the next session has the old one's model, each system's state, and the input from between them", async () => {
  const arrived: unknown[] = [];
  const setUp = ({ pi, session }) => {
    session.handoff.carry("toy", { leave: () => "state", arrive: (...args) => void arrived.push(...args) });
    pi.registerCommand("toy", { handler: async (args) => void arrived.push(args) });
  };
  const typist = (api) =>
    api.on("session_shutdown", async ({ reason }) => {
      if (reason === "new") await Promise.all([pi.submit("/toy pause"), pi.submit("one more thing")]);
    });
  const { pi, host, server } = await useHost({ setUp, extensions: [typist] });
  await pi.send("hello");
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "oracle")!);
  expect(await start(host.suite).result).toEqual({ kind: "moved" });
  await expect.poll(() => server.to("oracle")).toHaveLength(1);
  await pi.idle();
  expect(arrived).toEqual(["state", { stopped: false, sameModel: true }, "pause"]);
  expect(server.requests.map(({ messages }) => messages.map(({ text }) => text))).toEqual([
    ["hello"],
    ["one more thing"],
  ]);
  expect(pi.session.messages.at(-1)).toMatchObject({ role: "assistant" });
});

test("a handoff that another extension cancels gives the held input to the old session", async () => {
  const refuser = (api) =>
    api.on("session_before_switch", async () => {
      await pi.submit("still here?");
      return { cancel: true };
    });
  const { pi, host, server } = await useHost({ extensions: [refuser] });
  expect(await start(host.suite).result).toMatchObject({ kind: "failed", reason: "another extension cancelled it" });
  await expect.poll(() => server.requests.map(({ last }) => last.text)).toEqual(["still here?"]);
});

test("a handoff waits for a system's work and for the disk, and says for which", async () => {
  const { pi, host } = await useHost();
  await pi.send("hello");
  const { handoff, entries } = host.suite.session;
  const work = Promise.withResolvers<void>();
  void handoff.delay("the oracle", () => work.promise);
  const bringBack = takeFolderAway(pi);
  entries.append("toy", 0);
  const { waits, result } = start(host.suite);
  await pi.advance(MINUTE);
  work.resolve();
  await pi.advance(MINUTE);
  bringBack();
  await pi.advance(MINUTE);
  expect([await result, waits]).toEqual([{ kind: "moved" }, ["the oracle", "the disk", undefined]]);
});

test("a handoff is refused after 16 minutes of waiting, and can be withdrawn before", async () => {
  const { pi, host } = await useHost();
  host.suite.session.handoff.delayWhile(() => "your typed text");
  const cancel = new AbortController();
  const first = start(host.suite, cancel.signal);
  await pi.advance(15 * MINUTE);
  cancel.abort();
  expect(await first.result).toEqual({ kind: "withdrawn" });
  const second = start(host.suite);
  await pi.advance(17 * MINUTE);
  expect(await second.result).toEqual({ kind: "refused", reason: expect.stringMatching(/16m.* for your typed text/) });
});

test.each([
  ["another extension switched off", {}, ["read"], "refused"],
  ["the user's settings leave out", { defaultTools: ["-write"] }, undefined, "moved"],
  ["the user's list lacks", { defaultTools: ["read", "bash"] }, undefined, "moved"],
])("with a tool that %s", async (_name, settings, active, kind) => {
  const { host } = await useHost({ settings });
  if (active) host.suite.pi.setActiveTools(active);
  expect((await start(host.suite).result).kind).toBe(kind);
});

test("tools that a mode had on for a while do not keep the session once the mode is left", async () => {
  const { pi, host } = await useHost();
  const usual = host.suite.pi.getActiveTools();
  host.suite.pi.setActiveTools(["read", "grep", "find", "ls"]);
  await pi.send("make a plan");
  host.suite.pi.setActiveTools(usual);
  expect(await start(host.suite).result).toEqual({ kind: "moved" });
});

test("nor do they when the session was loaded again in that mode", async () => {
  const { pi, host } = await useHost();
  const usual = host.suite.pi.getActiveTools();
  host.suite.pi.setActiveTools(["read", "grep", "find", "ls"]);
  await pi.send("make a plan");
  await pi.session.reload();
  await host.suite.session.started;
  expect(host.suite.pi.getActiveTools()).toContain("grep");
  host.suite.pi.setActiveTools(usual);
  expect(await start(host.suite).result).toEqual({ kind: "moved" });
});

test("a tool that was registered late, and then switched off, keeps the session", async () => {
  let neighbour;
  const { pi, host } = await useHost({ extensions: [(api) => (neighbour = api)] });
  const usual = neighbour.getActiveTools();
  neighbour.registerTool({ name: "deploy", description: "Deploys", parameters: { type: "object" }, execute() {} });
  await pi.send("hello");
  neighbour.setActiveTools(usual);
  expect(await start(host.suite).result).toMatchObject({ reason: expect.stringContaining("switched off deploy") });
});

test("the ! commands since the last response go along, and the model reads those that are meant for it", async () => {
  const { pi, host, server } = await useHost();
  await pi.session.executeBash("echo read-$((1))");
  await pi.send("hello");
  await pi.session.executeBash("echo unread-$((2))");
  await pi.session.executeBash("echo private-$((3))", undefined, { excludeFromContext: true });
  await start(host.suite).result;
  expect(pi.session.messages).toMatchObject([{ output: "unread-2\n" }, { output: "private-3\n" }]);
  await pi.send("go on");
  expect(JSON.stringify(server.requests.at(-1)!.messages).match(/(read|unread|private)-\d/g)).toEqual(["unread-2"]);
});
