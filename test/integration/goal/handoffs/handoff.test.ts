import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { usePi } from "../../../support/harness.ts";
import { call, forever, inTurn, type ModelRequest } from "../../../support/model-server.ts";
import { until } from "../../../support/until.ts";
import { readEntries } from "../../../support/workspace.ts";
import { announced, asksForHandoff, complete, occurrences, stateEntries, status, work } from "../support.ts";

const handoff = call("goal_handoff", { prompt: "Half is done. NEXT-STEP" });
const isLater = ({ messages }: ModelRequest) => messages[0].text.includes("now in session");
const isSummary = ({ tools }: ModelRequest) => tools.length === 0;
const sized = (reply, input: number) => ({ ...reply, usage: { input, output: 10 } });
const finish = ({ last }: ModelRequest) => (last.role === "tool" ? "Done." : complete);
/** Enough text for Pi to have something to compact, given `smallKeep`. */
const smallKeep = { compaction: { keepRecentTokens: 1 } };

test.each([32_000, 128_000, 200_000, 1_000_000])(
  "hands off inside a tool loop at a window of %i, before Pi compacts and with room to write",
  async (contextWindow) => {
    let used = 0;
    const { pi, server, workspace } = await usePi({
      models: { main: { contextWindow } },
      script: (request) => {
        if (isLater(request)) return finish(request);
        used += contextWindow / 40;
        return sized(asksForHandoff(request) ? handoff : work(), used);
      },
    });
    await pi.submit("/goal migrate the schema");
    await announced(pi, "Goal complete");

    const ask = server.requests.find(asksForHandoff)!;
    expect(ask.body.max_completion_tokens).toBeGreaterThanOrEqual(8000);
    expect(used - contextWindow / 40).toBeLessThanOrEqual(Math.min(contextWindow * 0.95, contextWindow - 16_384));
    expect(pi.events.filter(({ type }) => type === "compaction_end").filter(({ result }) => result)).toEqual([]);
    expect(workspace.sessionFiles()).toHaveLength(2);
  },
);

test("the new session is linked, and gets the objective, handoff, model, thinking level, budgets and totals", async () => {
  const script = inTurn(sized(work(), 390_000), sized(handoff, 1000), finish);
  const { pi, server, workspace } = await usePi({ script, settings: { compaction: { enabled: false } } });
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "oracle")!);
  pi.session.setThinkingLevel("high");
  await pi.submit("/goal --max-cost 50 --verify true migrate the schema");
  await announced(pi, "Goal complete");

  const first = server.requests[2];
  expect(first.messages).toHaveLength(1);
  expect(first.last.role).toBe("user");
  expect(first.last.text).toMatch(/<objective>\nmigrate the schema\n.*<handoff>\nHalf is done. NEXT-STEP\n/s);
  expect(first.system).not.toBe("");
  expect([first.model, first.body.reasoning_effort]).toEqual(["oracle", "high"]);
  const [parent, child] = workspace.sessionFiles();
  expect(readEntries(child)[0].parentSession).toBe(parent);
  expect(stateEntries(readEntries(child))[0]).toMatchObject({ event: "handoff_completed", sessionIndex: 2 });
  expect(pi.session.sessionName).toBe("goal: migrate the schema (2)");
  const shown = await status(pi);
  expect(shown).toContain(`$${workspace.bill().toFixed(2)} of $50.00`);
  expect(shown).toContain(", 4 turns");
  expect(shown).toContain("Verify (true): passed");
  expect(shown).toContain(`Session 2: ${parent} > ${child}`);
});

test("a jump past Pi's own threshold still hands off, while the handoff fits", async () => {
  const script = inTurn(work(), sized({ text: "Big step." }, 192_000), sized(handoff, 192_100), finish);
  const { pi, server, workspace } = await usePi({ script, settings: smallKeep });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal complete");
  expect(server.requests.filter(isSummary)).toEqual([]);
  expect(workspace.sessionFiles()).toHaveLength(2);
});

test.each([
  ["keeps calling other tools", () => sized(work(), 180_000)],
  ["only talks", inTurn(sized(work(), 180_000), sized({ text: "I would rather not." }, 180_000))],
])("a model that %s is reminded once, and then handed off with what is known", async (_name, stubborn) => {
  const { pi, server } = await usePi({ script: (request) => (isLater(request) ? finish(request) : stubborn(request)) });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal complete");
  expect(server.requests.map(asksForHandoff)).toEqual([false, true, true, false, false]);
  expect(server.requests[3].last.text).toMatch(/wrote no handoff.*<files>\nwork.txt.*session-1\.txt/s);
});

test("a context that overflows while the handoff is asked for is handed off with what is known", async () => {
  const overflow = { status: 400, text: "Your input exceeds the context window of this model" };
  const script = inTurn(sized(work(), 190_000), overflow, finish);
  const { pi, server } = await usePi({ script, settings: { compaction: { enabled: false } } });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal complete");
  expect(server.requests[2].last.text).toContain("wrote no handoff");
});

test("/goal handoff works after a restart, and the old session never hands off again", async () => {
  const { pi, server, workspace, restart } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/goal migrate");
  await until(() => server.requests.length === 1);
  const second = await restart();
  server.script = inTurn(handoff, finish);
  await second.submit("/goal handoff");
  await announced(second, "Goal complete");
  expect(asksForHandoff(server.requests[1])).toBe(true);

  const [parent, child] = workspace.sessionFiles();
  const third = await restart(parent);
  expect(await status(third)).toContain("Goal handed off");
  await third.send("/goal resume");
  await third.send("/goal handoff");
  expect(third.notices.slice(-2)).toEqual(
    Array(2).fill(`The goal continues in a later session. Open it with /resume: ${child}`),
  );
  expect(server.requests).toHaveLength(4);
  expect(workspace.sessionFiles()).toHaveLength(2);
});

