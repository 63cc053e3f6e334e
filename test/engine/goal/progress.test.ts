import { expect, test } from "vitest";
import { fullness, handoffMark } from "../../../src/engine/goal/context.ts";
import { ProgressTracker } from "../../../src/engine/goal/progress.ts";

const newTracker = () => new ProgressTracker("/nowhere", async () => "unchanged");

async function step(tracker, output: string, args: object = {}, name = "bash") {
  const content = [{ type: "text", text: output }];
  await tracker.observe({
    role: "assistant",
    stopReason: "toolUse",
    content: [{ type: "toolCall", id: "1", name, arguments: args }],
  });
  tracker.executed({ toolName: name, input: args, content, isError: false });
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

const PAGE = "This is a page of a manual that goes on for quite a while about all sorts of things. ".repeat(2);
const letters = (n: number) => String.fromCharCode(97 + (n % 26), 97 + Math.floor(n / 26));

test.each([
  ["pages that it has not seen", (n) => [`${letters(n)} ${PAGE}`, { command: `curl -s host/${n}` }], 60],
  ["a counter", (n) => [`${PAGE} ${n} of 100`, { command: `sleep ${n}; curl -s host` }], 17],
  ["an echo of its own words", (n) => [`${letters(n)} ${PAGE}`, { command: `echo ${letters(n)} ${PAGE}` }], 16],
])("of sixty calls that give a model %s, so many are progress", async (_name, make, expected) => {
  const tracker = newTracker();
  let progress = 0;
  for (let n = 0; n < 60; n++) progress += Number(await step(tracker, ...make(n)));
  expect(progress).toBe(expected);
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
