import { expect, test } from "vitest";
import { OutputDigest } from "../../../src/engine/goal/checks/verify/output-digest.ts";
import { programsOf } from "../../../src/engine/goal/checks/verify/shell-words.ts";
import { goalReport } from "../../../src/engine/goal/report/report.ts";
import { CHANGES, sampleStatus, spent } from "../../ui/goal/samples.tsx";

test("the report gives the outcome, the steps, the files, the claims and each session's own cost", () => {
  const report = goalReport(spent("now"), CHANGES);
  for (const part of [
    "# Goal paused: the budget of $5.00 is spent\n\n> Port the parser now\n\nStarted 2026-03-01 04:06",
    "To go on: `/goal resume --max-cost 10`",
    "## Steps (2 of 4 done)\n\n1. ✓ lexer · All tokens now\n2. ✓ grammar · Ported\n3. ● In progress: docs now",
    "2 files changed, +212 -40.\n\n- `src/lexer.ts` (added, +180 -0)\n- `src/parser.ts` (+32 -40)",
    "**Claim at 2026-03-01 04:10: rejected**\n\nVerify: passed, exited with code 0\n\nAudit: failed, Nearly now",
    "**Session 1:** $1.00, 9 turns, 2m. Its handoff notes:\n\n> The lexer is done now",
    "**Session 2:** $4.00, 3 turns, 1m05s.",
  ])
    expect(report).toContain(part);
});

test("an audit without a summary leaves no loose comma", () => {
  const status = spent("now");
  const goal = { ...status.goal, claims: [], checks: { audit: { passed: true, summary: "", evidence: "" } } };
  expect(goalReport({ ...status, goal }, CHANGES)).toContain("\nAudit: passed\n");
});

test("the report names a failure from the middle of the evidence", () => {
  const status = spent("now");
  const evidence = Array.from({ length: 62 }, (_, index) => `${index === 30 ? "✖" : "✔"} case ${index}`).join("\n");
  const goal = { ...status.goal, claims: [], checks: { verify: { passed: false, summary: "failed", evidence } } };
  expect(goalReport({ ...status, goal }, CHANGES)).toMatch(/```\n✖ case 30\n…\n✔ case 57\n/);
});

test("the end of a long output begins with a whole line", () => {
  const digest = new OutputDigest();
  for (let line = 10_000; line < 13_000; line++) digest.add(`at ${line}`);
  expect(digest.text()).toMatch(/^…\nat 1\d{4}\n/);
});

test("a code span stands in the report as it was written", () => {
  const spans = "`src/**/*.ts` and `__init__.py`";
  const report = goalReport(sampleStatus(spans), CHANGES);
  expect(report).toContain(`> Port the parser ${spans}`);
  expect(report).toContain(`1. ✓ lexer · All tokens ${spans}`);
});

test("a name with double underscores keeps them outside a code span too", () => {
  expect(goalReport(sampleStatus("__init__.py a__b"), CHANGES)).toContain(String.raw`\_\_init\_\_.py a__b`);
});

test("a model's words add no heading, image or escape to the report", () => {
  const report = goalReport(sampleStatus("\n```\n## Forged\x1b[2J ![x](http://example.com)"), { unknown: "no git" });
  const prose = report.replace(/^(`{4,})\n.*?\n\1$/gms, "").replace(/(`{4,}) .* \1/g, "");
  expect(prose).not.toMatch(/^(> )?## Forged|x\]\(|\x1b/m);
  expect(report).toContain("Changes are not tracked: no git.");
});

test.each([
  ["TAP", (name) => `ok 1 - ${name}`, (name) => `not ok 2 - ${name}`],
  ["a spec reporter", (name) => `  ✓ ${name}`, (name) => `  ✖ ${name}`],
  ["pytest", (name) => `a.py::${name} PASSED`, (name) => `a.py::${name} FAILED`],
  ["go", (name) => `--- PASS: ${name}`, (name) => `--- FAIL: ${name}`],
])("failures early in the long output of %s are kept with their detail, and so is the end", (_name, pass, fail) => {
  const digest = new OutputDigest();
  const passing = Array.from({ length: 6000 }, (_, index) => pass(`reports FAIL ${index}`));
  for (const line of [...passing, fail("rounds"), "  expected 2", fail("parses"), ...passing, "2 failed"])
    digest.add(line);
  expect(digest.text()).toMatch(/^[^\n]*rounds[^\n]*\n  expected 2\n[^\n]*parses.*\n2 failed$/s);
  expect(digest.text().length).toBeLessThanOrEqual(4000);
});

test.each([
  ["CI=1 nmp test 2>&1 | tee log", ["nmp", "tee"]],
  ["npx vitest run && ./check", ["npx", "./check"]],
  ["ruff check; source venv/bin/activate && pytest", ["ruff"]],
  ["$(which x)", ["which"]],
])("the programs of %j are %j", (line, programs) => expect(programsOf(line)).toEqual(programs));
