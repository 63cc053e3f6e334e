import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { runPi } from "../../support/pi-process.ts";
import { ROOT, writeFiles } from "../../support/workspace.ts";
import { answer, expectOnePrefix, manySkills, offered, sideSettings, status, useSideModel } from "./fixtures.ts";

test("picks change from turn to turn while the leading prompt does not", async () => {
  const { pi, server, workspace } = await useSideModel([
    answer(["pdf-forms"]),
    answer(["sql-tuning", "pdf-forms"]),
    answer([]),
  ]);
  await pi.send("first task");
  expect(status(pi)).toBe("✓ scout: pdf-forms");
  await pi.send("second task");
  await pi.send("third task");

  const main = server.to("main");
  expectOnePrefix(main);
  expect(main.map(offered)).toEqual([["pdf-forms"], ["pdf-forms", "sql-tuning"], ["pdf-forms", "sql-tuning"]]);
  expect(main[0].last.text).toContain(
    `pdf-forms (${join(workspace.agentDir, "skills/pdf-forms/SKILL.md")}): Fill in and merge PDF forms`,
  );
  expect(main[0].system).toContain("find_skills searches all 30");
  expect(main[0].system).toMatch(/<skill_names>\n.*chore-25 .*sql-tuning/);
  expect(main[0].system).not.toContain("household");
  expect(pi.branch().filter(({ type }) => type === "custom_message")).toMatchObject([
    { display: false },
    { display: false },
  ]);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
});

test("the model finds a skill that scout left out, but never one that is barred from it", async () => {
  const { pi, server } = await usePi({
    skills: manySkills(100),
    settings: sideSettings(),
    agentFiles: {
      "skills/secret/SKILL.md":
        "---\nname: secret\ndescription: Container images\ndisable-model-invocation: true\n---\nSECRET STEPS",
    },
    script: byModel({
      small: () => answer(["secret", "made-up", "chore-1"]),
      main: inTurn(call("find_skills", { query: "container" }), call("find_skills", { query: "*" }), "done"),
    }),
  });
  await pi.send("make the container smaller");
  const main = server.to("main");
  expect(main.map(offered).slice(0, 2)).toEqual([["chore-1"], ["chore-1", "docker-images"]]);
  expect(main[2].last.text.match(/^chore-\d+: /gm)).toHaveLength(96);
  expect(server.requests.map(({ raw }) => raw).join()).not.toContain("secret");

  await pi.send("/skill:secret now");
  expect(server.to("main").at(-1).raw).toContain("SECRET STEPS");
  expect(server.to("small").at(-1).last.text).toContain("<request>\nnow\n</request>");
});

test("with no side model it searches locally, bodies included, and spends no request on it", async () => {
  const { pi, server } = await usePi({
    skills: manySkills(),
    agentFiles: {
      "skills/birds/SKILL.md":
        "\ufeff---\r\nname: birds\r\ndescription: Field guide\r\n---\r\nKestrels hover over mice.\r\n",
    },
  });
  await pi.send("why does a kestrel hover over mice");
  expect(server.requests.map(offered)).toEqual([["birds"]]);
  expect(status(pi)).toBe("✓ scout: birds (local)");
});

test.each([
  ["a short list", { skills: manySkills(8) }],
  ["a list within maxSelectedSkills", { skills: manySkills(), settings: sideSettings({ maxSelectedSkills: 30 }) }],
  [
    "scout.enabled false",
    { skills: manySkills(), settings: sideSettings({ enabled: false, modules: { modelRouter: true } }) },
  ],
])("with %s, a request is the same as without scout", async (_name, options) => {
  const requestOf = async (settings) => {
    const { pi, server, workspace } = await usePi({
      ...options,
      settings: { ...sideSettings(), ...options.settings, ...settings },
    });
    await pi.send("merge these PDF forms");
    expect(status(pi)).toBeUndefined();
    await pi.stop();
    return server.requests.map(({ transcript }) => transcript.join().replaceAll(workspace.home, ""));
  };
  expect(await requestOf({})).toEqual(await requestOf({ sidekicks: { scout: false } }));
});

