import { expect, test } from "vitest";
import { SKILLS } from "../../demo/skills.ts";
import { usePi, useWorkspace } from "../support/harness.ts";
import { runPi } from "../support/pi-process.ts";
import { readEntries } from "../support/workspace.ts";

const oracle = { "pi-escalate.json": '{ "model": "scripted/oracle" }' };
const codemode = { defaultTools: ["+codemode"] };
const ALL_OFF = { escalate: false, qq: false, goal: false, scout: false };

test("/sidekicks shows what each system has spent, and adds nothing to the conversation", async () => {
  const { pi, server } = await usePi({
    script: () => ({ text: "ok", usage: { input: 10_000, output: 0 } }),
    settings: codemode,
    agentFiles: oracle,
  });
  for (const line of ["hello", "/oracle Why?", "/qq Why?", "/nvm", "/goal --max-turns 2 Tidy up"]) await pi.send(line);
  await expect.poll(() => server.requests.length).toBe(5);
  const entries = pi.branch().length;
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)!.split("\n").slice(0, 5)).toEqual([
    expect.stringMatching(/^escalate: scripted\/oracle.*\(\$0\.10, 10k tokens this \w+\) \//),
    expect.stringMatching(/^qq: .*\(\$0\.030, 10k tokens this \w+\) \//),
    expect.stringMatching(/^goal: paused.*\(\$0\.060, 20k tokens this \w+\) \//),
    expect.stringMatching(/^scout: idle.*\(\$0\.00, 0 tokens this \w+\) \//),
    "No problems found.",
  ]);
  expect([pi.branch().length, server.requests.length]).toEqual([entries, 5]);
});

test("the health check names each problem and its fix", async () => {
  const workspace = await useWorkspace({
    settings: {
      sidekicks: { scuot: false, goal: "no" },
      scout: { timeoutMs: "soon" },
      modelRoles: { roles: { heavy: { model: "gone/model" } } },
    },
    agentFiles: {
      "extensions/rival.ts": `export default (pi) => {
        pi.registerCommand("goal", { handler: async () => {} });
        pi.registerTool({ name: "get_goal", label: "", description: "", parameters: { type: "object" }, execute() {} });
      };`,
    },
  });
  const { stdout, code } = await runPi(workspace, ["-p", "/sidekicks"], { env: { PATH: "" } });
  for (const finding of [
    /\+codemode/,
    /oracle.*\/escalate set/i,
    /\brg\b.*[Ii]nstall/,
    /\bfd\b.*[Ii]nstall/,
    /gone\/model.*\/roles/,
    /scout\.timeoutMs/,
    /"sidekicks.scuot" is unknown/,
    /"sidekicks.goal" is "no".*true or false/,
    /rival\.ts also registers \/goal\. Stop loading/,
  ]) {
    expect(stdout).toMatch(finding);
  }
  expect(code).toBe(0);
});

async function firstRequest(options) {
  const { pi, server, workspace } = await usePi(options);
  await pi.send("hello");
  await pi.stop();
  return server.requests[0].raw.replaceAll(workspace.home, "");
}

test("with every system switched off, a request is bare Pi's, byte for byte", async () => {
  const options = { skills: SKILLS, settings: { ...codemode, sidekicks: ALL_OFF } };
  expect(await firstRequest(options)).toBe(await firstRequest({ ...options, bare: true }));
});

test("unused, the suite adds no more to a request than the 1,800 bytes that the goal's tools may take", async () => {
  const added =
    (await firstRequest({ settings: codemode })).length -
    (await firstRequest({ settings: codemode, bare: true })).length;
  expect(added).toBeLessThanOrEqual(1800);
});

test.each([
  ["escalate", ["/escalate Why?", "/oracle Why?"]],
  ["qq", ["/qq Why?", "/qqro Why?", "/btw Why?"]],
  ["goal", ["/goal Tidy up"]],
  ["scout", ["/scout", "/roles", "/scout:model-router on"]],
])("the commands of %s say that it is switched off", async (system, lines) => {
  const { pi, server } = await usePi({ settings: { ...codemode, sidekicks: { [system]: false } }, agentFiles: oracle });
  for (const line of lines) await pi.send(line);
  expect(pi.notices).toEqual(lines.map(() => expect.stringContaining(`${system} is switched off`)));
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)!.match(/\w+(?=: switched off)/g)).toEqual([system]);
  expect(server.requests).toEqual([]);
});

test("under pi -p, a command in a resumed session neither prints the old answer nor adds a message", async () => {
  const workspace = await useWorkspace({ script: () => "The old answer." });
  await runPi(workspace, ["-p", "hello"]);
  const before = readEntries(workspace.sessionFiles()[0]);
  const { stdout } = await runPi(workspace, ["-c", "-p", "/sidekicks", "/goal", "/oracle Why?"]);
  expect(stdout).toMatch(/^escalate: [^]*There is no goal.*\n$/);
  expect(readEntries(workspace.sessionFiles()[0]).filter(({ type }) => type !== "custom")).toEqual(before);
});

test("top-level keys are read as they were meant, or named", async () => {
  const { pi } = await usePi({
    settings: { ...codemode, "Sidekicks.Scout": "false", gaol: { maxTurns: 5 }, escalate: false, another: {} },
    agentFiles: oracle,
  });
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain("scout: switched off");
  expect(pi.notices.at(-1)!.match(/^!.*/gm)).toEqual([
    expect.stringMatching(/"gaol" .* If you meant "goal"/),
    expect.stringMatching(/"escalate" .* "sidekicks": \{ "escalate": false \}/),
  ]);
});

test("help alone after a command shows its forms and sends nothing, and is text after --", async () => {
  const { pi, server } = await usePi({ settings: codemode, agentFiles: oracle });
  for (const command of ["/oracle", "/escalate", "/goal", "/scout", "/roles", "/btw", "/qq", "/qqro"]) {
    await pi.send(`${command}  Help `);
    expect(pi.notices.splice(0)).toEqual([expect.stringMatching(new RegExp(`^${command} .* \\w`, "m"))]);
  }
  expect(server.requests).toEqual([]);
  for (const command of ["/oracle", "/btw", "/goal --max-turns 1"]) await pi.send(`${command} -- help`);
  await expect.poll(() => server.requests.map(({ last }) => /\bhelp\b/.test(last.text))).toEqual([true, true, true]);
});
