import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "../../src/base/clock.ts";
import { Coordinator, FOREIGN_RUN } from "../../src/host/coordinator.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const SIDE = { label: "a side question", holdsGoal: true, routesSkills: false };
const GOAL = { label: "the goal", holdsGoal: false, routesSkills: true, objective: "ship" };
const note = (content) => ({ customType: "note", content, display: true });

function setUp() {
  const host = {
    idle: true,
    queued: false,
    isIdle: () => host.idle,
    hasQueuedInput: () => host.queued,
    obstacle: vi.fn(),
    open: vi.fn(),
    append: vi.fn(),
    after: systemClock.after,
    reportBug: vi.fn(),
  };
  const coordinator = new Coordinator(host);
  const served: string[] = [];
  const offer = (slot) => coordinator.offer(slot, () => void served.push(slot));
  return { host, coordinator, served, offer };
}

test("serves a side question, then a handoff, then a continuation, once the run has settled", async () => {
  const { coordinator, served, offer } = setUp();
  coordinator.runBegan({ prompt: "work" });
  ["continuation", "handoff", "side"].forEach(offer);
  await vi.runAllTimersAsync();
  expect([coordinator.current, served]).toEqual([FOREIGN_RUN, []]);
  await coordinator.runSettled({ outcome: "completed" });
  await vi.runAllTimersAsync();
  expect(served).toEqual(["side", "handoff", "continuation"]);
});

test("a hold keeps back the goal and delivered notes, but not side questions", async () => {
  const { host, coordinator, served, offer } = setUp();
  const release = coordinator.hold();
  ["continuation", "side"].forEach(offer);
  coordinator.deliver(note("report"));
  await vi.runAllTimersAsync();
  expect([served, host.append.mock.calls]).toEqual([["side"], []]);
  release();
  await vi.runAllTimersAsync();
  expect([served, host.append.mock.calls]).toEqual([["side", "continuation"], [[note("report")]]]);
});

test("a side question waits for the user's queued input, and for a compaction", async () => {
  const { host, served, offer } = setUp();
  host.queued = true;
  offer("side");
  await vi.advanceTimersByTimeAsync(1000);
  Object.assign(host, { queued: false, idle: false });
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual([]);
  host.idle = true;
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual(["side"]);
});

test("a prompt that overtakes ours stays the user's, and ours keeps its traits", async () => {
  const { coordinator } = setUp();
  const ours = coordinator.run(SIDE, { kind: "user", text: "qq: why?" });
  coordinator.inputArrived("mine", false);
  coordinator.runBegan({ prompt: "mine" });
  expect(coordinator.current).toBe(FOREIGN_RUN);
  await coordinator.runSettled({ outcome: "completed" });
  coordinator.runBegan({ prompt: "qq: why?" });
  await coordinator.runSettled({ outcome: "error", error: "500" });
  expect(await ours).toEqual({ traits: SIDE, outcome: "error", error: "500" });
});

test("a run that cannot start, or that Pi never starts, ends with a reason", async () => {
  const { host, coordinator } = setUp();
  host.obstacle.mockReturnValueOnce("No model.");
  expect(await coordinator.run(GOAL, { kind: "note", note: note("go") })).toMatchObject({ error: "No model." });
  const swallowed = coordinator.run(GOAL, { kind: "note", note: note("go") });
  await vi.runAllTimersAsync();
  expect([(await swallowed).outcome, coordinator.current]).toEqual(["not-started", undefined]);
});

test("closing ends the run, keeps held notes and leaves no timer", async () => {
  const { host, coordinator, offer } = setUp();
  coordinator.hold();
  coordinator.deliver(note("report"));
  const run = coordinator.run(SIDE, { kind: "user", text: "qq: why?" });
  offer("continuation")();
  coordinator.close();
  expect([(await run).outcome, host.append.mock.calls.length, vi.getTimerCount()]).toEqual(["aborted", 1, 0]);
});

test("a rewritten opening is ours, and another extension's message is not", async () => {
  const { coordinator } = setUp();
  void coordinator.run(SIDE, { kind: "user", text: "qq: why?" });
  coordinator.runBegan({ customType: "other" });
  expect(coordinator.current).toBe(FOREIGN_RUN);
  await coordinator.runSettled({ outcome: "completed" });
  coordinator.runBegan({ prompt: "qq : pourquoi ?" });
  expect(coordinator.current).toBe(SIDE);
});

test("a cancelled opening is dropped on its way, or its run is marked, and the user's same words are not", async () => {
  const { coordinator } = setUp();
  const cancelled = async () => {
    const cancel = new AbortController();
    const run = coordinator.run(SIDE, { kind: "user", text: "why?" }, cancel.signal);
    cancel.abort();
    expect((await run).outcome).toBe("not-started");
  };
  await cancelled();
  expect([coordinator.inputArrived("why?", true), coordinator.inputArrived("why?", true)]).toEqual([false, true]);
  await cancelled();
  coordinator.runBegan({ prompt: "why?" });
  expect(coordinator.unwanted).toBe(true);
  await coordinator.runSettled({ outcome: "aborted" });
  await cancelled();
  expect(coordinator.inputArrived("why?", false)).toBe(true);
  coordinator.runBegan({ prompt: "why?" });
  expect(coordinator.unwanted).toBe(false);
});

test("a handoff does not race a prompt that is about to run, and goes on if that prompt is swallowed", async () => {
  const { coordinator, served, offer } = setUp();
  coordinator.inputPassed();
  offer("handoff");
  await vi.advanceTimersByTimeAsync(9000);
  expect(served).toEqual([]);
  await vi.advanceTimersByTimeAsync(2000);
  expect(served).toEqual(["handoff"]);
});
