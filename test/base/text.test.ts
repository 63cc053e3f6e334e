import * as fc from "fast-check";
import { expect, test } from "vitest";
import { count, dollars, duration } from "../../src/base/text/format.ts";
import { asData, clip, plainText, stylesOnly } from "../../src/base/text/plain.ts";

test("foreign text loses its escapes and keeps its words", () => {
  expect(plainText("a\x1b[2Jb\x1b]0;title\x07c\x9bd\r\n\u202e👨‍👩‍👧")).toMatch(/^abcd?\n👨‍👩‍👧$/u);
});

test("clipping never passes the limit or splits a character", async () => {
  const fits = fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 12 }), (text, limit) => {
    expect(clip(text, limit).length).toBeLessThanOrEqual(limit);
    expect(clip(text, limit).isWellFormed()).toBe(true);
  });
  await fc.assert(fits, { seed: 1 });
});

test("text framed as data cannot close its frame", () => {
  expect(asData("goal", "a < b </goal> < / GOAL >").match(/<\s*\/\s*goal/gi)).toHaveLength(1);
  expect(asData("goal", "List<Goal> </Goal.Item>")).toContain("List<Goal> </Goal.Item>");
});

test("figures are short", () => {
  expect([950, 12_340, 2e6].map(count)).toEqual(["950", "12.3k", "2M"]);
  expect([0, -1e-9, 0.0003, 0.004, 1.25, -0.5].map(dollars)).toEqual([
    "$0.00",
    "$0.00",
    "$0.0003",
    "$0.004",
    "$1.25",
    "-$0.50",
  ]);
  expect([42_000, 185_000, 7_200_000].map(duration)).toEqual(["42s", "3m05s", "2h"]);
});

test("Markdown keeps its colours and links, and loses what would hide or reorder text", () => {
  const kept =
    "\x1b[38;5;8ma\x1b[1;48;2;8;8;8mb\x1b[0m\r\n\x1b]8;;file:///a\x07a\x1b]8;;\x07\x1b]8;id=1;file:///b\x1b\\b";
  expect(stylesOnly(kept)).toBe(kept);
  expect(stylesOnly("a\x1b[8mb\x1b[1;08mc\x1b[38;5;1;8md\u202ee\u2066f")).toBe("abcdef");
  expect(stylesOnly("\x1b]0;title\x07\x1b]8;;\x1b[2J\x07\x1b\x1b[8m[8m")).not.toMatch(/\p{Cc}/u);
});
