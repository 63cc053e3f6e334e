import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { expect, test, vi } from "vitest";
import { streamSide, TIMED_OUT } from "../../src/host/provider/side-call.ts";
import { noUsage } from "../../src/base/usage.ts";
import { createClock } from "../support/clock.ts";

const model = { api: "custom", provider: "p", id: "m", baseUrl: "" };
const billed = { role: "assistant", content: [], provider: "p", model: "m", usage: { ...noUsage(), totalTokens: 7 } };

function start(overrides = {}) {
  const provider = createAssistantMessageEventStream();
  const closing = new AbortController();
  const host = {
    sessionId: "s",
    closed: closing.signal,
    clock: createClock(),
    settings: () => ({}),
    stream: vi.fn(() => provider),
    sessionHeaders: () => ({}),
    recordUsage: vi.fn(),
  };
  const call = { billTo: "qq", model, context: { messages: [] }, thinking: "off", timeoutMs: 60_000, ...overrides };
  return { host, provider, closing, stream: streamSide(host, call) };
}

test("a provider that ignores cancellation still ends at the deadline", async () => {
  const { host, stream } = start();
  await host.clock.advance(60_000);
  expect(await stream.result()).toMatchObject({ stopReason: "error", errorMessage: TIMED_OUT });
});

test("a failed response is billed once, unless the caller carries the usage", async () => {
  for (const [billTo, records] of [
    ["qq", 1],
    ["caller", 0],
  ]) {
    const { host, provider, stream, closing } = start({ billTo });
    provider.push({ type: "error", reason: "error", error: { ...billed, stopReason: "error" } });
    await stream.result();
    closing.abort();
    expect(host.recordUsage).toHaveBeenCalledTimes(records);
  }
});

test("the end of the session cancels a call, and records what it had used while Pi can still take it", async () => {
  const { host, provider, stream, closing } = start();
  provider.push({ type: "start", partial: billed });
  await stream[Symbol.asyncIterator]().next();
  closing.abort();
  expect(host.recordUsage.mock.calls).toEqual([
    [{ kind: "sidekicks:qq", provider: "p", model: "m", usage: billed.usage }],
  ]);
  expect((await stream.result()).stopReason).toBe("aborted");
});

test("a call that is cancelled already sends nothing", async () => {
  const { host, stream } = start({ signal: AbortSignal.abort() });
  expect((await stream.result()).stopReason).toBe("aborted");
  expect(host.stream).not.toHaveBeenCalled();
});

test("forbidding tools never makes Pi drop them on Bedrock", () => {
  const sent = (api) =>
    start({ model: { ...model, api }, options: { toolChoice: "none" }, timeoutMs: 1 }).host.stream.mock.calls[0][2];
  expect([sent("bedrock-converse-stream").toolChoice, sent("custom").toolChoice]).toEqual([undefined, "none"]);
});