test("a handoff whose session was never written is not lost", async () => {
  const { pi, server, workspace, restart } = await usePi({ script: inTurn(handoff, finish) });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal complete");
  await pi.stop();
  const [parent, child] = workspace.sessionFiles();
  rmSync(child);

  const second = await restart(parent);
  expect(await status(second)).toContain("Goal interrupted");
  await second.submit("/goal resume");
  await announced(second, "Goal complete");
  expect(server.requests[3].last.text).toContain("NEXT-STEP");
});

test("a handoff that another extension cancels pauses the goal, and resume carries it out", async () => {
  let cancel = true;
  const veto = (api) => api.on("session_before_switch", () => ({ cancel }));
  const { pi, server } = await usePi({ script: inTurn(handoff, finish), extensions: [veto] });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal paused: the next session did not open");
  cancel = false;
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("NEXT-STEP");
});

test("a model that does nothing new but hand off is stopped", async () => {
  const look = call("ls");
  const { pi, workspace } = await usePi({ script: ({ last }) => (last.role === "tool" ? handoff : look) });
  await pi.submit("/goal migrate");
  await announced(pi, "no progress in 3 sessions");
  expect(workspace.sessionFiles()).toHaveLength(4);
});

test("an empty or oversized handoff is sent back", async () => {
  const prompts = [" ", "x".repeat(40_000)].map((prompt) => call("goal_handoff", { prompt }));
  const { pi, server, workspace } = await usePi({ script: inTurn(...prompts, complete, "Done.") });
  await pi.submit("/goal migrate");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("empty");
  expect(server.requests[2].last.text).toContain("over 32 KB");
  expect(workspace.sessionFiles()).toHaveLength(1);
});

test.each([
  ["a session too small to compact", {}, 0],
  ["a compaction", smallKeep, 1],
])("/compact does not stop the goal: after %s there is exactly one continuation", async (_name, settings, resent) => {
  const main = inTurn(work(), "Some done.", { text: "Thinking", until: forever }, finish);
  const { pi, server } = await usePi({
    settings,
    script: (request) => (isSummary(request) ? "Summary." : main(request)),
  });
  await pi.submit("/goal migrate the schema");
  await until(() => server.requests.length === 3);
  await pi.session.compact().catch(() => {});
  await announced(pi, "Goal complete");

  const after = server.requests.slice(3).filter((request) => !isSummary(request));
  expect(after).toHaveLength(2);
  expect(occurrences(after[1], "<objective>\nmigrate the schema")).toBe(1);
  expect(pi.branch().filter(({ details }) => details?.objective)).toHaveLength(resent);
  expect(pi.notices).toEqual([]);
});

test("/compact does not revive a goal that Escape stopped earlier", async () => {
  const { pi, server } = await usePi({ script: () => ({ until: forever }) });
  await pi.submit("/goal migrate");
  await until(() => server.requests.length === 1);
  await pi.session.abort();
  await announced(pi, "Goal paused");
  await pi.session.compact().catch(() => {});
  await pi.idle();
  expect(server.requests).toHaveLength(1);
});

test.each([
  ["between runs", { text: "Huge step." }],
  ["inside a tool loop", work()],
])("a threshold compaction %s is followed by one request with the objective", async (_name, huge) => {
  const main = inTurn(work(), sized(huge, 198_000), finish);
  const script = (request) => (isSummary(request) ? "Summary." : main(request));
  const { pi, server, workspace } = await usePi({ settings: smallKeep, script });
  await pi.submit("/goal migrate the schema");
  await announced(pi, "Goal complete");

  const after = server.requests.slice(server.requests.findLastIndex(isSummary) + 1);
  expect(server.requests.some(isSummary)).toBe(true);
  expect(after).toHaveLength(2);
  expect(after[0].last.text).toContain("<objective>\nmigrate the schema");
  expect(occurrences(after[1], "<objective>")).toBe(1);
  expect(workspace.sessionFiles()).toHaveLength(1);
});

test("cancelling a compaction stops the goal", async () => {
  const main = inTurn(work(), sized(work(), 198_000), finish);
  const script = (request) => (isSummary(request) ? { until: forever } : main(request));
  const { pi, server } = await usePi({ settings: smallKeep, script });
  await pi.submit("/goal migrate");
  await until(() => server.requests.some(isSummary));
  pi.session.abortCompaction();
  await announced(pi, "Goal paused: you stopped it");
  expect(server.requests.filter((request) => !isSummary(request))).toHaveLength(2);
});

test("a token budget starts at zero after earlier usage, and survives a compaction and a handoff", async () => {
  const thousand = (reply) => ({ ...reply, usage: { input: 990, output: 10 } });
  const { pi, server, workspace } = await usePi({ settings: smallKeep });
  await pi.send("hello");
  const { usage } = pi.branch().at(-1).message;
  pi.session.sessionManager.appendUsage("earlier", "scripted", "main", { ...usage, totalTokens: 3_000_000 });
  const script = { 10: { until: forever }, 30: handoff };
  server.script = (request) =>
    thousand(isSummary(request) ? { text: "Summary." } : (script[server.requests.length] ?? work()));
  await pi.submit("/goal --max-tokens 50k migrate");
  await until(() => server.requests.length === 10);
  await pi.session.compact();
  await announced(pi, "the budget of 50k tokens is spent");

  expect(server.requests.slice(1).filter(({ billed }) => billed)).toHaveLength(50);
  expect(server.requests.some(isSummary)).toBe(true);
  expect(workspace.sessionFiles()).toHaveLength(2);
  expect(await status(pi)).toContain("50k of 50k tokens");
});
