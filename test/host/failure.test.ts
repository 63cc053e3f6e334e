import { streamSimple } from "@earendil-works/pi-ai/compat";
import { afterAll, describe, expect, test } from "vitest";
import { describeFailure, readFailure } from "../../src/host/provider/failure.ts";
import { startModelServer } from "../support/model-server.ts";
import { ERRORS } from "../support/provider-errors.ts";
import { WIRES } from "../support/wires/index.ts";

const NOW = new Date(2030, 0, 2, 2, 10).getTime();
const server = await startModelServer();
afterAll(() => server.close());

async function refusedWith(api, reply) {
  server.script = () => reply;
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = { api, id: "m", provider: "p", baseUrl: server.url, input: ["text"], cost, maxTokens: 99 };
  let http;
  const context = { messages: [{ role: "user", content: "hi", timestamp: 0 }] };
  const options = { apiKey: "none", onResponse: (response) => void (http = response) };
  return readFailure(await streamSimple(model, context, options).result(), NOW, http);
}
const fromText = (errorMessage, http?) => readFailure({ stopReason: "error", errorMessage }, NOW, http);

describe.each(WIRES.map(({ api }) => api))("through Pi's %s", (api) => {
  test.each([
    ["anthropicWindow", { kind: "limited", cause: "usage limit", until: NOW + 7_200_000 }],
    ["anthropicOverload", { kind: "passing", cause: "overloaded", detail: "Overloaded" }],
    ["anthropicNoCredit", { kind: "out-of-credit" }],
    ["anthropicBadKey", { kind: "not-authorised", status: 401 }],
    ["anthropicOverflow", { kind: "overflow" }],
    ["chatGptWindow", { kind: "limited", cause: "usage limit", until: NOW + 45.5 * 60_000 }],
    ["chatGptNoTime", { kind: "passing", cause: "usage limit" }],
    ["openAiNoCredit", { kind: "out-of-credit" }],
    ["geminiMinute", { kind: "limited", cause: "rate limit", until: NOW + 15_003 }],
    ["openRouterPassing", { kind: "passing", cause: "rate limit" }],
    ["openRouterPermanent", { kind: "permanent", detail: "The tool schema is not valid." }],
    ["openRouterInFlight", { kind: "limited", cause: "rate limit", until: NOW + 20_000 }],
    ["openRouterNoCredit", { kind: "out-of-credit" }],
    ["groqBadCall", { kind: "passing", cause: "invalid tool call" }],
    ["proxyPage", { kind: "passing", cause: "server error", detail: "" }],
  ])("%s is read rightly, and told without JSON", async (name, expected) => {
    const failure = await refusedWith(api, ERRORS[name]);
    expect(failure).toMatchObject(expected);
    expect(describeFailure(failure, NOW)).not.toMatch(/[{}<]/);
  });
});

test.each([
  ["The usage limit has been reached", { kind: "passing", cause: "usage limit" }],
  ["Rate limit reached. Please try again in 1m30.5s.", { kind: "limited", until: NOW + 90_500 }],
  ["429 Retry after 2 hours and 5 minutes", { until: NOW + 125 * 60_000 }],
  ["429 Please try again in 20ms.", { until: NOW + 1000 }],
  [`429 {"error":{"type":"usage_limit_reached","resets_at":${NOW / 1000 + 600}}}`, { until: NOW + 600_000 }],
  ["429 Try again in 99999999999999999999 days", { kind: "passing" }],
  ["429 Quota exceeded for metric requests, limit: 0. Please retry in 5s.", { kind: "permanent" }],
  ['{"error":{"code":400,"message":"API key not valid."}}', { kind: "not-authorised" }],
  ["500 Jinja Exception: roles must alternate", { kind: "permanent" }],
  ["Connection error. (connect ECONNREFUSED)", { kind: "passing", cause: "connection failed" }],
  ["Provider finish_reason: content_filter", { kind: "permanent", status: undefined }],
  ['402 {"error":{"metadata":{"reason":"in_flight_budget_exhausted"}}}', { kind: "passing", cause: "rate limit" }],
  ["Provider stopped with: SAFETY", { kind: "permanent" }],
  ["400 Invalid tool call id in messages[3]", { kind: "permanent" }],
  ["400 \x1b]0;title\x07bad\nfield", { detail: "bad field" }],
])("%j is read from its text alone", (text, expected) => expect(fromText(text)).toMatchObject(expected));

test.each([
  "Provider stopped with: MALFORMED_FUNCTION_CALL",
  "Provider stopped with: UNEXPECTED_TOOL_CALL",
  "Provider stopped with: TOO_MANY_TOOL_CALLS",
  "Provider stopped with: malformed_tool_use",
  "Provider stopped with: malformed_model_output",
  "Provider finish_reason: error (native_finish_reason: MALFORMED_FUNCTION_CALL)",
  "Tool call validation failed: parameters for tool read did not match schema",
  "Model produced invalid sequence as part of ToolUse.",
  "500 error parsing tool call: unexpected end of JSON input",
  '400 {"error":{"code":"tool_use_failed","failed_generation":"echo insufficient funds; prompt is too long"}}',
])("%j is the model's slip, and passes", (text) => {
  expect(fromText(text)).toMatchObject({ kind: "passing", cause: "invalid tool call" });
});

test("an empty balance is out of credit even if the provider names a time to try again", () => {
  const http = { status: 402, headers: { "retry-after": "60" } };
  expect(fromText("402 Insufficient credits.", http).kind).toBe("out-of-credit");
});

test("a date in retry-after counts, and the headers of a stream that began well do not", () => {
  const headers = { "retry-after": new Date(NOW + 60_000).toUTCString() };
  expect(fromText("busy", { status: 503, headers }).until).toBe(NOW + 60_000);
  expect(fromText("terminated", { status: 200, headers }).kind).toBe("passing");
});

test("the user is told the cause, the provider's words and the time", () => {
  const told = (seconds) =>
    describeFailure(fromText("429 Slow down", { status: 429, headers: { "retry-after": seconds } }), NOW);
  expect(told("7200")).toBe(
    "The provider's usage limit has been reached (HTTP 429). It said: Slow down. Try again at 04:10.",
  );
  expect(told("172800")).toContain("Try again at 02:10 on 4 Jan.");
});

test("a disk that fails under Pi is not blamed on the provider", () => {
  const told = describeFailure(fromText("ENOSPC: no space left on device, write", { status: 200, headers: {} }), NOW);
  expect(told).toBe("Pi could not read or write a file. It said: ENOSPC: no space left on device, write.");
});
