import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { noUsage } from "../../../src/base/usage.ts";
import { readEntries } from "../../support/workspace.ts";
import { takeFolderAway, useHost } from "./support.ts";

const REPORT = { customType: "report", content: "paid for", display: true };
const usage = { ...noUsage(), totalTokens: 5, cost: { ...noUsage().cost, total: 2 } };

test("a failing disk gets one line, and takes the cost, the note and the state once it works", async () => {
  const { pi, host } = await useHost();
  await pi.send("hello");
  const { entries, coordinator } = host.suite.session;
  const cost = pi.cost();
  const bringBack = takeFolderAway(pi);
  expect(entries.append("state", 1)).toMatchObject({ ok: false, error: expect.stringContaining("ENOENT") });
  entries.onRecovery(() => entries.append("state", 2));
  entries.usage({ kind: "sidekicks:toy", provider: "scripted", model: "main", usage });
  coordinator.deliver(REPORT);
  await pi.advance(60_000);
  expect([pi.notices, entries.failing]).toEqual([[expect.stringContaining("Could not write")], true]);
  bringBack();
  await pi.advance(60_000);
  expect(readEntries(pi.session.sessionFile!).slice(-3)).toMatchObject([{ type: "usage" }, REPORT, { data: 2 }]);
  expect([pi.cost() - cost, pi.notices.length, entries.failing, pi.clock.pending()]).toEqual([
    expect.closeTo(2),
    1,
    false,
    [],
  ]);
});

test("the part of a line that a full disk took does not spoil the next entry", async () => {
  const { pi, host } = await useHost();
  await pi.send("hello");
  const { entries } = host.suite.session;
  entries.attempt(() => {
    appendFileSync(pi.session.sessionFile!, '{"type":"custom","custo');
    throw new Error("ENOSPC: no space left on device");
  });
  entries.append("state", 1);
  expect(readEntries(pi.session.sessionFile!).at(-1)).toMatchObject({ customType: "state" });
});

test("a note that arrives during a run joins once", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, host, server } = await useHost({ script: () => ({ text: "done", until: gate.promise }) });
  const work = pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  host.suite.session.coordinator.deliver(REPORT);
  gate.resolve();
  await work;
  await pi.advance(60_000);
  expect(pi.branch().filter(({ customType }) => customType === "report")).toHaveLength(1);
});

test("an error in a timer is one line, and timers and tasks end with the session", async () => {
  const { pi, host } = await useHost();
  const { scope } = host.suite.session;
  const done: string[] = [];
  const gate = Promise.withResolvers<void>();
  scope.after(1000, () => Promise.reject(new Error("oops")));
  await pi.advance(1000);
  expect(pi.notices.splice(0)).toEqual(["pi-sidekicks hit a bug: oops"]);
  scope.every(1000, () => done.push("timer"));
  scope.task(() => scope.wait(gate.promise).then(() => done.push("task")));
  scope.onEnd(() => done.push("clean-up"));
  await pi.runtime.newSession();
  gate.resolve();
  await pi.advance(5000);
  expect([done, pi.notices, pi.clock.pending()]).toEqual([["clean-up"], [], []]);
});

test("a disk that fails while a note waits for the turn's end does not leave Pi busy for ever", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, host, server } = await useHost({ script: () => ({ text: "done", until: gate.promise }) });
  const work = pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  host.suite.session.coordinator.deliver(REPORT);
  const bringBack = takeFolderAway(pi);
  gate.resolve();
  await expect(work).rejects.toThrow("ENOENT");
  expect(pi.session.isIdle).toBe(true);
  bringBack();
  await pi.advance(60_000);
  expect(pi.branch().filter(({ customType }) => customType === "report")).toHaveLength(1);
});

test.each([false, true])("a note that arrives as a run starts is kept (the disk fails: %s)", async (fails) => {
  let duringStart = () => {};
  const { pi, host } = await useHost({ setUp: (suite) => suite.pi.on("before_agent_start", () => duringStart()) });
  await pi.send("hello");
  let bringBack = () => {};
  duringStart = () => {
    host.suite.session.coordinator.deliver(REPORT);
    if (fails) bringBack = takeFolderAway(pi);
  };
  await pi.submit("work").catch(() => {});
  bringBack();
  await pi.advance(60_000);
  expect(pi.branch().at(fails ? -1 : -3)).toMatchObject(REPORT);
});
