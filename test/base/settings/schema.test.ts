import * as fc from "fast-check";
import { expect, test } from "vitest";
import { block, named, readBlock, readWhole } from "../../../src/base/settings/schema.ts";
import { flag, number, oneOf, strings, text } from "../../../src/base/settings/values.ts";

const SCHEMA = block({
  maxTurns: number(1000, { min: 0, max: 1e9, whole: true }),
  level: oneOf("high", ["low", "high"]),
  inner: block({ on: flag(true), words: strings() }),
  roles: named(block({ model: text(undefined) })),
});
const DEFAULTS = { maxTurns: 1000, level: "high", inner: { on: true, words: [] }, roles: new Map() };
const read = (file) => readBlock(file, "goal", SCHEMA);

test.each([
  [{ Goal: { MAXTURNS: 50 } }, { maxTurns: 50 }],
  [
    { "goal.maxTurns": 50, goal: { level: " LOW " } },
    { maxTurns: 50, level: "low" },
  ],
  [{ goal: { " maxTurns ": " 50 " } }, { maxTurns: 50 }],
  [{ "Goal.inner.on": "False", goal: { "inner.words": "one" } }, { inner: { on: false, words: ["one"] } }],
  [{ "goal.roles.v1.5.model": "a/b" }, { roles: new Map([["v1.5", { model: "a/b" }]]) }],
  [{ goal: { roles: { "v1.5": { Model: "a/b" } } } }, { roles: new Map([["v1.5", { model: "a/b" }]]) }],
  [{ goals: { maxTurns: 50 }, theme: "dark" }, {}],
])("%j is read as it was meant", (file, meant) => {
  expect(read(file)).toEqual({ settings: { ...DEFAULTS, ...meant }, findings: [] });
});

test.each([
  [{ goal: 5 }, 'The setting "goal" is 5, so its default applies. Use an object'],
  [{ goal: { maxTurns: "" } }, '"goal.maxTurns" is "", so 1000 applies. Use a whole number from 0 to 1,000,000,000'],
  [{ goal: { maxTurns: "1,000" } }, '"goal.maxTurns" is "1,000"'],
  [{ goal: { maxTurns: 2.5 } }, '"goal.maxTurns" is 2.5'],
  [{ "goal.maxTurn": 5 }, '"goal.maxTurn" is unknown, and is ignored. The keys there are maxTurns, level,'],
  [{ goal: { constructor: 5 } }, '"goal.constructor" is unknown'],
  [{ "goal.maxTurns": 7, goal: { maxTurns: 1000 } }, '"goal.maxTurns" is given twice, and 1000 applies'],
])("%j is named in one finding", (file, message) => {
  const { settings, findings } = read(file);
  expect(settings).toEqual(DEFAULTS);
  expect(findings.map(({ problem, fix }) => `${problem} ${fix}`)).toEqual([expect.stringContaining(message)]);
});

test("a file of its own gets the cause of each fault", () => {
  expect(readWhole({ level: "max" }, SCHEMA).findings[0].cause).toBe('"level" is "max", which is not one of low, high');
  expect(readWhole([], SCHEMA).findings[0].cause).toBe("it is [], which is not an object");
});

test("any JSON gives usable settings, and findings without control codes", () => {
  const holds = fc.property(fc.jsonValue({ stringUnit: "binary" }), (given) => {
    const { settings, findings } = read({ goal: { maxTurns: given, inner: given, roles: given } });
    expect(Number.isInteger(settings.maxTurns)).toBe(true);
    expect(findings.map(({ problem }) => problem).join("")).not.toMatch(/\p{Cc}/u);
  });
  void fc.assert(holds, { seed: 1 });
});
