import { expect, test } from "vitest";
import { flagCompletions, flagHelp, type FlagLine, readFlags, valuesOf } from "../../src/base/text/flags.ts";

const TABLE = {
  "--diff": { description: "Attach changes", example: "main", optional: true },
  "--read": { description: "Open a folder", example: "../lib", repeatable: true, negatable: true },
  "--model": { description: "Ask another", example: "a/b" },
  "--retry": { description: "Wait", negatable: true },
};
const read = (typed: string) => readFlags(typed, TABLE) as FlagLine<keyof typeof TABLE>;

test.each(["--no-ff means what?", "-read the  docs", "--no-diff x", "--constructor", "why --retry", "--- a", "— so"])(
  "%j is text",
  (text) => expect(read(text)).toMatchObject({ flags: [], text }),
);

test("values may be attached, quoted and repeated, and the text stays as typed", () => {
  const line = read(`--READ=a --read "b \\"c\\"" --read 'C:\\d e'\r\n--retry why  "so"\n\tslow?`);
  expect(valuesOf(line, "--read")).toEqual(["a", 'b "c"', "C:\\d e"]);
  expect([valuesOf(line, "--retry"), valuesOf(line, "--model")]).toEqual([[""], []]);
  expect(line.text).toBe('why  "so"\n\tslow?');
});

test("an optional value needs an equals sign", () => {
  expect(read("--diff main is slow")).toMatchObject({ flags: [{ value: "" }], text: "main is slow" });
  expect(read("--diff=main is slow")).toMatchObject({ flags: [{ value: "main" }], text: "is slow" });
});

test("-- ends the flags", () => {
  expect(read("--retry -- --diff x")).toMatchObject({ flags: [{ name: "--retry" }], text: "--diff x", literal: true });
});

test("a negation undoes what stands before it", () => {
  expect(valuesOf(read("--read a --no-read --read b"), "--read")).toEqual(["b"]);
  expect(valuesOf(read("--retry --no-retry"), "--retry")).toEqual([]);
});

test.each([
  ["--model", "needs a value such as a/b"],
  ["--model --retry x", "needs a value"],
  ['--model "a b', "in quotes"],
  ["--diff= x", "needs a value"],
  ["--model a --model b", "only once"],
  ["--retry=no", "takes no value"],
  ["--no-read=a", "takes no value"],
  ["—diff why", "Write --diff"],
  ["--retry ".repeat(101), "more than 100"],
  [`--model ${"x".repeat(1e6)}`, "needs a value"],
])("a misused flag is refused (%#)", (typed, problem) => {
  expect(readFlags(typed, TABLE)).toEqual({ kind: "invalid", problem: expect.stringContaining(problem) });
});

test.each(["--no-ff x", "-retry x", "——what"])("%s can be refused as unknown", (typed) => {
  expect(readFlags(typed, TABLE, "refuse")).toMatchObject({ problem: expect.stringContaining("is not a flag") });
});

test("flags complete only where one may stand", () => {
  expect(flagCompletions("--read a --r", TABLE).map(({ value }) => value)).toContain("--read a --retry ");
  for (const typed of ["why --r", "-- --r", '--read "a --r', "--retry "])
    expect(flagCompletions(typed, TABLE)).toEqual([]);
});

test("help shows each flag's form", () => {
  expect(flagHelp(TABLE).map(([form]) => form)).toEqual(["--diff[=main]", "--read ../lib", "--model a/b", "--retry"]);
});