test("tools and section stay the same across a reload, a restart and a rewind, and a rewind brings picks back", async () => {
  const { pi, server, restart } = await usePi({ skills: manySkills() });
  await pi.send("merge PDF forms");
  await pi.session.reload();
  await pi.send("merge more PDF forms");
  const resumed = await restart();
  await resumed.send("OK!");
  expectOnePrefix(server.requests);
  expect(offered(server.requests[2])).toEqual(["pdf-forms"]);

  await resumed.session.navigateTree(resumed.branch().find(({ message }) => message?.role === "user").id);
  await resumed.send("merge PDF forms");
  expect(server.requests[3].transcript).toEqual(server.requests[0].transcript);
});

test("picks that a compaction removed are sent again", async () => {
  const { pi, server } = await usePi({ skills: manySkills(), settings: { compaction: { keepRecentTokens: 1 } } });
  await pi.send("merge PDF forms");
  await pi.send("ok");
  await pi.session.compact();
  await pi.send("ok");
  expect(offered(server.requests.at(-1))).toEqual([]);
  await pi.send("now the same for May");
  expect(offered(server.requests.at(-1))).toEqual(["pdf-forms"]);
});

test("a reload indexes a new skill, and takes the tool away when too few are left", async () => {
  const { pi, server, workspace } = await usePi({ skills: manySkills() });
  await pi.send("hello");
  writeFiles(workspace.agentDir, { "skills/bees/SKILL.md": "---\nname: bees\ndescription: Keep a beehive\n---\n" });
  await pi.session.reload();
  await pi.send("inspect the beehive");
  expect(offered(server.requests[1])).toEqual(["bees"]);

  for (const name of Object.keys(manySkills())) rmSync(join(workspace.agentDir, "skills", name), { recursive: true });
  await pi.session.reload();
  await pi.send("hello");
  expect(server.requests[2].tools).not.toContain("find_skills");
  expect(server.requests[2].system).toContain("<name>bees</name>");
});

test("a prompt in another script gets the main model the brief list, once", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  await pi.send("帮我合并这些表格");
  await pi.send("再把镜像变小一点");
  expect(server.requests[1].raw.match(/chore-25: Handles/g)).toHaveLength(1);
  expect(status(pi)).toBe("✓ scout: all skills (local)");
  expectOnePrefix(server.requests);
});

test("the skill router's toggle brings Pi's list back, and takes it away again", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  for (const line of ["one", "/scout:skill-router OFF ", "two", "/scout:skill-router on", "three"]) await pi.send(line);
  expect(server.requests.map(({ tools }) => tools.includes("find_skills"))).toEqual([true, false, true]);
  expect(server.requests.map(({ system }) => system.includes("<name>chore-1</name>"))).toEqual([false, true, false]);
});

test("a run that another extension opens gets the section and no decision", async () => {
  const { pi, server } = await useSideModel([answer(["pdf-forms"])]);
  await pi.session.sendCustomMessage(
    { customType: "other", content: "merge PDF forms", display: false },
    { triggerTurn: true },
  );
  await pi.idle();
  expect(server.requests.map(({ model }) => model)).toEqual(["main"]);
  expect(server.requests[0].system).toContain("find_skills searches all 30");
  // Older hosts build such a run from the standing prompt.
  expect(pi.session.systemPrompt).toBe(server.requests[0].system);
});

test("a prompt that an earlier extension has turned into plain text loses Pi's list too", async () => {
  const workspace = await useWorkspace({
    skills: manySkills(),
    files: {
      "early.ts":
        'export default (pi) => pi.on("before_agent_start", (event) => { delete event.systemPromptOptions.sections.skills; return { systemPrompt: `${event.systemPrompt} BE KIND` }; });',
    },
  });
  await runPi(workspace, ["-e", "./early.ts", "-e", ROOT, "-p", "merge PDF forms"], { bare: true });
  const [request] = workspace.server.requests;
  expect(request.system).toMatch(/find_skills searches all 30[^]*BE KIND/);
  expect(request.system).not.toContain("household");
  expect(offered(request)).toEqual(["pdf-forms"]);
});

test("a skill that has moved is offered again, with its new path", async () => {
  const { pi, server, workspace } = await usePi({ skills: manySkills() });
  await pi.send("merge PDF forms");
  mkdirSync(join(workspace.cwd, ".pi/skills"), { recursive: true });
  renameSync(join(workspace.agentDir, "skills/pdf-forms"), join(workspace.cwd, ".pi/skills/pdf-forms"));
  await pi.session.reload();
  await pi.send("fill in PDF forms");
  expect(server.requests[1].last.text).toContain(".pi/skills/pdf-forms");
});

