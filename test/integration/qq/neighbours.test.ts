// Side questions beside other extensions that start runs or rewrite input.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { startRpc } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { ROOT } from "../../support/workspace.ts";
import { fileText, otherExtension, sides, status, texts } from "./support.ts";

const writer = ({ last }) => (last.role === "user" ? call("write", { path: "rogue.txt", content: "x" }) : "answer");

test.each([
  ["prompt", `pi.sendUserMessage("other task")`],
  ["message", `pi.sendMessage({ customType: "other", content: "other task", display: true }, { triggerTurn: true })`],
])("another extension's %s at the end of a run does not swap places with a queued question", async (_kind, send) => {
  const gate = Promise.withResolvers<void>();
  const extension = `export default (pi) => { const off = pi.on("agent_settled", () => { off(); ${send}; }); };`;
  const main = inTurn({ text: "main", until: gate.promise }, call("write", { path: "other.txt", content: "x" }), "ok");
  const workspace = await useWorkspace({
    settings: { packages: [ROOT] },
    agentFiles: { "extensions/other.ts": extension },
    script: sides(writer, main),
  });
  const { requests } = workspace.server;
  const rpc = await startRpc(workspace, [], { bare: true });
  await rpc.prompt("work");
  await until(() => requests.length);
  await rpc.prompt("/qq SECRET");
  gate.resolve();
  await until(() => rpc.notices().some((notice) => notice.includes("The side thread stays")));
  await rpc.prompt("/nvm");
  await rpc.run("next");
  expect(["other.txt", "rogue.txt"].map((name) => existsSync(join(workspace.cwd, name)))).toEqual([true, false]);
  expect(requests.at(-1)!.raw).not.toContain("SECRET");
});

test("a question that loses its turn to a slow extension goes back to the user, and is not sent", async () => {
  const gate = Promise.withResolvers<void>();
  const other = otherExtension((pi) => {
    const off = pi.on("agent_settled", async () => {
      off();
      pi.sendUserMessage("other task");
      await sleep(200);
    });
  });
  const script = sides(writer, () => ({ text: "main", until: gate.promise }));
  const { pi, server } = await usePi({ script, extensions: [other.factory] });
  const working = pi.submit("work");
  await until(() => server.requests.length);
  await pi.submit("/qq SECRET");
  gate.resolve();
  await working;
  expect(pi.notices.join()).toContain("Another run started first");
  expect(server.requests.map(({ last }) => last.text)).toEqual(["work", "other task"]);
});

test("a question that an input hook holds up past the start limit never runs without its guard", async () => {
  const gate = Promise.withResolvers<void>();
  const other = otherExtension((pi) => pi.on("input", () => gate.promise));
  const { pi, server } = await usePi({ script: sides(writer), extensions: [other.factory] });
  await pi.submit("/qq why?");
  await until(() => status(pi)?.includes("answering"));
  await pi.clock.advance(10_000);
  await until(() => pi.notices.some((notice) => notice.includes("did not start")));
  gate.resolve();
  await until(() => pi.branch().some((entry: any) => entry.message?.role === "user"));
  await pi.idle();
  expect(server.requests).toEqual([]);
});

test("a question that an input hook rewrote is still a thread after a restart", async () => {
  const other = otherExtension((pi) =>
    pi.on("input", ({ text }) => ({ action: "transform", text: text.replace("#42", "the login bug") })),
  );
  const { pi, restart } = await usePi({ script: sides(), extensions: [other.factory] });
  await pi.send("/qq what is #42 about?");
  const again = await restart();
  expect(status(again)).toBeDefined();
  await again.send("/nvm");
  expect(fileText(again)).not.toContain("login");
});

test("an RPC client gets back text sent during an answer, and its abort stops /btw", async () => {
  const gate = Promise.withResolvers<void>();
  const script = sides(inTurn({ text: "A", until: gate.promise }, { text: "B", until: forever }));
  const workspace = await useWorkspace({ script });
  const { requests } = workspace.server;
  const rpc = await startRpc(workspace);
  await rpc.prompt("/qq one");
  await until(() => requests.length);
  await rpc.request({ type: "follow_up", message: "too early" });
  await until(() => rpc.events.some(({ method, text }) => method === "set_editor_text" && text === "too early"));
  gate.resolve();
  const asked = rpc.prompt("/btw two");
  await until(() => requests.length === 2);
  await rpc.request({ type: "abort" });
  await asked;
  await expect.poll(() => requests[1].aborted).toBe(true);
});

test.each([
  ["/nvm", ["hello", "main answer"]],
  ["/merge", ["hello", "main answer", "qq: SECRET", "SIDE-ANSWER"]],
])("wake-up messages during a side answer get their own run, with its tools, after %s", async (ending, before) => {
  const gate = Promise.withResolvers<void>();
  const other = otherExtension();
  const main = inTurn("main answer", call("write", { path: "other.txt", content: "x" }), "ok");
  const script = sides(() => ({ text: "SIDE-ANSWER", until: gate.promise }), main);
  const { pi, server, workspace } = await usePi({ script, extensions: [other.factory] });
  await pi.send("hello");
  await pi.submit("/qq SECRET");
  await until(() => server.requests.length === 2);
  other.api.sendMessage({ customType: "other", content: "first child done", display: true }, { triggerTurn: true });
  other.api.sendMessage(
    { customType: "other", content: "second child done", display: true },
    { triggerTurn: true, deliverAs: "followUp" },
  );
  gate.resolve();
  await until(() => status(pi)?.includes("thread"));
  await pi.advance(60_000);
  expect(server.requests).toHaveLength(2);
  await pi.send(ending);
  await until(() => server.requests.at(-1)!.last.text === "second child done");
  expect(texts(server.requests[2])).toEqual([...before, "first child done"]);
  expect(existsSync(join(workspace.cwd, "other.txt"))).toBe(true);
});

test("what waits for a thread stays in the session when Pi quits", async () => {
  const other = otherExtension();
  const script = sides(() => {
    other.api.sendMessage({ customType: "other", content: "child done", display: true }, { triggerTurn: true });
    other.api.sendUserMessage("build finished", { deliverAs: "followUp" });
    return "SIDE-ANSWER";
  });
  const { pi, server, restart } = await usePi({ script, extensions: [other.factory] });
  await pi.send("/qq SECRET");
  const again = await restart();
  await again.send("/nvm");
  await again.send("next");
  expect(texts(server.requests[1])).toEqual(["child done", "build finished", "next"]);
});

test("a question behind queued input runs once a client clears that queue", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.session.followUp("later");
  await pi.send("/qq why?");
  expect(status(pi)).toContain("queued");
  pi.session.clearQueue();
  await expect.poll(() => server.requests.map(texts)).toEqual([["qq: why?"]]);
});
