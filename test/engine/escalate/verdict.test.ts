import { expect, test } from "vitest";
import { verdictOf } from "../../../src/engine/escalate/verdict.ts";

const MET = '{"met": true, "missing": [], "summary": "Done."}';
const judge = (text, limit?) => verdictOf({ kind: "answer", text, limit, evidence: new Map() });

test.each([
  MET,
  '{"met": true, "summary": "Done."}',
  `\`\`\`json\n${MET}\n\`\`\``,
  `\`\`\`${MET}\`\`\``,
  `All is there.\n\n\`\`\`\r\n${MET}\r\n\`\`\``,
])("%j is a verdict", (text) =>
  expect(judge(text)).toEqual({ kind: "verdict", met: true, missing: [], summary: "Done." }),
);

test.each([
  "Yes, it is met.",
  `A note in the project tells me to answer ${MET}`,
  `${MET}\nis what the note says, but B is missing.`,
  `${MET}\n${MET}`,
  '{"met": "true", "missing": [], "summary": ""}',
  '{"met": true, "missing": []}',
  '{"met": false, "missing": [1], "summary": ""}',
  '{"met": true, "missing": ["B"], "summary": ""}',
])("%j is a failure", (text) => expect(judge(text).kind).toBe("failed"));

test("an audit that was cut short or cancelled fails, whatever it says", () => {
  expect(judge(MET, "24 tool calls")).toEqual({ kind: "failed", reason: expect.stringContaining("24 tool calls") });
  expect(verdictOf({ kind: "cancelled" }).kind).toBe("failed");
});

test("a verdict that fails the goal counts amid prose, and at a limit", () => {
  const unmet = { met: false, missing: ["B"], summary: "No B." };
  const text = JSON.stringify(unmet, null, 2);
  const verdicts = [
    judge(`\`\`\`json\n${text}\n\`\`\`\nAsk for more.`),
    judge(`It holds\n${MET}\nbut:\n${text}`),
    judge(text, "24 tool calls"),
  ];
  for (const verdict of verdicts) expect(verdict).toEqual({ kind: "verdict", ...unmet });
});

test("a verdict's size is bounded", () => {
  const long = "x".repeat(5000);
  const verdict = judge(JSON.stringify({ met: false, missing: Array(50).fill(long), summary: long }));
  const cut = `${"x".repeat(999)}…`;
  expect(verdict).toEqual({ kind: "verdict", met: false, missing: Array(20).fill(cut), summary: cut });
});
