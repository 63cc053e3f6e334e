import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { runPi } from "../../support/pi-process.ts";
import { lockedProvider, manySkills, offered, sideSettings } from "./fixtures.ts";

test("/scout lists each prompt's picks, why they were picked and whether the model read them", async () => {
  const { pi, server, workspace } = await usePi({ skills: manySkills() });
  server.script = inTurn(call("read", { path: join(workspace.agentDir, "skills/pdf-forms/SKILL.md") }), "Done.");
  for (const line of ["Merge PDF forms", "tune slow queries", "/scout status"]) await pi.send(line);
  const report = pi.notices.at(-1);
  expect(report).toContain("Scout: routing 30 skills");
  expect(report).toContain("skill router on, model router off, short circuit on, local gate on");
  expect(report.split("Recent prompts:\n")[1].split("\n")).toEqual([
    "  tune slow queries (local search)",
    "    sql-tuning: matches tune, slow, queries; not read",
    "  Merge PDF forms (local search)",
    "    pdf-forms: matches PDF, forms, Merge; read",
  ]);
});

test("the saving is the difference between a request with Pi's list and one without", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  for (const line of ["merge PDF forms", "/scout", "/scout:skill-router off", "ok"]) await pi.send(line);
  const [sent, piList] = /Saving: ([\d.]+) KB sent in place of Pi's list of ([\d.]+) KB/.exec(pi.notices[0]).slice(1);
  const [routed, listed] = server.requests;
  const saved = listed.system.length - routed.system.length - routed.last.text.length;
  expect(Math.abs(1000 * (Number(piList) - Number(sent)) - saved)).toBeLessThan(300);
});

test("/sidekicks offers a side model while scout routes without one, and help sends nothing", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  for (const line of ["/sidekicks", "/scout help"]) await pi.send(line);
  expect(pi.notices).toEqual([
    expect.stringContaining("Scout has no side model"),
    expect.stringContaining("/scout hide <skill>"),
  ]);
  expect(server.requests).toEqual([]);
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
  const gardens = Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`garden-${number}`, "Prune the roses"]));
  const skills = { ...manySkills(), ...gardens };
  const { pi, server } = await usePi({ skills, settings: { scout: { maxSelectedSkills: "many" } } });
  await pi.send("prune the roses in the garden");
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
