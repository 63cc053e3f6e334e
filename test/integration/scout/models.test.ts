import { readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { answer, lockedProvider, sideSettings, status, useSideModel } from "./fixtures.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const images = [{ type: "image", mimeType: "image/png", data: PIXEL }];

/** Pi with no skills, and a side model that chooses these roles in turn. */
async function useRouter(...choices: (string | null)[]) {
  const roles = {
    heavy: { model: "scripted/oracle" },
    fast: { model: "plain" },
    tiny: { model: "scripted/tiny" },
    locked: { model: "locked/model" },
  };
  const started = await usePi({
    extensions: [lockedProvider],
    models: { plain: { input: ["text"] }, tiny: { contextWindow: 8000 } },
    settings: { ...sideSettings({ modules: { modelRouter: true } }, roles), defaultThinkingLevel: "minimal" },
    script: byModel({ small: inTurn(...choices.map((role) => answer([], role))) }),
  });
  const answered = () =>
    started.server.requests
      .filter(({ model }) => model !== "small")
      .map(({ model, body }) => `${model} ${body.reasoning_effort}`);
  return { ...started, answered };
}

test("a role switches the model for good, and one with no model returns to the user's own, even after a restart", async () => {
  const { pi, server, workspace, restart, answered } = await useRouter("heavy", null, "default");
  const settingsFile = () => readFileSync(join(workspace.agentDir, "settings.json"), "utf8");
  const before = settingsFile();
  await pi.send("design the system");
  expect(status(pi)).toBe("✓ scout: heavy → oracle");
  await pi.send("carry on with it");
  expect(status(pi)).toBe("✓ scout: oracle");
  await (await restart()).send("rename a variable");
  expect(answered()).toEqual(["oracle high", "oracle high", "main medium"]);
  expect(server.to("small")[2].last.text).toContain("The current role is heavy.");
  expect(server.to("main")[0].tools).not.toContain("find_skills");
  expect(settingsFile()).toBe(before);
});

test("hidden and unknown roles are neither offered nor followed", async () => {
  const { pi, server, answered } = await useRouter("utility", "wizard");
  await pi.send("first task");
  await pi.send("second task");
  expect(server.to("small")[0].system).toMatch(/^heavy: Architecture/m);
  expect(server.to("small")[0].system).not.toContain("utility");
  expect(answered()).toEqual(["main minimal", "main minimal"]);
});

test("a text-only role is declined while the conversation has an image", async () => {
  const { pi, answered } = await useRouter("fast");
  await pi.submit("what is this", { images });
  expect(status(pi)).toBe("! scout: main · not fast: no images");
  await pi.send("and its colour");
  expect(answered()).toEqual(["main minimal", "main minimal"]);
});

test("an image leaves a text-only model that an earlier turn was routed to", async () => {
  const { pi, answered } = await useRouter("fast");
  await pi.send("rename a variable");
  await pi.submit("ok", { images });
  expect(answered()).toEqual(["plain low", "main minimal"]);
  expect(status(pi)).toBe("! scout: main · not fast: no images");
});

test.each([
  ["locked", "no credentials"],
  ["tiny", "small window"],
])("the role %s is declined: %s", async (role, reason) => {
  const { pi, answered } = await useRouter(role);
  await pi.send("word ".repeat(6000));
  expect(answered()).toEqual(["main minimal"]);
  expect(status(pi)).toBe(`! scout: main · not ${role}: ${reason}`);
});

test("a model or a level that the user has just picked answers, and becomes their own", async () => {
  const { pi, answered } = await useRouter("heavy", "heavy", "heavy", "default");
  await pi.send("first task");
  await pi.session.setModel({ ...pi.session.model, id: "plain", input: ["text"] });
  expect(status(pi)).toBeUndefined();
  await pi.send("second task");
  expect(status(pi)).toBe("! scout: plain · not heavy: your pick");
  await pi.send("third task");
  await pi.send("fourth task");
  pi.session.setThinkingLevel("high");
  await pi.send("fifth task");
  expect(answered()).toEqual(["oracle high", "plain minimal", "oracle high", "plain medium", "plain high"]);
});

test("the router is off by default, and once on it asks the user's own model if the side role has none", async () => {
  const { pi, server } = await usePi({
    settings: { scout: { timeoutMs: 60_000 }, modelRoles: { roles: { heavy: { model: "scripted/oracle" } } } },
    script: ({ system }) => (system.startsWith("You are scout") ? answer([], "heavy") : "ok"),
  });
  for (const line of ["first task", "/scout:model-router on", "second task", "third task"]) await pi.send(line);
  expect(server.requests.map(({ model }) => model)).toEqual(["main", "main", "oracle", "main", "oracle"]);
});

test.each(["picking the routed model again", "a pick before a reload"])("%s is spared", async (how) => {
  const settings = sideSettings(
    { modules: { modelRouter: true } },
    { heavy: { model: "scripted/oracle" }, fast: { model: "scripted/main" } },
  );
  const reloads = how.includes("reload");
  const answers = [answer([], reloads ? "fast" : "heavy"), answer([], "fast")];
  const { pi, server } = await useSideModel(answers, { settings });
  await pi.send("design the thing");
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "oracle")!);
  if (reloads) await pi.session.reload();
  await pi.send("rename this variable");
  expect(server.requests.at(-1)!.model).toBe("oracle");
});

test("after a goal's handoff, the user's own model and the toggles are as before", async () => {
  const { pi, server, answered, restart } = await useRouter();
  const handoff = call("goal_handoff", { prompt: "Go on with the rest of the work, as it was planned." });
  const asked = Promise.withResolvers<void>();
  server.script = byModel({
    small: inTurn(answer([], "heavy"), answer([], "default")),
    oracle: inTurn(
      { text: "Begun.", until: asked.promise },
      handoff,
      call("update_goal", { status: "complete" }),
      "Done.",
    ),
  });
  await pi.send("/scout:short-circuit off");
  const first = pi.session.sessionId;
  await pi.submit("/goal redesign the module");
  await expect.poll(() => server.to("oracle")).toHaveLength(1);
  await pi.submit("/goal handoff");
  asked.resolve();
  await expect.poll(() => server.to("oracle")).toHaveLength(4);
  await pi.idle();
  expect(pi.session.sessionId).not.toBe(first);
  expect(server.to("small")).toHaveLength(1);
  await pi.send("/scout");
  expect(pi.notices.at(-1)).toContain("short circuit off");
  await (await restart()).send("a plain task");
  expect(answered().at(-1)).toBe("main medium");
});

test("a switch that the disk cannot record is declined with one error line, and the next one works", async () => {
  const { pi, server, answered, restart } = await useRouter();
  const later = Promise.withResolvers<void>();
  server.script = byModel({
    small: inTurn(
      answer([]),
      { text: answer([], "heavy"), until: later.promise },
      answer([], "heavy"),
      answer([], "default"),
    ),
  });
  await pi.send("first task");
  const folder = dirname(pi.session.sessionFile);
  const running = pi.submit("hard task");
  await expect.poll(() => server.to("small")).toHaveLength(2);
  renameSync(folder, `${folder}.away`);
  const stop = pi.session.subscribe(({ type }) => type === "agent_start" && renameSync(`${folder}.away`, folder));
  later.resolve();
  await running;
  stop();
  expect(pi.notices).toEqual([expect.stringContaining("Could not write to the session file")]);
  expect(status(pi)).toBe("! scout: main · not heavy: session not saved");

  await pi.send("hard task again");
  await (await restart()).send("plain task");
  expect(answered().slice(-2)).toEqual(["oracle high", "main medium"]);
});
