import { expect, test } from "vitest";
import { decide } from "../../../src/engine/scout/decide/decide.ts";
import { briefList, foundSkills, pickEntries } from "../../../src/engine/scout/offer/skill-text.ts";
import { buildCatalogue } from "../../../src/engine/scout/search/catalogue.ts";
import { SCOUT_SETTINGS } from "../../../src/engine/scout/settings.ts";

const card = (name, description) => ({ name, description, filePath: `/missing/${name}/SKILL.md` });
const prose = (topic) => Array.from({ length: 70 }, (_, number) => `${topic}${number}`).join(" ");
const postgres = card("postgres-tuning", `Tune slow queries with indexes. ${prose("pg")}. Not for MySQL or SQLite.`);
const skills = [
  ...Array.from({ length: 40 }, (_, number) => card(`chore-${number}`, `Tidy a room of the house. ${prose("room")}`)),
  postgres,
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
  ["open the sqlite file", []],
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
