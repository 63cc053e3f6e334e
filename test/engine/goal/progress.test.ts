import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fullness, handoffMark } from "../../../src/engine/goal/context.ts";
import { ProgressTracker } from "../../../src/engine/goal/progress/progress.ts";

const newTracker = () => new ProgressTracker("/nowhere", async () => "unchanged");

async function step(tracker, output: string, args: object = {}, name = "bash", isError = false) {
  const content = [{ type: "text", text: output }];
  await tracker.observe({
    role: "assistant",
    stopReason: "toolUse",
    content: [{ type: "toolCall", id: "1", name, arguments: args }],
  });
  for (const { id, status } of args.steps ?? []) if (status === "done") tracker.stepFinished(id);
  tracker.executed({ toolName: name, input: args, content, isError });
  return (await tracker.observe({ role: "toolResult", toolCallId: "1", content })).progress;
}

async function secondIsProgress(first: string, second: string) {
  const tracker = newTracker();
  expect(await step(tracker, first)).toBe(true);
  return step(tracker, second);
}

test.each([
  ["Wall time 0.1 seconds", "Wall time 12.4 seconds"],
  ["ok   5ms", "ok 1.20s"],
  ["Start at 09:15:02\nDuration 1m 3s", "Start at 10:00:59\nDuration 58.1s"],
  ["2026-01-02T03:04:05.678Z up", "2026-01-03T13:14:15.000Z up"],
  ["real\t0m0.004s", "real\t0m1.210s"],
  ["# duration_ms 51.2", "# duration_ms 48.977"],
  ['{"elapsed":12,"at":1767225600000}', '{"elapsed":340,"at":1767225699999}'],
  ["Time: 1.5 s", "Time: 12 s"],
  ["Full output: /tmp/pi-bash-0a1b2c3d4e5f6071.log", "Full output: /tmp/pi-bash-ffeeddccbbaa9988.log"],
])("%j again as %j is no progress", async (first, second) => {
  expect(await secondIsProgress(first, second)).toBe(false);
});

test.each([
  ["3 failed in 2s", "2 failed in 2s"],
  ["12 skipped", "11 skipped"],
  ["4 modules", "5 modules"],
  ["a.ts:10:15 error", "a.ts:11:15 error"],
])("%j and then %j is progress", async (first, second) => {
  expect(await secondIsProgress(first, second)).toBe(true);
});

test("a new name or new arguments are progress, their order and the goal's own tools are not", async () => {
  const tracker = newTracker();
  expect(await step(tracker, "x", { a: 1, b: 2 })).toBe(true);
  expect(await step(tracker, "x", { b: 2, a: 1 })).toBe(false);
  expect(await step(tracker, "x", { a: 1, b: 3 })).toBe(true);
  expect(await step(tracker, "x", { a: 1, b: 3 }, "read")).toBe(true);
  for (const day of [11, 12]) expect(await step(tracker, "", { command: `touch 2026-01-${day}.csv` })).toBe(true);
  expect(await step(tracker, "new", { reason: "new" }, "goal_pause")).toBe(false);
});

test("the suite's tick in a task file makes no progress of a repeated command, and a later change does", async () => {
  let files = "as they were";
  const tracker = new ProgressTracker("/nowhere", async () => files);
  const again = () => step(tracker, "", { command: "make" });
  await again();
  await again();
  files = "ticked";
  tracker.changedBySuite();
  expect(await again()).toBe(false);
  files = "built";
  expect(await again()).toBe(true);
});

const PAGE = "This is a page of a manual that goes on for quite a while about all sorts of things. ".repeat(2);
const letters = (n: number) => String.fromCharCode(97 + (n % 26), 97 + Math.floor(n / 26));

const run = (command: string, output = "") => [output, { command }];
const fail = (command: string, output = "") => [output, { command }, "bash", true];
const plan = (...steps: object[]) => ["Noted.", { steps }, "goal_plan"];

async function progressInSixty(tracker, make) {
  let progress = 0;
  for (let n = 0; n < 60; n++) progress += Number(await step(tracker, ...make(n)));
  return progress;
}

