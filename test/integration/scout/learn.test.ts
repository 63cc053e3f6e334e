import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readExamples } from "../../../src/engine/scout/learn/example-request.ts";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { byModel, inTurn } from "../../support/model-server.ts";
import { runPi } from "../../support/pi-process.ts";
import { ERRORS } from "../../support/provider-errors.ts";
import { writeFiles } from "../../support/workspace.ts";
import { askedAbout, expectOnePrefix, manySkills, offered, status, writeExamples } from "./fixtures.ts";

const LEARN = "/scout learn --model scripted/small";
const useLearner = (small = writeExamples, total = 30) =>
  usePi({ skills: manySkills(total), script: byModel({ small }) });

test("examples are paid for after a yes, find a skill by other words, and reach no model", async () => {
  const { pi, server, workspace } = await useLearner();
  await pi.send("sort out my tax paperwork");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toMatch(/no example prompts in English for 30 skills[^]*\/scout learn/);
  pi.confirm.answer = false;
  await pi.send(LEARN);
  expect([pi.confirm.asked, server.to("small")]).toEqual([["Write example prompts for 30 skills, in English?"], []]);

  pi.confirm.answer = true;
  await pi.send(LEARN);
  expect(server.to("small").map((request) => askedAbout(request).length)).toEqual([20, 10]);
  expect(pi.notices.at(-1)).toMatch(/^Learned 30 of 30 skills, for \$/);
  await pi.send("sort out the tax paperwork for May");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).not.toContain("/scout learn");
  expect(server.to("main").map(offered)).toEqual([[], ["pdf-forms"]]);
  expect(server.to("main")[1].raw).not.toContain("EXAMPLE");
  expectOnePrefix(server.to("main"));
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
});

test("a second run pays only for a changed skill, and then for the language that the user has begun to write", async () => {
  const { pi, server, workspace } = await useLearner();
  for (const line of [`${LEARN} --yes`, `${LEARN} --yes`]) await pi.send(line);
  expect([pi.confirm.asked, pi.notices.at(-1)]).toEqual([[], "Every skill has examples in English."]);
  writeFiles(workspace.agentDir, { "skills/chore-3/SKILL.md": "---\nname: chore-3\ndescription: Mop\n---\n" });
  await pi.session.reload();
  await pi.send(LEARN);
  expect(server.to("small").slice(2).map(askedAbout)).toEqual([["chore-3"]]);

  await pi.send("今天天气怎么样");
  await pi.send(LEARN);
  expect(server.to("small").at(-1).last.text).toContain("languages: Chinese.");
  await pi.send("帮我合并这些表格");
  expect(status(pi)).toBe("✓ scout: pdf-forms (local)");
});

test("a second run is refused while one is under way, and a reload ends it and keeps what is done", async () => {
  const { pi, server } = await useLearner(inTurn(writeExamples, { text: "", until: new Promise(() => {}) }), 40);
  void pi.submit(`${LEARN} --yes`);
  await expect.poll(() => server.requests).toHaveLength(2);
  await pi.submit(LEARN);
  expect([pi.confirm.asked, pi.notices.at(-1)]).toEqual([[], expect.stringContaining("already learning")]);
  await pi.session.reload();
  await expect.poll(() => server.requests[1].aborted).toBe(true);
  await pi.send("/sidekicks");
  expect([server.requests.length, pi.notices.at(-1)]).toEqual([2, expect.stringContaining("English for 20 skills")]);
});

test.each([
  ["an error", { status: 401 }, "credentials"],
  ["prose", "I would rather not.", "did not answer with the examples.*--model"],
])("a model that answers with %s costs one request", async (_name, reply, cause) => {
  const { pi, server } = await useLearner(() => reply, 100);
  await pi.send(LEARN);
  expect(server.requests).toHaveLength(1);
  expect(pi.notices.at(-1)).toMatch(new RegExp(`${cause}.* Learned 0 of 100 skills`));
});

