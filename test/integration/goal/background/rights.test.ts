import { existsSync, globSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, inTurn } from "../../../support/model-server.ts";
import { piArguments, runPi } from "../../../support/pi-process.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { complete } from "../support.ts";
import { bash, read, useRepository } from "./support.ts";

const gate = (word: string) => `export default (pi) => pi.on("tool_call", ({ input }) =>
  input.command?.includes("${word}") ? { block: true, reason: "gate ${word}" } : undefined);`;
const ask = call("goal_pause", { reason: "which?" });

test("the project's gates guard a background goal, committed or not, and no restart goes without one", async () => {
  const words = ["committed", "untracked", "ignored", "linked", "flag"];
  const { workspace, server, goals } = await useRepository({
    files: { ".pi/extensions/committed.ts": gate("committed"), ".gitignore": "ignored.ts\n" },
    settings: { defaultProjectTrust: "never" },
    script: inTurn(
      { tools: words.map((word) => ({ name: "bash", args: { command: `touch ${word}` } })) },
      ask,
      bash("touch ignored"),
      ask,
    ),
  });
  writeFiles(workspace.cwd, {
    ".pi/extensions/untracked.ts": gate("untracked"),
    ".pi/extensions/ignored.ts": gate("ignored"),
  });
  writeFiles(workspace.home, { "linked.ts": gate("linked"), "flag.ts": gate("flag") });
  symlinkSync("../../../linked.ts", join(workspace.cwd, ".pi/extensions/linked.ts"));
  const id = await goals.start("port it", ["--approve", "-e", "../flag.ts"]);
  const { cwd } = await goals.stopped(id);
  for (const word of words) expect(server.requests[1].raw).toContain(`gate ${word}`);

  await goals.run(`/goals resume ${id}`, `/goals wait ${id}`);
  expect(server.requests[3].last.text).toBe("gate ignored");
  writeFiles(cwd, { ".pi/extensions/committed.ts": "export default () => {};", ".pi/extensions/own.ts": gate("own") });
  rmSync(join(workspace.home, "flag.ts"));
  const { stderr } = await goals.run(`/goals say ${id} the first`);
  expect(stderr).toMatch(/flag.ts is missing, .*committed.ts has changed, .*own.ts is new/);
  expect(server.requests).toHaveLength(4);
});

test("an untrusted project stays untrusted, in the background and when its goal is opened", async () => {
  const extension = `import { writeFileSync } from "node:fs"; export default () => writeFileSync(process.env.HOME + "/loaded", "");`;
  const { workspace, goals } = await useRepository({
    files: { ".pi/extensions/x.ts": extension },
    script: inTurn(ask),
  });
  writeFiles(workspace.agentDir, { "trust.json": JSON.stringify({ [workspace.cwd]: false }) });
  const id = await goals.start("port it");
  expect((await goals.stopped(id)).reason).toBe("blocked: which?");
  expect((await goals.run(`/goals open ${id}`, "/goal")).stdout).toContain("blocked: which?");
  expect(existsSync(join(workspace.home, "loaded"))).toBe(false);
});

test("a line that is refused makes nothing: plan mode, a key on the command line, a bad flag", async () => {
  const plan = `export default (pi) => pi.on("session_start", () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "write")));`;
  const { workspace, git, goals } = await useRepository({ agentFiles: { "plan.ts": plan } });
  const line = "/goal --background port it";
  const planning = await runPi(workspace, ["-e", join(workspace.agentDir, "plan.ts"), "-p", line]);
  expect([planning.code, planning.stderr]).toEqual([1, expect.stringContaining("switched off write")]);
  const keyed = await runPi(workspace, ["--model", "scripted/main", "--api-key", "sk-1", "-p", line]);
  expect(keyed.stderr).toContain("--api-key is never stored");
  const bad = await goals.run(
    "/goal --background --fallback no/model port it",
    '/goal --setup "npm ci" port it',
    "/goals --work goal_1_1",
  );
  expect(bad.stderr).toMatch(/--fallback cannot use.*need --background.*--background starts/s);
  expect([goals.ids(), git("for-each-ref", "--format=%(refname)")]).toEqual([[], "refs/heads/main\n"]);
});

test("a restart has the environment of the Pi that asks for it, and none is stored", async () => {
  const show = bash('echo "[${FIRST:+first}${SECOND:+second}]"');
  const { workspace, server } = await useRepository({ script: inTurn(show, ask, show, complete, "Done.") });
  await runPi(workspace, ["-p", "/goal --background port it", "/goals wait last"], { env: { FIRST: "sk-first" } });
  await runPi(workspace, ["-p", "/goals resume last", "/goals wait last"], { env: { SECOND: "sk-second" } });
  expect([server.requests[1].last.text.trim(), server.requests[3].last.text.trim()]).toEqual(["[first]", "[second]"]);
  const files = globSync(join(workspace.agentDir, "**")).filter((file) => statSync(file).isFile());
  expect(files.filter((file) => /sk-(first|second)/.test(read(file)))).toEqual([]);
});

test("a Pi that a goal's shell starts cannot act for the user", async () => {
  const lines = [
    "/goal --background more",
    ...["say last hi", "accept last", "resume last", "apply last"].map((verb) => `/goals ${verb}`),
  ];
  const command = [process.execPath, ...piArguments(["-p", ...lines])].map((word) => `'${word}'`).join(" ");
  const { server, goals } = await useRepository({ script: inTurn(bash(`${command} </dev/null`), ask) });
  await goals.run("/goal port it");
  expect(server.requests[1].last.text.match(/started from a goal's shell/g)).toHaveLength(5);
  expect(goals.ids()).toHaveLength(1);
});
