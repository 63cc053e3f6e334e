// The runtime's parts, without Pi.
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { newGoal, NOTHING } from "../../../src/engine/goal/goal.ts";
import { GoalList } from "../../../src/engine/goal/listing/goal-list.ts";
import { Ownership } from "../../../src/engine/goal/runtime/ownership.ts";
import { Recorder } from "../../../src/engine/goal/runtime/recorder.ts";
import { Scheduler } from "../../../src/engine/goal/runtime/scheduler.ts";
import { GoalStore } from "../../../src/engine/goal/storage/goal-store.ts";

function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return {
    store: new GoalStore(folder),
    cwd: "/p",
    project: "/p",
    now: () => 1,
    warn: expect.fail,
    sessionFile: () => "/s",
  };
}
const goalAt = (time: number, phase = { kind: "complete" }) => ({
  ...newGoal(`job ${time}`, { limits: NOTHING, retry: false }, time),
  phase,
});
const blocked = { kind: "paused", cause: "blocked", reason: "why?" };

test("a goal has one owner at a time", () => {
  const { store } = setUp();
  const [first, second] = [new Ownership(store), new Ownership(store)];
  expect(first.keep("goal_1_a")).toBeUndefined();
  expect(second.keep("goal_1_a")?.pid).toBe(process.pid);
  first.keep(undefined);
  expect([second.keep("goal_1_a"), second.otherOwner("goal_1_a")]).toEqual([undefined, undefined]);
});

test("an id from a session file cannot name a folder outside the store", () => {
  const { store } = setUp();
  expect(store.folder("../../etc").path).toMatch(/goals\/goal_0_\w{6}$/);
});

test("a torn line of the spend costs that line alone", () => {
  const folder = setUp().store.folder("goal_1_a");
  folder.addTotals({ ...NOTHING, turns: 7 });
  appendFileSync(join(folder.path, "spend.jsonl"), '\n{"turns":9,"tok');
  folder.addTotals({ ...NOTHING, cost: 2 });
  expect(folder.totals()).toEqual({ ...NOTHING, turns: 7, cost: 2 });
});

test("opening an old state of a goal leaves its record as it is", () => {
  const host = setUp();
  const goal = goalAt(5);
  new Recorder(host).save(goal, NOTHING);
  new Recorder(host).adopt({ ...goal, phase: blocked }, NOTHING);
  expect(host.store.folder(goal.id).read().goal.phase.kind).toBe("complete");
});

test("a Pi that only looks at a goal never writes its own old state over the record", () => {
  const host = setUp();
  const goal = goalAt(5, blocked);
  const [owner, onlooker] = [new Recorder(host), new Recorder(host)];
  owner.save(goal, NOTHING);
  onlooker.adopt(goal, NOTHING);
  owner.save({ ...goal, phase: { kind: "working" } }, NOTHING);
  owner.save({ ...goal, phase: { kind: "complete" } }, { ...NOTHING, turns: 3 });
  onlooker.save(goal, { ...NOTHING, turns: 3 });
  onlooker.save(undefined, NOTHING);
  const record = host.store.folder(goal.id).read();
  expect([record.goal.phase.kind, record.cleared]).toEqual(["complete", undefined]);
});

test("the list reads a few records at a time, groups them, and follows other Pis", () => {
  const host = setUp();
  const goals = [goalAt(1, blocked), goalAt(2), goalAt(3, blocked)];
  for (const [at, goal] of goals.entries())
    new Recorder({ ...host, project: at === 2 ? "/q" : "/p" }).save(goal, NOTHING);
  const list = new GoalList(host);
  const scanned = () => (
    list.scan(2, 9),
    list.listing.get().rows.map(({ heading, objective }) => `${heading}: ${objective}`)
  );
  expect(scanned()).toEqual(["Done: job 2", "Other projects: needs you: job 3"]);
  expect(scanned()).toEqual(["Needs you: job 1", "Done: job 2", "Other projects: needs you: job 3"]);
  new Ownership(host.store).keep(goals[0].id);
  new Recorder(host).save({ ...goals[0], phase: { kind: "working" } }, NOTHING);
  host.store.folder(goals[1].id).remove();
  expect(scanned()).toEqual(["Running: job 1", "Other projects: needs you: job 3"]);
});

test("a run that is due waits for the disk, and the goal pauses after 16 minutes", () => {
  const [events, jobs] = [[], []];
  let now = 0;
  const after = (ms, fire) => (jobs.push(() => ((now += ms), fire())), () => {});
  const host = {
    now: () => now,
    canWrite: () => false,
    scope: { after },
    coordinator: { offer: (_slot, job) => after(0, job) },
  };
  new Scheduler(host, (event) => events.push(event)).set(true, undefined);
  for (const job of jobs) job();
  expect([now, events.at(-1).type, events.some(({ type }) => type === "due")]).toEqual([16 * 60_000, "pause", false]);
});