test("a reply that is fenced, cut off and names a stranger gives its whole lines, and the next run the rest", async () => {
  const slip = (request) =>
    `\`\`\`json\n{"skill": "stranger", "English": ["x"]}\n${writeExamples(request).slice(0, -9).replaceAll("English", "english")}`;
  const { pi, server } = await useLearner(inTurn(slip, writeExamples, writeExamples));
  await pi.send(LEARN);
  expect(pi.notices.at(-1)).toMatch(/^Learned 29 of 30 skills.* does the rest/);
  await pi.send(LEARN);
  expect(askedAbout(server.requests[2])).toEqual(askedAbout(server.requests[0]).slice(-1));
});

test.each([
  ["a line without its brace", (lines) => lines.with(3, lines[3].slice(0, -1)).join("\n"), 19],
  ["a stray quote", (lines) => lines.with(3, lines[3].replace(": ", ': 5" ')).join("\n"), 19],
  ["an object around the lines", (lines) => `{"skills": [${lines.join()}]}`, 20],
])("a reply with %s gives the skills that are whole", (_name, slip, whole) => {
  const skills = Array.from({ length: 20 }, (_, index) => ({ name: `s${index}`, description: "", body: "" }));
  const lines = skills.map(({ name }) => JSON.stringify({ skill: name, English: ["EXAMPLE: do it"] }));
  expect(readExamples(slip(lines), skills, ["English"]).size).toBe(whole);
});

test("a short rate limit is waited for, a few times, and a long one ends the run", async () => {
  const limit = { status: 429, headers: { "retry-after": "30" } };
  const { pi, server } = await useLearner(inTurn(limit, writeExamples, limit));
  void pi.submit(LEARN);
  for (const requests of [1, 3, 4, 5]) {
    await expect
      .poll(() => [server.requests.length, pi.statuses.get("sidekicks:learn")])
      .toEqual([requests, expect.stringContaining("rate limit")]);
    await pi.advance(30_000);
  }
  await expect.poll(() => pi.notices.at(-1)).toMatch(/rate limit.* Learned 20 of 30/);
  server.script = () => ERRORS.anthropicWindow;
  await pi.send(LEARN);
  expect([server.requests.length, pi.notices.at(-1)]).toEqual([7, expect.stringContaining("usage limit")]);
});

test("examples that cannot be saved end the run, with the cause", async () => {
  const { pi, server, workspace } = await useLearner();
  mkdirSync(join(workspace.agentDir, "sidekicks/skill-examples.jsonl"), { recursive: true });
  await pi.send(LEARN);
  expect([server.requests.length, pi.notices.at(-1)]).toEqual([1, expect.stringContaining("could not be saved")]);
});

test("a line that cannot be carried out is refused before any request", async () => {
  const { pi, server } = await useLearner();
  for (const [flags, cause] of [
    ["", "--model provider/id"],
    ["--model nobody/none", "not found"],
    ["--language Elvish", "is not a language"],
    ["--yse", "is not a flag"],
    ["pdf-forms", "takes only the flags"],
  ]) {
    await pi.send(`/scout learn ${flags}`);
    expect(pi.notices.at(-1)).toContain(cause);
  }
  expect(server.requests).toEqual([]);
});

test("without a screen it says the cost, and spends only with --yes, on the side model", async () => {
  const workspace = await useWorkspace({
    skills: manySkills(),
    settings: { modelRoles: { roles: { utility: { model: "scripted/small" } } } },
    script: byModel({ small: writeExamples }),
  });
  const asked = await runPi(workspace, ["-p", "/scout learn --language ZH"]);
  expect([asked.code, workspace.server.requests]).toEqual([1, []]);
  expect(asked.stderr).toMatch(/in English and Chinese\. With scripted\/small, that costs about \$0\.\d+ .* Add --yes/);
  const done = await runPi(workspace, ["-p", "/scout learn --language chinese --yes"]);
  expect([done.code, done.stdout]).toEqual([0, expect.stringContaining("Learned 30 of 30 skills")]);
});
