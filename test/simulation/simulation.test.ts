import { expect, test } from "vitest";
import { RULES } from "./rules.ts";
import { SABOTAGE } from "./sabotage.ts";
import { playSequence } from "./sequence.ts";

/** Two Pis without the store, and a skill that is hidden on a failing disk or during the first prompt. */
const RARE_SEEDS = [174, 403, 545];

test.each([...Array(12).keys(), ...RARE_SEEDS])("random sequence %i keeps every rule", async (seed) => {
  const { broken } = await playSequence(seed);
  expect(broken?.story).toBeUndefined();
});

test.each(Object.keys(RULES))('the check that "%s" notices when the rule is broken', async (rule) => {
  const { sabotage, steps } = SABOTAGE[rule];
  expect((await playSequence(0, { steps, rules: [rule], calm: true })).broken?.story).toBeUndefined();
  expect((await playSequence(0, { steps, rules: [rule], calm: true, sabotage })).broken?.rule).toBe(rule);
});
