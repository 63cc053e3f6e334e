import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useWorkspace } from "../../support/harness.ts";
import { call, forever, inTurn } from "../../support/model-server.ts";
import { runPi, startRpc } from "../../support/pi-process.ts";
import { sides, texts } from "./support.ts";

const stored = (workspace) => readFileSync(workspace.sessionFiles()[0], "utf8");

test("pi -p prints the side answer alone, and deletes the thread", async () => {
  const workspace = await useWorkspace({
    script: sides(inTurn("SIDE-ANSWER", "SIDE-ANSWER", "BTW-ANSWER", { status: 500 })),
  });
  const first = await runPi(workspace, ["-p", "/qq SECRET", "hello"]);
  expect(first).toEqual({ code: 0, stdout: "SIDE-ANSWER\nmain answer\n", stderr: "" });
  const [side, hello] = workspace.server.requests;
  expect([hello.system, texts(hello)]).toEqual([side.system, ["hello"]]);

  const second = await runPi(workspace, ["-c", "-p", "/qqro SECRET", "/btw SECRET"]);
  expect(second).toEqual({ code: 0, stdout: "SIDE-ANSWER\nBTW-ANSWER\n", stderr: "" });
  const failed = await runPi(workspace, ["-c", "-p", "/qq SECRET"]);
  expect(failed).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("got no answer") });
  expect(stored(workspace)).not.toMatch(/SECRET|-ANSWER|custom_message/);
});

test("pi -p with only a side question leaves pi -c on the session before", async () => {
  const workspace = await useWorkspace({ script: sides() });
  for (const args of [["hello"], ["/qq SECRET"], ["-c", "next"]]) await runPi(workspace, ["-p", ...args]);
  expect(texts(workspace.server.requests[2])).toEqual(["hello", "main answer", "next"]);
});

test("in Pi's own bundle too, a wake-up during a side answer waits for the thread", async () => {
  const extension = `export default (pi) => {
    const off = pi.on("message_update", () => {
      off();
      pi.sendMessage({ customType: "other", content: "child done", display: true }, { triggerTurn: true });
    });
  };`;
  const workspace = await useWorkspace({ script: sides(), agentFiles: { "extensions/other.ts": extension } });
  const rpc = await startRpc(workspace);
  await rpc.run("/qq SECRET");
  await rpc.run("/nvm");
  expect(workspace.server.requests.map(texts)).toEqual([["qq: SECRET"], ["child done"]]);
});

test("in JSON mode the thread stays until /nvm", async () => {
  const workspace = await useWorkspace({ script: sides() });
  const { code, stdout } = await runPi(workspace, ["--mode", "json", "/qq SECRET", "/qq SECRET too", "/nvm", "hello"]);
  expect([code, stdout.includes("SIDE-ANSWER")]).toEqual([0, true]);
  expect(workspace.server.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 1]);
  expect(stored(workspace)).not.toContain("SECRET");
});

test("with no session file a dismissal rewinds, and warns of nothing", async () => {
  const workspace = await useWorkspace({ script: sides() });
  const result = await runPi(workspace, ["--no-session", "-p", "/qq SECRET", "hello"]);
  expect(result).toEqual({ code: 0, stdout: "SIDE-ANSWER\nmain answer\n", stderr: "" });
  expect(texts(workspace.server.requests[1])).toEqual(["hello"]);
});

test("after kill -9 in the middle of an answer, /nvm still deletes a thread that used tools", async () => {
  const script = sides(inTurn(call("read", { path: "a.txt" }), "SIDE-ANSWER", { until: forever }));
  const workspace = await useWorkspace({ script, files: { "a.txt": "SECRET" } });
  const killed = await startRpc(workspace);
  await killed.run("hello");
  await killed.run("/qqro SECRET");
  await killed.prompt("/qq SECRET too");
  await expect.poll(() => workspace.server.requests).toHaveLength(4);
  await killed.kill();

  const rpc = await startRpc(workspace, ["-c"]);
  expect(rpc.notices()).toEqual([expect.stringContaining("last question has no answer")]);
  await rpc.prompt("/nvm");
  await rpc.run("next");
  expect(texts(workspace.server.requests[4])).toEqual(["hello", "main answer", "next"]);
  expect(stored(workspace)).not.toContain("SECRET");
  expect(rpc.errors()).toEqual([]);
});
