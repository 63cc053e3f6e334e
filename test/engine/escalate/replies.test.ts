import { expect, test } from "vitest";
import { isAnnouncement, wordsOf } from "../../../src/engine/escalate/investigation/replies.ts";

test.each([
  "Let me check the tests next.",
  "The cart looks fine. Now I’ll read src/tax.ts.",
  "Next, I need to look at the callers",
  "Checking the remaining files:",
  '<tool_call>\n{"name": "read"}\n</tool_call>',
])("%j only announces", (text) => expect(isAnnouncement(text)).toBe(true));

test.each([
  "No.",
  "The total is wrong at src/cart.ts:2. Let me know if you want a fix.",
  "I will be brief. The total is right.",
  `${"Evidence. ".repeat(70)}I should add that nothing was run.`,
])("%j is a report", (text) => expect(isAnnouncement(text)).toBe(false));

test.each([
  ["<think>hm</think>\n\nReport", "Report"],
  ["hm\n</think>Report", "Report"],
  ["<think>hm, and", ""],
  ["The parser drops `</think>` tags.", "The parser drops `</think>` tags."],
])("thinking in the text %j is left out", (text, words) => {
  expect(wordsOf({ content: [{ type: "text", text }] } as any)).toBe(words);
});
