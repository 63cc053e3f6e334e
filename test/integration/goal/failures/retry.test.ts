import { expect, test } from "vitest";
import { usePi } from "../../../support/harness.ts";
import { forever, inTurn } from "../../../support/model-server.ts";
import { ERRORS } from "../../../support/provider-errors.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, status, work } from "../support.ts";

const MINUTE = 60_000;

test.each([
  ["anthropicWindow", 120 * MINUTE, "usage limit"],
  ["chatGptWindow", 45.5 * MINUTE, "usage limit"],
  ["geminiMinute", 15_003, "rate limit"],
  ["chatGptNoTime", 30_000, "usage limit"],
  ["anthropicOverload", 30_000, "overloaded"],
  ["openRouterPassing", 30_000, "rate limit"],
])("--retry waits out %s once, and the goal goes on", async (error, ms, cause) => {
  const { pi, server } = await usePi({ script: inTurn(ERRORS[error], complete, "Done.") });
  await pi.submit("/goal --retry deploy");
  expect(await announced(pi, "Goal waiting")).toMatch(new RegExp(`^Goal waiting until \\d\\d:\\d\\d \\(${cause}\\)$`));
  await pi.clock.advance(ms * 0.5);
  expect(server.requests).toHaveLength(1);
  await pi.clock.advance(ms * 0.5);
  await announced(pi, "Goal complete");
  expect(server.requests).toHaveLength(3);
});

test.each([
  ["openRouterPermanent", "", "The tool schema is not valid"],
  ["anthropicNoCredit", "", "out of credit"],
  ["anthropicBadKey", "", "/login"],
  ["anthropicWindow", "--max-time 1h", "the wait would outlast --max-time"],
])("under --retry, %s %s pauses at once, in plain words", async (error, flag, words) => {
  const { pi, server } = await usePi({ script: () => ERRORS[error] });
  await pi.submit(`/goal --retry ${flag} deploy`);
  const notice = await announced(pi, "Goal paused");
  expect(notice).toContain(words);
  expect(notice).not.toContain("{");
  expect(server.requests).toHaveLength(1);
});

test.each([
  ["anthropicWindow", true],
  ["anthropicBadKey", false],
])("without --retry, a pause for %s names the flag only if it would help", async (error, helps) => {
  const { pi } = await usePi({ script: () => ERRORS[error] });
  await pi.submit("/goal deploy");
  expect((await announced(pi, "Goal paused")).includes("--retry")).toBe(helps);
});

test("a response that stalls is asked for again, twice at most without --retry", async () => {
  const { pi, server } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/goal deploy");
  for (const attempt of [1, 2, 3]) {
    await until(() => server.requests.length === attempt);
    await pi.clock.advance(13 * MINUTE);
    expect(server.requests.at(-1)!.aborted).toBe(false);
    await pi.clock.advance(2.5 * MINUTE);
    await until(() => pi.notices.length === attempt);
    await pi.clock.advance(MINUTE / 2);
  }
  const waiting = expect.stringContaining("(stalled response)");
  expect(pi.notices).toEqual([
    waiting,
    waiting,
    expect.stringContaining("paused: The provider's response brought nothing"),
  ]);
  expect(server.requests).toHaveLength(3);
});

test("an hour in which the machine sleeps is not the goal's time", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: inTurn({ ...work(), until: gate.promise }, complete, "Done.") });
  await pi.submit("/goal --max-time 30m deploy");
  await until(() => server.requests.length === 1);
  pi.clock.suspend(60 * MINUTE);
  gate.resolve();
  await announced(pi, "Goal complete");
  expect(await status(pi)).toMatch(/ \d+s of 30m/);
});
