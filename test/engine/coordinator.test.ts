import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Coordinator } from "../../src/engine/coordinator.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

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
  expect([coordinator.owner, served]).toEqual(["user", []]);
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
  offer("side");
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual([]);
  host.idle = true;
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual(["side"]);
});

test("a prompt that overtakes ours stays the user's, and ours keeps its owner", async () => {
  const { coordinator } = setUp();
  const ours = coordinator.run("side", { kind: "user", text: "qq: why?" });
  coordinator.foreignInput();
  coordinator.runBegan({ prompt: "mine" });
  expect(coordinator.owner).toBe("user");
  await coordinator.runSettled({ outcome: "completed" });
  coordinator.runBegan({ prompt: "qq: why?" });
  await coordinator.runSettled({ outcome: "error", error: "500" });
  expect(await ours).toEqual({ owner: "side", outcome: "error", error: "500" });
});

test("a run that cannot start, or that Pi never starts, ends with a reason", async () => {
  const { host, coordinator } = setUp();
  host.obstacle.mockReturnValueOnce("No model.");
  expect(await coordinator.run("goal", { kind: "note", note: note("go") })).toMatchObject({ error: "No model." });
  const swallowed = coordinator.run("goal", { kind: "note", note: note("go") });
  await vi.runAllTimersAsync();
  expect([(await swallowed).outcome, coordinator.owner]).toEqual(["not-started", undefined]);
});

test("closing ends the run, keeps held notes and leaves no timer", async () => {
  const { host, coordinator, offer } = setUp();
  coordinator.hold();
  coordinator.deliver(note("report"));
  const run = coordinator.run("side", { kind: "user", text: "qq: why?" });
  offer("continuation")();
  coordinator.close();
  expect([(await run).outcome, host.append.mock.calls.length, vi.getTimerCount()]).toEqual(["aborted", 1, 0]);
});

test("a rewritten opening is ours, and another extension's message is not", async () => {
  const { coordinator } = setUp();
  void coordinator.run("side", { kind: "user", text: "qq: why?" });
  coordinator.runBegan({ customType: "other" });
  expect(coordinator.owner).toBe("user");
  await coordinator.runSettled({ outcome: "completed" });
  coordinator.runBegan({ prompt: "qq : pourquoi ?" });
  expect(coordinator.owner).toBe("side");
});
