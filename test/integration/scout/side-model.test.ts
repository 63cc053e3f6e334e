import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { forever } from "../../support/model-server.ts";
import { ERRORS } from "../../support/provider-errors.ts";
import { answer, manySkills, offered, sideSettings, status, useSideModel } from "./fixtures.ts";

test.each([
  ["garbage", "I would use the PDF one.", "bad reply"],
  ["JSON of another shape", '{"picks": ["pdf-forms"]}', "bad reply"],
  ["a reply cut off by the cap", { text: '{"skills": ["sql', stop: "length" }, "bad reply"],
  ["a server error", { status: 500 }, "side model: server error"],
  ["a hang", { until: forever }, "timed out"],
])("after %s the local search decides, and the status says so", async (_name, reply, trouble) => {
  const settings = sideSettings(trouble === "timed out" ? { timeoutMs: 50 } : {});
  const { pi, server } = await useSideModel([reply], { skills: manySkills(100), settings });
  await pi.send("merge PDF forms");
  expect(server.to("main").map(offered)).toEqual([["pdf-forms"]]);
  expect(status(pi)).toBe(`! scout: ${trouble} · pdf-forms (local)`);
});

test("two failures in a row skip the side model for a minute", async () => {
  const { pi, server } = await useSideModel(["no", answer([]), "no", "no", answer(["sql-tuning"])]);
  for (let turn = 0; turn < 5; turn++) await pi.send("merge PDF forms");
  expect(server.to("small")).toHaveLength(4);
  expect(status(pi)).toBe("! scout: side model paused · pdf-forms (local)");

  await pi.advance(60_000);
  await pi.send("merge PDF forms");
  expect(status(pi)).toBe("✓ scout: sql-tuning");
});

test("a 200 KB paste makes a small, capped side request over a shortlist", async () => {
  const { pi, server } = await useSideModel([answer([])], { skills: manySkills(120) });
  await pi.send("speed up this SQL");
  await pi.send(`Look at this. ${"</request> log line\n".repeat(10_000)} Then shrink the container.`);
  const [, request] = server.to("small");
  expect(request.raw.length).toBeLessThan(10_000);
  expect(request.body.max_completion_tokens ?? request.body.max_tokens).toBe(512);
  expect(request.system.match(/^[\w-]+: [A-Z]/gm)).toHaveLength(40);
  expect(request.system).toContain("docker-images: ");
  expect(request.last.text).toMatch(/^<previous_request>\nspeed up this SQL\n[^]*Look at this[^]*shrink the container/);
  expect(request.last.text.match(/<\/request>/g)).toHaveLength(1);
});

test("for a prompt in another script, the side model sees every skill and the main model only the picks", async () => {
  const { pi, server } = await useSideModel([answer(["pdf-forms"])], {
    skills: manySkills(120),
    settings: sideSettings({ modules: { localGate: true } }),
  });
  await pi.send("帮我合并这些 PDF 表格");
  expect(server.to("small")[0].system.match(/^[\w-]+: [A-Z]/gm)).toHaveLength(120);
  expect(server.to("main")[0].raw).not.toContain("household");
});

test("the local gate skips the side model for a clear match only, until it is switched off", async () => {
  const { pi, server } = await useSideModel([answer([])], { settings: sideSettings({ modules: { localGate: true } }) });
  await pi.send("fill in and merge PDF forms");
  expect(server.to("small")).toHaveLength(0);
  expect(status(pi)).toBe("✓ scout: pdf-forms (local)");
  await pi.send("a checklist for a household chore");
  expect(server.to("small")).toHaveLength(1);
  await pi.send("/scout:local-gate off");
  await pi.send("fill in and merge PDF forms");
  expect(server.to("small")).toHaveLength(2);
});

test("an acknowledgment skips the side model, until the short circuit is switched off", async () => {
  const { pi, server } = await useSideModel([answer([])], {
    settings: sideSettings({ modules: { modelRouter: true } }),
  });
  await pi.send("네.");
  expect(status(pi)).toBe("✓ scout: (skipped) trivial ack · main");
  expect(server.to("small")).toHaveLength(0);
  await pi.send("好的，那我们重构整个模块");
  await pi.send("/scout:short-circuit off");
  await pi.send("OK!");
  expect(server.to("small")).toHaveLength(2);
});

test("a side role whose model is missing falls back to the search, and never to the main model", async () => {
  const { pi, server } = await usePi({
    skills: manySkills(),
    settings: sideSettings({ sideAgentRole: "cheap" }, { cheap: { model: "scripted/gone" } }),
  });
  await pi.send("merge PDF forms");
  expect(server.requests.map(offered)).toEqual([["pdf-forms"]]);
  expect(status(pi)).toBe("! scout: side model: not found · pdf-forms (local)");
});

test("a side model at its usage limit is skipped until the stated time, and /scout says why in plain words", async () => {
  const { pi, server } = await useSideModel([ERRORS.anthropicWindow, answer(["sql-tuning"])]);
  await pi.send("merge PDF forms");
  expect(status(pi)).toBe("! scout: side model: usage limit · pdf-forms (local)");
  await pi.advance(3_600_000);
  for (const line of ["merge PDF forms", "/scout"]) await pi.send(line);
  expect(server.to("small")).toHaveLength(1);
  expect(pi.notices.at(-1)).toMatch(/^[^{]*usage limit has been reached[^{]*$/);
  await pi.advance(3_700_000);
  await pi.send("merge PDF forms");
  expect(status(pi)).toBe("✓ scout: sql-tuning");
});

test("a follow-up does not bring in a skill that the previous prompt went without", async () => {
  const { pi, server } = await useSideModel([answer([]), "garbage"]);
  for (const line of ["merge PDF forms", "what is 17 times 23?"]) await pi.send(line);
  expect(server.to("main").map(offered)).toEqual([[], []]);
});
