import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, manySkills, offered, sideSettings, writeExamples } from "../../integration/scout/fixtures.ts";
import { useWorkspace } from "../../support/harness.ts";
import { byModel, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { readEntries } from "../../support/workspace.ts";

test("Escape ends the scouting and the turn, each prompt is kept once, and the late decision is ignored", async () => {
  const late = Promise.withResolvers<void>();
  const workspace = await useWorkspace({
    skills: manySkills(),
    settings: sideSettings({ timeoutMs: 600_000 }),
    script: byModel({
      small: inTurn({ text: answer(["pdf-forms"]), until: late.promise }, answer(["sql-tuning"])),
      main: () => "MAIN ANSWER",
    }),
  });
  const { server } = workspace;
  const terminal = await startTerminal(workspace);
  await terminal.submit("first prompt");
  await terminal.see("scout: scouting");
  await expect.poll(() => server.to("small")).toHaveLength(1);
  await terminal.press("Escape");
  await terminal.see("scout: cancelled");
  await terminal.see(/aborted/i);
  await expect.poll(() => server.to("small")[0].aborted).toBe(true);
  late.resolve();
  expect(server.to("main")).toEqual([]);

  await terminal.submit("second prompt");
  await terminal.see("MAIN ANSWER");
  await terminal.see("✓ scout: sql-tuning");
  expect(server.to("main").map(offered)).toEqual([["sql-tuning"]]);
  const prompts = readEntries(workspace.sessionFiles()[0]).filter(({ message }) => message?.role === "user");
  expect(prompts.map(({ message }) => message.content[0].text)).toEqual(["first prompt", "second prompt"]);

  await terminal.submit("/scout");
  await terminal.see("2 ○ off model router");
  await terminal.press("2");
  await terminal.see("routing 30 skills and models");
});

test("/roles saves a role that applies at once, survives Pi's own saves, and names a project's override", async () => {
  const workspace = await useWorkspace({
    skills: manySkills(),
    settings: { unrelated: { keep: [1] }, scout: { timeoutMs: 60_000 } },
    files: { ".pi/settings.json": JSON.stringify({ modelRoles: { roles: { utility: { thinking: "minimal" } } } }) },
    script: byModel({ small: () => answer(["release-notes"]) }),
  });
  const saved = () => JSON.parse(readFileSync(join(workspace.agentDir, "settings.json"), "utf8"));
  const terminal = await startTerminal(workspace);
  await terminal.submit("/roles");
  await terminal.see("Model roles");
  await terminal.press("Down", "Down", "Down", "Enter");
  await terminal.see("utility: model");
  await terminal.submit("scripted/small");
  await terminal.see("utility: thinking");
  await terminal.press("Enter");
  await terminal.see(/→ utility +scripted\/small/);
  await terminal.see(/overrides\s+its\s+thinking/);
  await terminal.press("Escape");
  await terminal.lose("Model roles");

  await terminal.submit("hello there");
  await terminal.see("✓ scout: release-notes");
  await terminal.submit("/model");
  await terminal.see("oracle");
  await terminal.type("oracle");
  await terminal.see(/→ .*oracle/);
  await terminal.press("C-s");
  await terminal.see(/default model/i);
  await expect.poll(() => saved().defaultModel).toBe("oracle");
  expect(saved()).toMatchObject({
    unrelated: { keep: [1] },
    modelRoles: { roles: { utility: { model: "scripted/small", thinking: "off" } } },
  });
});

test("/sidekicks gives scout a side model, and the panel pins its pick", async () => {
  const workspace = await useWorkspace({
    skills: manySkills(),
    settings: { scout: { timeoutMs: 60_000 } },
    script: byModel({ small: () => answer(["release-notes"]) }),
  });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/sidekicks");
  await terminal.see("Scout has no side model");
  await terminal.press("Up", "Enter");
  await terminal.see(/saved\s+as\s+the\s+role/);
  await terminal.press("Enter");
  expect(await terminal.see("→ scripted/small")).not.toContain("current");
  await terminal.press("Enter");
  await terminal.see("utility: thinking");
  await terminal.press("Enter");
  await terminal.see("routing 30 skills");
  await terminal.lose("Scout has no side model");
  await terminal.press("Escape");
  await terminal.lose("routing 30 skills");

  await terminal.submit("hello there");
  await terminal.see("✓ scout: release-notes");
  await terminal.submit("/scout");
  await terminal.see("→ release-notes");
  await terminal.press("p");
  await terminal.see(/Pinned +release-notes/);
});

test.each([100, 30])(
  "at %i columns /scout learn asks, shows progress, and keeps what Escape interrupts",
  async (columns) => {
    const workspace = await useWorkspace({
      skills: manySkills(),
      script: byModel({ small: inTurn(writeExamples, { text: "", until: new Promise(() => {}) }, writeExamples) }),
    });
    const terminal = await startTerminal(workspace, { columns });
    const look = async (text) => {
      await terminal.see(text);
      if (process.env.LOOK) console.log(await terminal.screen());
    };
    await terminal.submit("merge these PDF forms");
    await look("scout: pdf-forms");
    await terminal.submit("/scout learn");
    await look("Examples: model");
    await terminal.type("small");
    await terminal.press("Enter");
    await look(/costs\s+about\s+\$/);
    await terminal.press("Down", "Enter");
    await look("learned 20/30");
    await expect.poll(() => workspace.server.to("small")).toHaveLength(2);
    await terminal.press("Escape");
    await look(/Stopped\.\s+Learned\s+20\s+of\s+30/);
    await expect.poll(() => workspace.server.to("small")[1].aborted).toBe(true);

    const reply = Promise.withResolvers<void>();
    workspace.server.script = (request) => ({ text: writeExamples(request), until: reply.promise });
    await terminal.submit("/scout learn --yes --model small");
    await look("learned 0/10");
    await terminal.submit("/scout pin pdf-forms");
    await look("Pinned pdf-forms");
    reply.resolve();
    await look("✓ scout: learned 10/10");
    expect(await terminal.screen()).toContain("Pinned pdf-forms");
  },
);

test("the notice that scout is idle leaves the notice before it on the screen", async () => {
  const terminal = await startTerminal(await useWorkspace({ skills: manySkills(8), script: () => "MAIN ANSWER" }));
  await terminal.submit("/scout pin pdf-forms");
  await terminal.see("Pinned pdf-forms");
  await terminal.submit("hello there");
  await terminal.see("Scout is idle, since");
  expect(await terminal.see("MAIN ANSWER")).toMatch(/Pinned pdf-forms[^]*hello there[^]*Scout is idle, since/);
});