test("a built-in role in another letter case is that role, and its thinking is capped", async () => {
  const roles = { "Utility ": { model: "scripted/oracle", thinking: "high" } };
  const { pi, server } = await usePi({
    skills: manySkills(),
    provider: { api: "anthropic-messages" },
    settings: { scout: { modules: { localGate: false } }, modelRoles: { roles } },
  });
  await pi.send("merge PDF forms");
  expect(server.to("oracle").map(({ body }) => body.max_tokens)).toEqual([3072]);
});

test("a doubtful pick is sent as a path, and with its description once it is sure", async () => {
  const { pi, server, workspace } = await usePi({ skills: manySkills() });
  const path = join(workspace.agentDir, "skills/docker-images/SKILL.md");
  await pi.send("does the invoice mention a Dockerfile for the container");
  await pi.send("write a Dockerfile for the container");
  await pi.send("what is 17 times 23?");
  expect(server.requests.map(({ last }) => last.text)).toEqual([
    `<skills>\n- ${path}\n</skills>`,
    expect.stringContaining(`${path}): Write a Dockerfile`),
    "what is 17 times 23?",
  ]);
  expect(status(pi)).toBe("✓ scout: no skills (local)");
});

test("a skill that /skill: has loaded is not suggested again", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  await pi.send("/skill:pdf-forms merge these PDF forms");
  expect(status(pi)).toBe("✓ scout: no skills (local)");
  await pi.send("fill in more PDF forms");
  expect(offered(server.requests[1])).toEqual([]);
});

test.each(["steer", "followUp"])(
  "a prompt queued as %s gets its picks in the request that answers it",
  async (streamingBehavior) => {
    const queued = Promise.withResolvers<void>();
    const { pi, server } = await useSideModel([], {
      script: byModel({
        small: inTurn(answer([]), answer(["sql-tuning"]), answer([])),
        main: inTurn({ text: "First.", until: queued.promise }, "Second."),
      }),
    });
    const running = pi.submit("first task");
    await expect.poll(() => server.to("main")).toHaveLength(1);
    await pi.submit("second task", { streamingBehavior });
    queued.resolve();
    await running;
    await pi.send("third task");
    expect(server.to("main").map(offered)).toEqual([[], ["sql-tuning"], ["sql-tuning"]]);
    expect(server.to("small")).toHaveLength(3);
    expectOnePrefix(server.to("main"));
  },
);

test("scout does not say that it is idle at a goal's start, where Pi would draw that over the goal's notice", async () => {
  const { pi } = await usePi({ skills: manySkills(8), script: () => call("goal_pause", { reason: "enough" }) });
  await pi.submit("/goal one");
  await expect.poll(() => pi.notices.join()).toContain("Goal paused");
  expect(pi.notices.join()).not.toContain("Scout is idle");
});

test("with few skills, scout says once that it is idle", async () => {
  const { pi, restart } = await usePi({ skills: manySkills(8) });
  await pi.send("one");
  await expect.poll(() => pi.notices).toEqual([expect.stringMatching(/Scout is idle.* 8 skills/)]);
  const resumed = await restart();
  for (const line of ["two", "/scout"]) await resumed.send(line);
  expect(resumed.notices).toEqual([expect.stringContaining("Scout: idle: too few skills")]);
});

test("the model can read a skill by the path that the section gives, and a pick that it ignored is not pressed", async () => {
  const { pi, server } = await usePi({ skills: manySkills() });
  await pi.send("is the Dockerfile of that container on the invoice");
  server.script = inTurn(
    ({ system }) => call("read", { path: /^(.*): .*sql-tuning/m.exec(system)[1].replace("NAME", "sql-tuning") }),
    "Done.",
  );
  await pi.send("did the printer shrink those images on the poster");
  expect(server.requests.map(offered).at(-1)).toEqual(["docker-images"]);
  expect(status(pi)).toBe("✓ scout: no skills (local)");
  expect(server.requests.at(-1).last.text).toContain("Speed up slow SQL queries");
});
