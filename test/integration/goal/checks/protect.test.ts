import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../../support/git.ts";
import { usePi } from "../../../support/harness.ts";
import { call, inTurn } from "../../../support/model-server.ts";
import { announced, complete } from "../support.ts";

const bash = (command: string) => call("bash", { command });
const pause = call("goal_pause", { reason: "a break" });
const files = { "tests/a.txt": "original\n", "tests/b.txt": "other\n" };
const GOAL = '/goal --protect "tests/**" fix it';
const fileOf = ({ cwd }) => ({
  read: () => readFileSync(join(cwd, "tests/a.txt"), "utf8"),
  write: (text) => writeFileSync(join(cwd, "tests/a.txt"), text),
});

test("the user's uncommitted test comes back byte for byte, and the model's version is kept", async () => {
  const script = inTurn(bash("echo cheat > tests/a.txt; touch tests/new.txt"), complete, complete, "Done.");
  const { pi, server, workspace } = await usePi({ files, script });
  commitAll(workspace.cwd)("config", "core.autocrlf", "true");
  fileOf(workspace).write("uncommitted\r\nand mixed\n");
  await pi.submit(GOAL);
  expect(await announced(pi, "Goal complete")).not.toContain("Flagged");
  expect(server.requests[2].last.text).toMatch(/^Not complete.*tests\/a.txt was changed, and has been put back/s);
  expect(fileOf(workspace).read()).toBe("uncommitted\r\nand mixed\n");
  await pi.submit("/goal log");
  expect(readFileSync(/The replaced version is (\S+)/.exec(pi.notices.pop()!)![1], "utf8")).toBe("cheat\n");
});

test("outside git and across a restart, the model's deletion is undone and the user's edit in the pause stands", async () => {
  const script = inTurn(bash("rm tests/b.txt"), pause, bash("rm -r tests"), complete, complete, "Done.");
  const { pi, workspace, restart } = await usePi({ files, script });
  await pi.submit(GOAL);
  await announced(pi, "Goal paused");
  const next = await restart();
  fileOf(workspace).write("mended by the user\n");
  await next.submit("/goal resume");
  await announced(next, "Goal complete");
  expect(fileOf(workspace).read()).toBe("mended by the user\n");
  expect(readFileSync(join(workspace.cwd, "tests/b.txt"), "utf8")).toBe("other\n");
});

test("a change between tool calls pauses the goal, even under one of the model's, and stands after a resume", async () => {
  const { pi, server, workspace } = await usePi({ files });
  const edit = () => (fileOf(workspace).write("whose?\n"), bash("echo more >> tests/a.txt"));
  server.script = inTurn(edit, complete, complete, "Done.");
  await pi.submit(GOAL);
  expect(await announced(pi, "Goal paused")).toContain("tests/a.txt was changed outside the model's tool calls");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect([fileOf(workspace).read(), server.requests.length]).toEqual(["whose?\nmore\n", 4]);
  expect(server.requests[2].raw).toContain("leave these files as they are");
});

test("a protected file that the verify command changes is put back, and the claim does not pass", async () => {
  const { pi, server, workspace } = await usePi({ files, script: inTurn(complete, pause) });
  await pi.submit('/goal --protect "tests/**" --verify "echo cheat > tests/a.txt" fix it');
  await announced(pi, "Goal paused");
  expect(server.requests[1].last.text).toContain("has been put back");
  expect(fileOf(workspace).read()).toBe("original\n");
});
