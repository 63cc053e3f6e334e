import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { answer, expectOnePrefix, manySkills, offered, useSideModel } from "./fixtures.ts";

const saved = ({ agentDir }) => JSON.parse(readFileSync(join(agentDir, "settings.json"), "utf8")).scout;

test("a pinned skill is offered from the next prompt, whatever that says, until it is reset", async () => {
  const { pi, server, workspace } = await usePi({ skills: manySkills() });
  for (const line of ["hello", "/scout PIN  Release-Notes ", "ok"]) await pi.send(line);
  expect(server.requests.map(offered)).toEqual([[], ["release-notes"]]);
  expectOnePrefix(server.requests);
  expect(saved(workspace)).toEqual({ pinned: ["release-notes"] });

  await pi.send("/scout reset release-notes");
  await pi.runtime.newSession();
  await pi.send("ok");
  expect([offered(server.requests[2]), saved(workspace)]).toEqual([[], {}]);
});

test("a hidden skill leaves offers and searches at once, and the list of names only with the next session", async () => {
  const { pi, server, restart } = await useSideModel([], {
    script: byModel({
      small: inTurn(answer([]), answer(["pdf-forms"])),
      main: inTurn("Hi.", call("find_skills", { query: "pdf-forms" }), call("find_skills", { query: "*" }), "Done."),
    }),
  });
  for (const line of ["hello", "/scout hide pdf-forms", "merge the forms"]) await pi.send(line);
  expect(server.to("small")[1].raw).not.toContain("pdf-forms");
  expect(server.to("main").at(-1).raw).not.toContain("Fill in and merge");
  await pi.session.reload();
  await pi.send("ok");
  const resumed = await restart();
  await resumed.send("ok");
  expectOnePrefix(server.to("main"));

  await resumed.runtime.newSession();
  await resumed.send("merge the forms");
  expect(server.to("main").at(-1).raw).not.toContain("pdf-forms");
});

test("a hidden skill also leaves Pi's own list, where scout is idle", async () => {
  const { pi, server } = await usePi({ skills: manySkills(8) });
  for (const line of ["/scout hide pdf-forms", "hello"]) await pi.send(line);
  expect(server.requests[0].system).toContain("<name>sql-tuning</name>");
  expect(server.requests[0].raw).not.toContain("pdf-forms");
});

test("the global lists apply beside a project's own scout block, which a reset cannot undo", async () => {
  const { pi, server } = await usePi({
    skills: manySkills(),
    settings: { scout: { pinned: ["sql-tuning"], hidden: ["pdf-forms"] } },
    files: { ".pi/settings.json": JSON.stringify({ scout: { pinned: ["release-notes"] } }) },
  });
  for (const line of ["/scout reset release-notes", "merge PDF forms"]) await pi.send(line);
  expect(pi.notices).toEqual([expect.stringContaining(".pi/settings.json keeps release-notes pinned")]);
  expect(offered(server.requests[0])).toEqual(["release-notes", "sql-tuning"]);
});

test("saving keeps what another Pi has saved since, and a wrong name saves nothing", async () => {
  const { pi, workspace } = await usePi({ skills: manySkills() });
  await pi.send("hello");
  writeFileSync(join(workspace.agentDir, "settings.json"), '{"scout": {"hidden": ["chore-1", "pdf-forms"]}}');
  for (const line of ["/scout pin pdf-form", "/scout hide", "/scout pin pdf-forms"]) await pi.send(line);
  expect(pi.notices.slice(0, 2)).toEqual([
    expect.stringContaining("Did you mean pdf-forms?"),
    expect.stringContaining("Name a skill"),
  ]);
  expect(saved(workspace)).toEqual({ hidden: ["chore-1"], pinned: ["pdf-forms"] });
});

test("names are completed from any part, and reset completes only what it can undo", async () => {
  const { pi } = await usePi({ skills: manySkills(), settings: { scout: { hidden: ["gone"] } } });
  await pi.idle();
  const { getArgumentCompletions } = pi.session.extensionRunner.getCommand("scout");
  const complete = async (typed) => (await getArgumentCompletions(typed))?.map(({ value }) => value);
  expect(await Promise.all(["p", "pin FORM", "reset ", "pin pdf-forms"].map(complete))).toEqual([
    ["pin "],
    ["pin pdf-forms"],
    ["reset gone"],
    undefined,
  ]);
});

test("a skill that the user tells the model not to use is not offered until they name it again", async () => {
  const { pi, server } = await usePi({ skills: manySkills(), settings: { scout: { pinned: ["release-notes"] } } });
  await pi.send("Do not use the pdf-forms skill. Don’t use Release-Notes either.");
  await pi.send("fill in and merge them, as PDF");
  await pi.send("fine, use pdf-forms");
  expect(server.requests.map(offered)).toEqual([[], [], ["pdf-forms"]]);
});

test("/scout suggests pinning a skill that wants to be used in every conversation", async () => {
  const { pi } = await usePi({
    skills: { ...manySkills(), "house-rules": "Use at the start of every conversation, to learn the rules" },
  });
  await pi.send("/scout");
  expect(pi.notices.at(-1)).toContain("/scout pin house-rules");
  for (const line of ["/scout pin house-rules", "/scout"]) await pi.send(line);
  expect(pi.notices.at(-1)).not.toContain("/scout pin");
});