test.each([
  ["reads pages that it has not seen", (n) => run(`curl -s host/${n}`, `${letters(n)} ${PAGE}`)],
  ["closes tickets", (n) => run(`tracker close ${n}`, `Closed ${n}`)],
  ["closes them silently, and says so", (n) => run(`tracker close ${n} && echo done`, "done")],
  ["closes them with curl", (n) => run(`curl -s -X POST host/${n}/close`, "ok")],
  ["closes them with another tool", (n) => ["Closed", { id: n }, "close_ticket"]],
  ["closes them in a substitution", (n) => run(`echo "got $(tracker close ${n})"`, "got ok")],
  ["pipes them into one command", (n) => run(`echo ${n} | tracker close`)],
  ["runs one command in many folders", (n) => run(`cd repo${n} && git push`)],
  ["ticks the steps of one plan", (n) => plan({ id: n, status: "done" }, ...(n ? [] : [{ text: "all the rest" }]))],
])("a model that %s makes progress each time, though no file changes", async (_name, make) => {
  expect(await progressInSixty(newTracker(), make)).toBe(60);
});

test.each([
  ["watches a counter", (n) => run(`sleep ${n}; curl -s host`, `${PAGE} ${n} of 100`)],
  ["echoes its own words", (n) => run(`echo ${letters(n)} ${PAGE}`, `${letters(n)} ${PAGE}`)],
  ["prints what looks like commands", (n) => run(`echo "next; close ${n} -> done"`, `next; close ${n} -> done`)],
  ["prints from a script", (n) => run(`python3 -c 'print(${n})'`, `${n}`)],
  ["sleeps in a loop", (n) => run(`for i in 1 ${n}; do sleep $i; done`)],
  ["dresses up one command", (n) => run(`echo try ${n}; sleep ${n} && tracker status | head -${n} # ${n}`, `${n}`)],
  ["makes empty commits", (n) => run(`git add . && git commit --allow-empty -m "Step ${n}"`, `Step ${n}`)],
  ["tries commands that fail", (n) => fail(`tracker close ${n}`, "No such ticket")],
  ["adds a step and ticks it", (n) => plan({ id: n, text: `Step ${n}`, status: "done" })],
])("a model that only %s soon makes none", async (_name, make) => {
  expect(await progressInSixty(newTracker(), make)).toBeLessThanOrEqual(12);
});

test.each([
  ["a failing test", () => fail("npm test", "1 failed"), 10],
  ["a failing test with a random seed", (n) => fail("npm test", `1 failed, seed ${n}`), 10],
  ["a failing test whose status a pipe hides", () => run("npm test 2>&1 | tail", "1 failed"), 10],
  ["a failing test with numbered attempts", (n) => fail(`echo attempt ${n}; npm test`, `attempt ${n}`), 10],
  ["a script that takes the next item", (n) => run("./convert-next", `Converted ${n}`), 60],
  ["a new edit before the same failing test", (n) => fail(`sed -i ${n}d a.js; npm test`, "1 failed"), 60],
])("of sixty runs of %s that each change a file, so many are progress", async (_name, make, expected) => {
  let state = 0;
  expect(await progressInSixty(new ProgressTracker("/nowhere", async () => `${state++}`), make)).toBe(expected);
});

test("outside git, an edit is seen deep in a folder of thousands of files", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "progress-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "repo/src/deep"), { recursive: true });
  for (let n = 0; n < 2700; n++) writeFileSync(join(cwd, `repo/${n}`), "");
  const tracker = new ProgressTracker(cwd, async () => undefined);
  for (let n = 0; n < 20; n++) {
    writeFileSync(join(cwd, "repo/src/deep/a"), `${n}`);
    expect(await step(tracker, ...run(`python3 -c 'edit(${n})'`))).toBe(true);
  }
});

test.each([
  [32_000, 16_384, 13_568],
  [128_000, 16_384, 103_616],
  [200_000, 16_384, 175_424],
  [1_000_000, 16_384, 950_000],
  [128_000, 0, 107_904],
  [16_000, 16_384, 5333],
])("a window of %i with a reserve of %i hands off at %i, where a handoff still fits", (window, reserve, mark) => {
  expect(handoffMark(window, reserve, 95)).toBe(mark);
  expect([mark - 1, mark, window - 5000].map((tokens) => fullness({ tokens, window, mark }))).toEqual([
    "roomy",
    "full",
    "cramped",
  ]);
});
