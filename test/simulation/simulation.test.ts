import { expect, test } from "vitest";
import { RULES } from "./rules.ts";
import { SABOTAGE } from "./sabotage.ts";
import { playSequence } from "./sequence.ts";

test.each([...Array(12).keys()])("random sequence %i keeps every rule", async (seed) => {
  const { broken } = await playSequence(seed);
  expect(broken?.story).toBeUndefined();
});

test.each(Object.keys(RULES))('the check that "%s" notices when the rule is broken', async (rule) => {
  const { sabotage, steps } = SABOTAGE[rule];
  expect((await playSequence(0, { steps, rules: [rule], calm: true })).broken?.story).toBeUndefined();
  expect((await playSequence(0, { steps, rules: [rule], calm: true, sabotage })).broken?.rule).toBe(rule);
});
