import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { fileText, otherExtension, sides, status } from "./support.ts";

const files = { "notes.txt": "FILE-CONTENT" };
const settings = { defaultTools: ["+grep", "+find", "+ls", "+codemode"] };
const reads = [
  { name: "read", args: { path: "notes.txt" } },
  { name: "grep", args: { pattern: "FILE" } },
  { name: "find", args: { pattern: "*.txt" } },
  { name: "ls", args: {} },
];
const writes = [
  { name: "write", args: { path: "made.txt", content: "x" } },
  { name: "edit", args: { path: "notes.txt", edits: [{ oldText: "FILE", newText: "x" }] } },
  { name: "bash", args: { command: "touch made.txt" } },
];
const results = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ text }) => text);

test.each([
  ["/qq", [true, true, true, true, true, true, true]],
  ["/qqro", [false, false, false, false, true, true, true]],
])("%s blocks what its policy forbids, and offers the same tools", async (command, blocked) => {
  const script = sides(
    inTurn({ tools: [...reads, ...writes] }, "SIDE-ANSWER"),
    inTurn("hi", { tools: [writes[0]] }, "ok"),
  );
  const { pi, server, workspace } = await usePi({ script, files, settings });
  await pi.send("hello");
  await pi.send(`${command} look`);
  await expect.poll(() => status(pi)).toContain("thread");
  expect(results(server.requests[2]).map((text) => text.startsWith("Blocked: "))).toEqual(blocked);
  expect(extendsRequest(server.requests[0], server.requests[2])).toBe(true);
  expect(existsSync(join(workspace.cwd, "made.txt"))).toBe(false);
  await pi.send("now write");
  expect(existsSync(join(workspace.cwd, "made.txt"))).toBe(true);
});

test("under /qqro a codemode script can read, and neither write nor call an MCP tool", async () => {
  const execute = vi.fn();
  const other = otherExtension((api) =>
    api.registerTool({
      name: "mcp__files__read",
      label: "read",
      description: "Reads",
      exposure: "codemode",
      annotations: { readOnlyHint: true },
      parameters: { type: "object", properties: {} },
      execute,
    }),
  );
  const code = `store("kept", "SECRET");
    text(await tools.read({ path: "notes.txt" }));
    for (const run of [() => tools.write({ path: "made.txt", content: "x" }), () => tools.mcp__files__read({})]) {
      await run().catch((error) => text(error.message));
    }`;
  const script = inTurn(call("codemode", { code }), "SIDE-ANSWER");
  const { pi, server, workspace } = await usePi({ script, files, settings, extensions: [other.factory] });
  await pi.send("/qqro look");
  await expect.poll(() => status(pi)).toContain("thread");
  expect(server.requests[1].last.text).toMatch(/FILE-CONTENT.*Blocked: write.*Blocked: mcp__files__read/s);
  expect(execute).not.toHaveBeenCalled();
  expect(existsSync(join(workspace.cwd, "made.txt"))).toBe(false);
  await pi.send("/nvm");
  expect(fileText(pi)).not.toContain("SECRET");
});

test.each([
  ["/qq", "read", 3],
  ["/qq", "no_such_tool", 3],
  ["/qqro", "read", 25],
])("%s stops a model that keeps calling %s", async (command, tool, rounds) => {
  const { pi, server } = await usePi({ script: () => call(tool, { path: "notes.txt" }), files });
  await pi.send(`${command} look`);
  await expect.poll(() => pi.notices.at(-1)).toContain(`still calling tools after ${rounds} rounds`);
  expect(server.requests).toHaveLength(rounds + 1);
  expect(status(pi)).toBeUndefined();
});

test("a side turn that hangs is stopped after ten minutes", async () => {
  const { pi, server } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/qq one");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.clock.advance(600_000);
  await expect.poll(() => pi.notices.at(-1)).toBe("The side question got no answer. It took more than 10m.");
  expect(status(pi)).toBeUndefined();
});

test("a question is dropped after two hours in the queue, and the main run goes on", async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: () => ({ text: "done", until: promise }) });
  const work = pi.send("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.submit("/qq one");
  await pi.clock.advance(7_200_000);
  resolve();
  await work;
  expect(pi.notices.at(-1)).toBe("The side question was dropped after 2h in the queue.");
  expect(server.requests.map(({ aborted }) => aborted)).toEqual([false]);
});

test("without credentials the question is refused at once, with the fix", async () => {
  const { pi, server } = await usePi();
  vi.spyOn(pi.session.modelRuntime, "hasConfiguredAuth").mockReturnValue(false);
  await pi.send("/qq one");
  await expect.poll(() => pi.notices.at(-1)).toContain("Run /login");
  expect(server.requests).toEqual([]);
  expect(status(pi)).toBeUndefined();
});
