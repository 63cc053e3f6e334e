import { expect, test } from "vitest";
import { afterCall, restLeft } from "../../../src/engine/scout/decide/breaker.ts";
import { buildCatalogue } from "../../../src/engine/scout/search/catalogue.ts";
import { decide, shortCircuit } from "../../../src/engine/scout/decide/decide.ts";
import { picksNote } from "../../../src/engine/scout/offer/picks-note.ts";
import { SCOUT_SETTINGS } from "../../../src/engine/scout/settings.ts";
import { failure, readAnswer } from "../../../src/engine/scout/decide/side-model.ts";

const parseSettings = (block, findings) => SCOUT_SETTINGS([block], "scout", findings);
const turn = (prompt) => ({ prompt, earlier: [], hasImages: false });
const skipped = (prompt, rule = {}) =>
  shortCircuit(turn(prompt), parseSettings({ shortCircuit: rule }, [])) !== undefined;

test.each(["OK!", "네.", "好的", "はい。", " Thank you ", "ＯＫ", "好的，谢谢！", "ok 👍", "네".normalize("NFD")])(
  "%j is an acknowledgment",
  (prompt) => expect(skipped(prompt)).toBe(true),
);

test.each(["好的，那我们重构整个模块", "ok, fix it", "okra", "", "???", "yes 2", "ok, thanks, great"])(
  "%j is not",
  (prompt) => expect(skipped(prompt)).toBe(false),
);

test("the acknowledgment rule follows its settings", () => {
  const ackPhrases = ["收到啦", "Will do", "👍"];
  expect(["收到啦！", "will do.", "👍", "ok", "?"].map((prompt) => skipped(prompt, { ackPhrases }))).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
  expect(skipped("thanks", { maxAckLength: 5 })).toBe(false);
  expect(skipped("ok", { trivialAck: false })).toBe(false);
});

const JSON_REPLY = '{"skills": ["a", 7], "role": null, "reasoning": "use ``` here"}';

test.each([
  JSON_REPLY,
  `<think>{"skills": ["draft"]}</think>${JSON_REPLY}`,
  `Sure. ${JSON_REPLY} I hope that helps.`,
  `\`\`\`json\r\n${JSON_REPLY}\r\n\`\`\``,
  `Here it is:\n\`\`\`\n${JSON_REPLY}\n\`\`\`\n`,
])("%j is read", (text) => {
  const response = {
    stopReason: "stop",
    content: [
      { type: "thinking", thinking: "{" },
      { type: "text", text },
    ],
  };
  expect(readAnswer(response, { skills: {} })).toEqual({
    kind: "answered",
    skills: ["a"],
    reasoning: "use ``` here",
  });
});

const names = Array.from({ length: 9 }, (_, number) => `chore-${number}`);
// Their files do not exist, and they are indexed all the same.
const card = (name, description) => ({ name, description, filePath: `/missing/${name}` });
const fillers = (length, description) => Array.from({ length }, (_, number) => card(`filler-${number}`, description));
const skills = [...names.map((name) => card(name, "Tidy the house")), ...fillers(190, "Walk the dog")];

async function decideWith(prompt, block, answer) {
  const catalogue = await buildCatalogue(skills, new AbortController().signal);
  return decide(turn(prompt), { settings: parseSettings(block, []), catalogue, ask: async () => answer });
}

test.each([
  [2, 2, 2],
  [0, 9, 5],
])("maxSelectedSkills %i allows the side model %i picks, and the search %i", async (maxSelectedSkills, side, local) => {
  const answered = { kind: "answered", skills: ["made-up", " CHORE-0", ...names], reasoning: "" };
  const picks = async (answer) =>
    (await decideWith("tidy the house chore", { maxSelectedSkills }, answer)).picks.map(({ skill }) => skill.name);
  expect(await picks(answered)).toEqual(names.slice(0, side));
  expect(await picks(failure("timed out", ""))).toHaveLength(local);
});

test("when the side model fails on a prompt in another script, the main model gets the whole list", async () => {
  expect(await decideWith("打扫房间", {}, failure("timed out", ""))).toMatchObject({
    wholeList: true,
    trouble: "timed out",
  });
});

async function listShown(prompt, cards) {
  const catalogue = await buildCatalogue(cards, new AbortController().signal);
  let shown;
  const ask = async (question) => ((shown = question.skills), { kind: "cancelled" });
  await decide(turn(prompt), { settings: parseSettings({}, []), catalogue, ask });
  return { constant: shown.constant, hasTarget: shown.list.includes("shrink-images: ") };
}

const target = card("shrink-images", "Make the container smaller");

test.each([
  ["haz el contenedor más pequeño", fillers(99, "Walk the dog"), true],
  ["Bitte verkleinere mein Abbild", fillers(99, "Walk the dog"), true],
  ["把镜像变小一点", [...fillers(70, "整理房间"), ...fillers(29, "Walk the dog")], true],
  ["把镜像变小一点", fillers(99, "整理房间"), false],
])("for %s the side model is shown the skills in other languages", async (prompt, others, constant) => {
  expect(await listShown(prompt, [...others, target])).toEqual({ constant, hasTarget: true });
});

test("a prompt in the skills' language that matches nothing gets only a shortlist", async () => {
  const shown = await listShown("what is the weather in Tokyo", [...fillers(99, "Walk the dog"), target]);
  expect(shown).toEqual({ constant: false, hasTarget: false });
});

test("a side model that names only unknown skills leaves the decision to the search", async () => {
  const decision = await decideWith(
    "tidy the house",
    { modules: { localGate: false } },
    { kind: "answered", skills: ["name"], reasoning: "" },
  );
  expect([decision.by, decision.trouble, decision.picks.length]).toEqual(["local search", "bad reply", 5]);
});

test("likely picks get descriptions only until a conversation has had its share, and certain ones always", () => {
  const all = fillers(30, "word ".repeat(60));
  const context = [];
  const described = all.slice(0, 6).map((skill, turn) => {
    const note = picksNote([{ skill, sure: true, ration: turn < 5 ? 0.1 : undefined }], all, false, context);
    context.push({ role: "custom", ...note });
    return note.content.includes("word");
  });
  expect(described).toEqual([true, true, true, false, false, true]);
});

test("even matches that stand out bring at most half of all the descriptions", async () => {
  const all = Array.from({ length: 10 }, (_, number) => ({
    name: `topic${number}-task${number}`,
    description: "word ".repeat(60),
    filePath: `/skills/topic${number}/SKILL.md`,
  }));
  const catalogue = await buildCatalogue(all, new AbortController().signal);
  const context = [];
  for (const { name } of all) {
    const { picks } = await decide(turn(name), { settings: parseSettings({}, []), catalogue });
    context.push({ role: "custom", ...picksNote(picks, all, false, context) });
  }
  expect(context.map(({ details }) => details.paths.length)).toEqual([1, 1, 1, 1, 1, 0, 0, 0, 0, 0]);
  expect(context.at(-1).content).toContain("/skills/topic9/SKILL.md");
});

test("a cancelled call is no failure, and one failure after a rest starts another", () => {
  const after = (...answers) =>
    answers.reduce((state, answer, at) => afterCall(state, { kind: answer }, at), { kind: "sound" });
  expect(restLeft(after("failed", "cancelled"), 1)).toBe(0);
  expect(restLeft(after("failed", "failed"), 1)).toBe(60_000);
  expect(restLeft(afterCall(after("failed", "failed"), { kind: "failed" }, 70_000), 70_000)).toBe(60_000);
});
