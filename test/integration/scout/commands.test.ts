import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { runPi } from "../../support/pi-process.ts";
import { answer, lockedProvider, manySkills, offered, sideSettings, useSideModel } from "./fixtures.ts";

test("/scout shows the modules, who decided and why, the latency, and a saving net of the side calls", async () => {
  const { pi, server } = await useSideModel([{ text: answer(["pdf-forms"]), usage: { input: 390, output: 10 } }]);
  await pi.send("first task");
  await pi.send("/scout status");
  const report = pi.notices.at(-1);
  expect(report).toContain("Scout: routing 30 skills");
  expect(report).toContain("skill router on, model router off, short circuit on, local gate off");
  expect(report).toMatch(/By: side model, [\d.]+m?s\n {2}Skills: pdf-forms\n {2}Why: It fits\./);
  expect(report).toMatch(/Recent:\n {2}[\d.]+m?s side model: first task/);
  expect(report).toContain("Side calls: 400 tokens");

  await pi.send("/scout:skill-router off");
  await pi.send("ok");
  const [routed, listed] = server.to("main").map(({ raw }) => raw.length / 4);
  const net = 1000 * Number(/Net saving: about ([\d.]+)k tokens/.exec(report)[1]);
  const picks = server.to("main")[0].last.text.length / 4;
  expect(Math.abs(net - (listed - picks - routed - 400))).toBeLessThan(200);
});

test("a wrong argument changes nothing and gets the usage", async () => {
  const { pi, server } = await usePi();
  for (const line of ["/scout on", "/scout:model-router yes", "/scout:model-router", "/roles heavy"])
    await pi.send(line);
  expect(pi.notices).toEqual([
    expect.stringContaining("/scout:skill-router"),
    "The model router is off. Use /scout:model-router on or off.",
    "The model router is off. Use /scout:model-router on or off.",
    expect.stringContaining("/roles takes no arguments"),
  ]);
  expect(server.requests).toEqual([]);
});

test("a wrong setting gets one warning that names its key, and its default applies", async () => {
  const { pi, server } = await usePi({ skills: manySkills(), settings: { scout: { maxSelectedSkills: "many" } } });
  await pi.send("a household chore");
  await pi.send("ok");
  expect(pi.notices).toEqual([expect.stringContaining('"scout.maxSelectedSkills" is "many"')]);
  expect(offered(server.requests[0])).toHaveLength(5);
});

test("/roles lists every role with its resolved model, and /sidekicks says what to fix", async () => {
  const roles = {
    fast: { model: " Small " },
    heavy: { model: "locked/model", thinking: "loud" },
    review: { model: "scripted/gone" },
  };
  const { pi } = await usePi({ settings: sideSettings({}, roles), extensions: [lockedProvider] });
  await pi.send("/roles");
  expect(pi.notices.at(-1).split("\n")).toEqual([
    "default: current model, thinking medium",
    "heavy: locked/model (no credentials), thinking high",
    "fast: scripted/small, thinking low",
    "utility: scripted/small, thinking off, side model, hidden",
    "review: scripted/gone (not found), thinking unchanged",
    "Default role: default",
  ]);
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain("scout: idle: too few skills to route");
  expect(pi.notices.at(-1)).toContain('"modelRoles.roles.heavy.thinking" is "loud"');
  expect(pi.notices.at(-1)).toMatch(/"heavy" cannot use .*no credentials\. Run \/login/);
  expect(pi.notices.at(-1)).toMatch(/"review" cannot use .*not found\. Choose one in \/roles/);
});

const PROJECT = {
  ".pi/settings.json": JSON.stringify({
    scout: { modules: { shortCircuit: false } },
    modelRoles: { roles: { utility: { thinking: "low" } } },
  }),
};

test("a project's scout block replaces the global one, while its roles merge field by field", async () => {
  const { pi } = await usePi({ settings: sideSettings(), files: PROJECT });
  await pi.send("/scout");
  await pi.send("/roles");
  expect(pi.notices[0]).toContain("short circuit off, local gate on");
  expect(pi.notices[1]).toContain("utility: scripted/small, thinking low");
});

test("an untrusted project's settings are ignored", async () => {
  const workspace = await useWorkspace({
    settings: { ...sideSettings(), defaultProjectTrust: "never" },
    files: PROJECT,
  });
  const { stdout } = await runPi(workspace, ["-p", "/scout", "/roles"]);
  expect(stdout).toContain("short circuit on, local gate off");
  expect(stdout).toContain("utility: scripted/small, thinking off");
});

test("when find_skills is excluded, Pi's own list stays", async () => {
  const workspace = await useWorkspace({ skills: manySkills() });
  await runPi(workspace, ["--tools", "read,bash", "-p", "merge PDF forms"]);
  expect(workspace.server.requests[0].system).toContain("<name>chore-1</name>");
  expect(offered(workspace.server.requests[0])).toEqual([]);
});
