import { expect, test } from "vitest";
import { findingsOf, readRecheck, readReview } from "../../../src/engine/escalate/report/findings.ts";

test("findings in several lists are numbered through, and a list of other things holds none", () => {
  const { text, findings } = readReview(
    "## Serious\n\n1. **High** a.ts:1 A\n\n## Small\n\n1. Low: b.ts:2 B\n\nI checked:\n\n1. the build",
  );
  expect(findings).toEqual([{ text: "**High** a.ts:1 A" }, { text: "Low: b.ts:2 B" }]);
  expect(text).toContain("## Small\n\n2. Low: b.ts:2 B\n\nI checked:\n\n1. the build");
});

test.each([
  ["headings", "### 1. [high] a.ts:1 A\n\nWhy.\n\n1. fix it\n\n### 2. [low] b.ts:2 B\n\n## Summary\n\nFine."],
  ["bold lines", "**1. [high] a.ts:1 A**\n\nWhy.\n\n1. fix it\n\n**2. [low] b.ts:2** B\n\n## Summary\n\nFine."],
])("findings that are numbered as %s are read too", (_name, report) => {
  const { text, findings } = readReview(report);
  expect(findings.map((finding) => finding.text.replaceAll("*", ""))).toEqual([
    "[high] a.ts:1 A\n\nWhy.\n\n1. fix it",
    "[low] b.ts:2 B",
  ]);
  expect(text).toBe(report);
  expect(readRecheck(report.replace("[high]", "Fixed.").replace("[low]", "Open."), findings).text).toMatch(
    /^1 fixed, 1 open\n.*Fine\.$/s,
  );
});

test("a review that a release stored has findings too, and an answer to a question has none", () => {
  const answer = "1. `a.ts:1` leaks.\n2. It has no test.";
  expect([findingsOf({ answer, diff: {} }).length, findingsOf({ answer }).length]).toEqual([2, 0]);
});

test.each([
  ["**Fixed.** It is not called any more.", "1 fixed, 0 open"],
  ["[high] a.ts:1 The lock is not held — **Fixed**", "1 fixed, 0 open"],
  ["Not fixed.", "0 fixed, 1 open"],
  ["Open. Fixed in a.ts, and not in b.ts.", "0 fixed, 1 open"],
  ["Fixed only in part.", "0 fixed, 1 open"],
  ["Partially fixed.", "0 fixed, 1 open"],
  ["New code has the same fault.", "0 fixed, 1 open"],
  ["New: [low] b.ts:1 A typo.", "0 fixed, 0 open, 1 new, 1 not answered"],
])("the answer %j counts as %s", (answer, count) => {
  expect(readRecheck(`1. ${answer}`, [{ text: "A" }]).text.split("\n")[0]).toBe(count);
});
