import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { fileText, isSide, sides, status } from "./support.ts";

const goalStatus = (pi) => pi.branch().findLast(({ customType }) => customType === "pi-goal:state").data.status;

/** Starts a goal, and queues a question behind its first turn. Later turns of the goal hang. */
async function askDuringGoal(side) {
  const { promise, resolve } = Promise.withResolvers<void>();
  const started = await usePi({
    script: sides(side, inTurn({ text: "step one", until: promise }, { until: forever })),
  });
  await started.pi.submit("/goal ship it");
  await expect.poll(() => started.server.requests).toHaveLength(1);
  await started.pi.submit("/qq SECRET");
  resolve();
  await expect.poll(() => started.server.requests.length).toBeGreaterThan(1);
  return started;
}

test("a question goes before the goal's next turn, and the goal then goes on from the main branch", async () => {
  const { pi, server } = await askDuringGoal(inTurn(call("update_goal", { status: "complete" }), "SIDE-ANSWER"));
  await expect.poll(() => status(pi)).toContain("thread");
  await pi.advance(3_600_000);
  await pi.idle();
  expect(server.requests.map(isSide)).toEqual([false, true, true]);
  expect(server.requests[2].last.text).toMatch(/^Blocked: update_goal/);
  await pi.submit("/nvm");
  await expect.poll(() => server.requests).toHaveLength(4);
  expect(server.requests[3].raw).not.toContain("SECRET");
  expect(extendsRequest(server.requests[0], server.requests[3])).toBe(true);
  expect(goalStatus(pi)).toBe("active");
});

test("a failed side turn does not pause the goal", async () => {
  const { pi, server } = await askDuringGoal(() => ({ status: 400 }));
  await expect.poll(() => server.requests.map(isSide)).toEqual([false, true, false]);
  expect(server.requests[2].raw).not.toContain("SECRET");
  expect(goalStatus(pi)).toBe("active");
});

test.each([
  ["pause", "paused", "deletion"],
  ["clear", "cleared", "deletion"],
  ["pause", "paused", "rewind"],
  ["clear", "cleared", "rewind"],
])("/goal %s inside the thread leaves it %s after a %s", async (command, state, path) => {
  const { pi, server, restart } = await askDuringGoal(() => "SIDE-ANSWER");
  await expect.poll(() => status(pi)).toContain("thread");
  await pi.send(`/goal ${command}`);
  if (path === "rewind") {
    const spy = vi.spyOn(fs, "copyFileSync").mockImplementation(() => {
      throw new Error("ENOSPC");
    });
    onTestFinished(() => spy.mockRestore());
  }
  await pi.send("/nvm");
  expect(fileText(pi).includes("SECRET")).toBe(path === "rewind");
  expect(server.requests).toHaveLength(2);
  expect(goalStatus(await restart())).toBe(state);
});

test("a reopened thread holds the goal back", async () => {
  const { pi, server, restart } = await askDuringGoal(() => "SIDE-ANSWER");
  await expect.poll(() => status(pi)).toContain("thread");
  const again = await restart();
  await again.send("/goal resume");
  await again.advance(3_600_000);
  expect(server.requests).toHaveLength(2);
  await again.submit("/merge");
  await expect.poll(() => server.requests).toHaveLength(3);
  expect(server.requests[2].raw).toContain("SIDE-ANSWER");
});

test.each(["at once", "after a restart"])("a report held back by a thread outlives its dismissal %s", async (when) => {
  const { pi, server, restart } = await usePi({
    script: byModel({ main: sides(), oracle: () => "ORACLE-REPORT" }),
    agentFiles: { "pi-escalate.json": JSON.stringify({ model: "scripted/oracle", reasoningLevel: "low" }) },
  });
  await pi.send("hello");
  await pi.send("/qq SECRET");
  await pi.send("/oracle why?");
  await expect.poll(() => pi.session.sessionManager.getEntries().some(({ type }) => type === "usage")).toBe(true);
  await pi.idle();
  const current = when === "at once" ? pi : await restart();
  await current.send("/nvm");
  await current.send("next");
  expect(server.requests.at(-1)!.raw.match(/ORACLE-REPORT|SECRET/g)).toEqual(["ORACLE-REPORT"]);
});
