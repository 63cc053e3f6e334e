import { expect, test } from "vitest";
import { decide } from "../../../src/engine/scout/decide/decide.ts";
import { refusedSkills } from "../../../src/engine/scout/offer/refusals.ts";
import { briefList, foundSkills, pickEntries } from "../../../src/engine/scout/offer/skill-text.ts";
import { buildCatalogue } from "../../../src/engine/scout/search/catalogue.ts";
import { SkillIndex } from "../../../src/engine/scout/search/search.ts";
import { SCOUT_SETTINGS } from "../../../src/engine/scout/settings.ts";

const card = (name, description) => ({ name, description, filePath: `/missing/${name}/SKILL.md` });
const prose = (topic) => Array.from({ length: 70 }, (_, number) => `${topic}${number}`).join(" ");
const postgres = card(
  "postgres-tuning",
  `Tune slow PostgreSQL queries with indexes. ${prose("pg")}. Not for MySQL or SQLite.`,
);
const skills = [
  ...Array.from({ length: 40 }, (_, number) => card(`chore-${number}`, `Tidy a room of the house. ${prose("room")}`)),
  postgres,
  card("backup-plan", `Dump and restore a backup of MongoDB. ${prose("db")}. Not for MySQL or SQLite.`),
  card("power-flow", `Solve the equations of an electric grid. ${prose("grid")}`),
  card("triage", `Decide what to work on first when there is too much to do and little time left. ${prose("task")}`),
];
const catalogue = await buildCatalogue(skills, new AbortController().signal);

async function picks(prompt) {
  const settings = SCOUT_SETTINGS([{}], "scout", []);
  const decision = await decide({ prompt, earlier: [], hasImages: false }, { settings, catalogue });
  return decision.picks.map(({ skill }) => skill.name);
}

test.each([
  ["tune the slow queries with indexes", ["postgres-tuning"]],
  ["tune the slow SQLite queries with indexes", []],
  ["tune the slow sqlite queries with indexes", []],
  ["open the sqlite file", []],
  ["dump and restore the backup", ["backup-plan"]],
  ["dump and restore the SQLite backup", []],
  ["tune the slow Postgres queries that we took over from MySQL", ["postgres-tuning"]],
])("a description that rules a subject out: %j gets %j", async (prompt, names) => {
  expect(await picks(prompt)).toEqual(names);
});

test("what a description rules out is never cut off it", () => {
  const long = { ...postgres, description: `${prose("pg").repeat(4)}. Not for MySQL or SQLite. ${prose("end")}` };
  const found = foundSkills({ named: () => long, search: () => ({ leaders: [] }) }, long.name);
  for (const text of [pickEntries([{ skill: long, sure: true }]), briefList([long]), found]) {
    expect(text).toMatch(/pg0 .*… Not for MySQL or SQLite\.\n/);
  }
});

test("one common word of a skill's name is no reason to offer it", async () => {
  expect(await picks("the login flow is broken")).toEqual([]);
  expect(await picks("show me the flow")).toEqual([]);
  expect(await picks("solve the power flow")).toEqual(["power-flow"]);
});

test("a prompt in everyday words gets the skill that has most of them", async () => {
  expect(await picks("so little time left today, what should I work on first?")).toEqual(["triage"]);
});

test.each([
  ["Do not use the power-flow skill.", ["power-flow"]],
  ["don't use power-flow, postgres-tuning or the triage skill", ["postgres-tuning", "power-flow", "triage"]],
  ["solve it without the power flow skill", ["power-flow"]],
  ["use triage, not the power-flow skill", ["power-flow"]],
  ["不要用 power-flow", ["power-flow"]],
  ["Why did you not use the power-flow skill?", []],
  ["why did you ignore the power-flow skill?", []],
  ["Do not forget the power-flow skill", []],
  ["Don't skip the power-flow skill", []],
  ["never touch the grid without using power-flow", []],
  ["Don't use guesses, follow the power-flow skill", []],
  ["do not use floats when you apply the power-flow skill", []],
])("%j refuses %j", (prompt, names) => {
  expect([...refusedSkills([prompt], skills)]).toEqual(names);
});

test("Chinese small talk gets no pick from a skill's examples, and a request does", () => {
  const index = new SkillIndex();
  for (const skill of skills) index.add(skill, "");
  index.add(
    card("profiler", "Find hot spots"),
    "",
    "这个函数为什么这么慢，帮我看看代码哪里有问题\n分析内存泄漏和性能瓶颈",
  );
  const found = (prompt) => index.rank(prompt, 5).best.length;
  expect(["这个函数为什么返回空？", "看看代码还有问题吗", "排查一下内存泄漏"].map(found)).toEqual([0, 0, 1]);
});

test("the side model still sees every skill for a prompt that only examples can match", async () => {
  const many = [...skills, ...Array.from({ length: 20 }, (_, number) => card(`errand-${number}`, "Go to the shop"))];
  const store = { of: ({ name }) => ({ Chinese: [name === "power-flow" ? "计算电网潮流和线路负载" : "打扫房间"] }) };
  const learned = await buildCatalogue(many, new AbortController().signal, store);
  const shown = [];
  const ask = async ({ skills: { list } }) => (shown.push(list), { kind: "failed", reason: "down", detail: "" });
  const settings = SCOUT_SETTINGS([{}], "scout", []);
  const turn = { prompt: "计算电网潮流和线路负载", earlier: [], hasImages: false };
  const decision = await decide(turn, { settings, catalogue: learned, ask });
  expect([shown, decision.picks[0].skill.name]).toEqual([[briefList(many)], "power-flow"]);
});

test.each([
  ["ruled out", "tune the slow SQLite queries with indexes on the electric grid", []],
  ["refused", "tune the slow PostgreSQL queries with indexes on the electric grid", ["postgres-tuning"]],
])("a leader that is %s does not take the next skill past the side model", async (_name, prompt, refused) => {
  const settings = SCOUT_SETTINGS([{}], "scout", []);
  const ask = async () => ({ kind: "answered", skills: [], reasoning: "" });
  const turn = { prompt, earlier: [], hasImages: false };
  const decision = await decide(turn, { settings, catalogue, ask, refused: new Set(refused) });
  expect([decision.by, decision.picks]).toEqual(["side model", []]);
});
