import { expect, test } from "vitest";
import { usePi } from "../../../support/harness.ts";
import { call, forever, inTurn, type ModelRequest, type Reply } from "../../../support/model-server.ts";
import { ERRORS } from "../../../support/provider-errors.ts";
import { until } from "../../../support/until.ts";
import { announced, complete, status, work } from "../support.ts";

const MINUTE = 60_000;
const stall = { until: forever };
const huge = (reply: Reply, input = 198_000) => ({ ...reply, usage: { input, output: 10 } });
const isSummary = ({ tools }: ModelRequest) => tools.length === 0;

async function setUp(replies: (Reply | string)[], summaries: (Reply | string)[]) {
  const [main, summary] = [inTurn(...replies, complete, "Done."), inTurn(...summaries)];
  const { pi, server, workspace } = await usePi({
    script: (request) => (isSummary(request) ? summary(request) : main(request)),
    settings: { compaction: { keepRecentTokens: 1 } },
    extensions: [(api) => api.registerCommand("ask", { handler: (_args, ctx) => void ctx.ui.confirm("Sure?", "") })],
  });
  return { pi, server, workspace, summaries: () => server.requests.filter(isSummary) };
}

test.each([
  ["inside a tool loop", work()],
  ["at the end of a run", { text: "Huge step." }],
])("a compaction that stalls %s is given up after 30 minutes, and the goal goes on", async (_name, reply) => {
  const { pi, summaries } = await setUp([work(), huge(reply)], [stall, "Summary."]);
  await pi.submit("/goal migrate");
  await until(() => summaries().length > 0);
  await pi.clock.advance(29 * MINUTE);
  expect(summaries()[0].aborted).toBe(false);
  await pi.clock.advance(1.1 * MINUTE);
  expect(await announced(pi, "Goal waiting")).toContain("(stalled compaction)");
  await pi.clock.advance(MINUTE);
  await announced(pi, "Goal complete");
});

test("a compaction that stalls on the way into a run is tried again too", async () => {
  const { pi, server, summaries } = await setUp([work(), huge({ text: "Huge step." })], [stall, stall, "Summary."]);
  await pi.submit("/goal migrate");
  for (const attempt of [1, 2]) {
    await until(() => summaries().length === attempt);
    await pi.clock.advance(30.1 * MINUTE);
    await announced(pi, "Goal waiting");
    await pi.clock.advance(MINUTE);
  }
  await announced(pi, "Goal complete");
  expect(server.requests.at(-2)!.raw).toContain("<objective>");
});

test("a handoff that is refused compacts to the model's own notes, with no request for a summary", async () => {
  const { pi, server, summaries } = await setUp(
    [work(), huge(call("goal_handoff", { prompt: "THE-NOTES" }), 178_000)],
    [stall],
  );
  pi.confirm.answer = forever;
  await pi.submit("/ask");
  await pi.submit("/goal migrate");
  await expect.poll(() => status(pi)).toContain("the handoff waits");
  await pi.clock.advance(16.1 * MINUTE);
  await announced(pi, "Goal complete");
  expect(summaries()).toEqual([]);
  expect(server.requests[2].messages[0].text).toContain("<handoff>\nTHE-NOTES");
});

test("under --retry, a context that overflows and cannot be compacted is handed off", async () => {
  const { pi, workspace } = await setUp([work(), ERRORS.anthropicOverflow], [ERRORS.anthropicOverload]);
  await pi.submit("/goal --retry migrate");
  await announced(pi, "Goal complete");
  expect(workspace.sessionFiles()).toHaveLength(2);
});

test("a compaction is left alone while the goal is paused", async () => {
  const { pi, summaries } = await setUp([work(), call("goal_pause", { reason: "a break" })], [stall]);
  await pi.submit("/goal migrate");
  await announced(pi, "Goal paused");
  pi.session.compact().catch(() => {});
  await until(() => summaries().length > 0);
  await pi.clock.advance(60 * MINUTE);
  expect(pi.session.isCompacting).toBe(true);
});
