import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { until } from "../../support/until.ts";
import { announced, complete, isContinuation, occurrences, stateEntries, status } from "./support.ts";

/** Types `line` during the goal's first response, so that it runs before the first continuation. */
async function interpose(line: string, ...replies) {
  const gate = Promise.withResolvers<void>();
  const started = await usePi({
    script: inTurn({ text: "Begun.", until: gate.promise }, ...replies),
  });
  await started.pi.submit("/goal deploy");
  await until(() => started.server.requests.length === 1);
  await started.pi.submit(line);
  gate.resolve();
  await until(() => started.server.requests.length > 1);
  return started;
}

test("a side thread holds the goal, which then goes on from the main branch and counts the thread's cost once", async () => {
  const { pi, server, workspace } = await interpose("/qq why?", "Because.", complete, "Done.");
  await pi.idle();
  expect(await status(pi)).toContain("Goal held: a side thread is open");
  expect(server.requests).toHaveLength(2);

  await pi.submit("/nvm");
  expect(await announced(pi, "Goal complete")).toContain(", 3 turns");
  expect(isContinuation(server.requests[2].last)).toBe(true);
  expect(occurrences(server.requests[2], "why?")).toBe(0);
  expect(extendsRequest(server.requests[0], server.requests[2])).toBe(true);
  expect(stateEntries(pi.branch()).at(-1).sidekicks.totals.cost).toBeCloseTo(workspace.bill(), 9);
});

test("a side turn that fails does not pause the goal", async () => {
  const { pi } = await interpose("/qq why?", { status: 500 }, complete, "Done.");
  await pi.idle();
  await pi.submit("/nvm");
  await announced(pi, "Goal complete");
});

test.each([
  ["/goal pause", "Goal paused: you paused it"],
  ["/goal clear", "There is no goal"],
])("%s inside a side thread outlives its dismissal, and a restart", async (line, shown) => {
  const { pi, server, restart } = await interpose("/qq why?", "Because.");
  await pi.idle();
  await pi.send(line);
  await pi.send("/nvm");
  expect(await status(pi)).toContain(shown);
  expect(await status(await restart())).toContain(shown);
  expect(server.requests).toHaveLength(2);
});

test("a goal resumed inside a side thread that a restart reopened goes on after the dismissal", async () => {
  const { pi, server, restart } = await interpose("/qq why?", "Because.", complete, "Done.");
  await pi.idle();
  const second = await restart();
  await second.send("/goal resume");
  expect(server.requests).toHaveLength(2);
  await second.submit("/nvm");
  await announced(second, "Goal complete");
  expect(occurrences(server.requests[2], "why?")).toBe(0);
});

test("an escalation holds the goal, and aborting it does not pause the goal", async () => {
  const { pi, server } = await usePi({
    script: inTurn(call("goal_pause", { reason: "CI", waitSeconds: 1200 }), { until: forever }),
    settings: { defaultTools: ["+codemode"] },
    agentFiles: { "pi-escalate.json": JSON.stringify({ model: "scripted/oracle", reasoningLevel: "low" }) },
  });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal waiting");
  void pi.submit("/escalate why?");
  await until(() => server.requests.length === 2);
  expect(await status(pi)).toContain("Goal held: an escalation is running");
  await pi.session.abort();
  await pi.idle();
  expect(await status(pi)).toContain("Goal waiting");
});
