import { join } from "node:path";
import { expect, test } from "vitest";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { answer, expectOnePrefix, offered, useSideModel } from "./fixtures.ts";

const work = (step: number) => call("write", { path: "work.txt", content: `step ${step}` });
const complete = call("update_goal", { status: "complete" });

test("a goal's objective is routed once, and the next goal's too", async () => {
  const { pi, server } = await useSideModel([], {
    script: byModel({
      small: inTurn(answer(["pdf-forms"]), answer(["sql-tuning"])),
      main: inTurn(work(1), "More to do.", work(2), "More to do.", complete, "Done.", complete, "Done."),
    }),
  });
  const completions = () => pi.branch().filter(({ message }) => message?.toolName === "update_goal").length;
  for (const [index, objective] of ["fill in every form", "tune every query"].entries()) {
    await pi.submit(`/goal ${objective}`);
    await expect.poll(completions).toBe(index + 1);
    await pi.idle();
  }
  expect(server.to("small").map(({ last }) => last.text)).toEqual([
    expect.stringMatching(/^<request>\nfill in every form\n<\/request>\nReply with the JSON/),
    expect.stringMatching(/^<request>\ntune every query\n<\/request>\nReply with the JSON/),
  ]);
  expectOnePrefix(server.to("main"));
  expect(offered(server.to("main").at(-1))).toEqual(["pdf-forms", "sql-tuning"]);
});

test("a goal gets its picks again after a compaction, with no second decision", async () => {
  const { pi, server } = await useSideModel([], {
    script: byModel({ small: () => answer(["pdf-forms"]), main: inTurn({ status: 400 }, "Noted.") }),
  });
  pi.session.settingsManager.applyOverrides({ compaction: { keepRecentTokens: 1 } });
  await pi.submit("/goal fill in every form");
  await expect.poll(() => server.to("main")).toHaveLength(1);
  await pi.idle();
  await pi.send("ok");
  await pi.session.compact();
  const before = server.requests.length;
  server.script = inTurn(complete, "Done.");
  await pi.submit("/goal resume");
  await expect.poll(() => server.requests.length).toBeGreaterThan(before);
  await pi.idle();
  expect(offered(server.requests[before])).toEqual(["pdf-forms"]);
  expect(server.to("small")).toHaveLength(1);
});

test("a side thread gets the section and no decision, and leaves nothing behind for scout", async () => {
  const { pi, server } = await useSideModel([answer(["pdf-forms"])]);
  await pi.send("/qq FIRST ASIDE");
  await expect.poll(() => server.to("main")).toHaveLength(1);
  await pi.idle();
  await pi.send("/nvm");
  await pi.send("first task");
  await pi.send("/qq SECOND ASIDE");
  await expect.poll(() => server.to("main")).toHaveLength(3);
  await pi.idle();
  await pi.send("/nvm");
  await pi.send("second task");

  const main = server.to("main");
  expect(new Set(main.map(({ transcript }) => transcript.slice(0, 2).join())).size).toBe(1);
  expect(main[0].system).toContain("find_skills searches all 30");
  expectOnePrefix([main[1], main[3]]);
  expect(server.to("small").map(({ raw }) => raw.includes("ASIDE"))).toEqual([false, false]);
});

test("an escalation gets the section and no decision", async () => {
  const { pi, server } = await useSideModel([answer([])], {
    agentFiles: { "pi-escalate.json": '{"model": "scripted/oracle"}' },
  });
  pi.session.setActiveToolsByName([...pi.session.getActiveToolNames(), "codemode"]);
  await pi.submit("/escalate why is the SQL slow");
  await expect.poll(() => server.to("main").length).toBeGreaterThan(0);
  await pi.idle();
  expect(server.to("main")[0].system).toContain("find_skills searches all 30");
  expect(server.to("small")).toEqual([]);
});

test("a skill that the model read during a goal is offered in each of the goal's later sessions", async () => {
  const { pi, server, workspace } = await useSideModel([]);
  const handoff = call("goal_handoff", { prompt: "Go on with the rest of the work, as it was planned." });
  const path = join(workspace.agentDir, "skills/sql-tuning/SKILL.md");
  const asked = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  server.script = byModel({
    small: () => answer(["pdf-forms"]),
    main: inTurn(
      call("read", { path }),
      ...asked.flatMap(({ promise }, step) => [{ text: "Begun.", until: promise }, handoff, work(step)]),
      complete,
      "Done.",
    ),
  });
  await pi.submit("/goal fill in every form");
  for (const [index, { resolve }] of asked.entries()) {
    await expect.poll(() => server.to("main")).toHaveLength(2 + 3 * index);
    await pi.submit("/goal handoff");
    resolve();
  }
  await expect.poll(() => server.to("main").length).toBeGreaterThanOrEqual(8);
  await pi.idle();
  expect([0, 3, 6].map((index) => offered(server.to("main")[index]))).toEqual([
    ["pdf-forms"],
    ["pdf-forms", "sql-tuning"],
    ["pdf-forms", "sql-tuning"],
  ]);
});
