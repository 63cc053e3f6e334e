import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { call, extendsRequest, forever, inTurn, type Script } from "../../support/model-server.ts";
import { askOracle, runEscalate, skipWaits, storedReports, useOracle } from "./support.ts";

const read = { name: "read", args: { path: "src/cart.ts" } };
const readsWhileItCan =
  (perResponse) =>
  ({ last }) =>
    last.text.includes("Write your final") ? "PARTIAL" : { thinking: "hm", tools: Array(perResponse).fill(read) };

test.each(["openai-completions", "anthropic-messages", "openai-responses"])(
  "on %s, an oracle that reads for ever is told to report in a twelfth request with the same tools, and its report is marked",
  async (api) => {
    const { pi, server } = await useOracle({ provider: { api }, oracle: readsWhileItCan(1) });
    expect(await askOracle(pi)).toBe(
      "PARTIAL\n\n[Stopped at the limit of 12 model requests. Further verification may be needed.]",
    );
    expect(server.requests.map(({ tools }) => tools.length)).toEqual(Array(12).fill(4));
    expect(extendsRequest(server.requests[10], server.requests[11])).toBe(true);
    expect(server.requests[11].last.text).toContain("Write your final message now");
    expect(storedReports(pi).at(-1).truncated).toBe(true);
  },
);

/** Binds its thinking to the tools, the system prompt and the messages before it, and rejects it under any others. */
const signing =
  (script: Script): Script =>
  async (request) => {
    const { transcript } = request;
    const signed = (parts: string[]) => hash("sha1", parts.join());
    const isVoid = transcript.some((part, index) => {
      const block = JSON.parse(part)[1];
      return block?.type === "thinking" && block.thinking !== signed(transcript.slice(0, index));
    });
    if (isVoid) return { status: 400, text: "Invalid `signature` in `thinking` block" };
    const reply = await script(request);
    return { ...(typeof reply === "string" ? { text: reply } : reply), thinking: signed(transcript) };
  };

test.each(["/oracle", "/escalate"])(
  "a server that rejects signed thinking under other tools accepts the last request of %s, and a follow-up",
  async (command) => {
    const { pi, server } = await useOracle({
      provider: { api: "anthropic-messages" },
      oracle: signing(readsWhileItCan(1)),
    });
    await (command === "/oracle" ? askOracle(pi) : runEscalate(pi, "check"));
    expect(pi.notices.at(-1)).toContain("PARTIAL\n\n[Stopped at the limit of 12 model requests.");
    const { body } = server.to("oracle")[11];
    expect(await askOracle(pi, "--continue --read ../agent and?")).toContain("PARTIAL");
    expect(server.to("oracle").map(({ billed }) => billed !== undefined)).toEqual(Array(24).fill(true));

    const send = async (tools) => {
      const init = { method: "POST", body: JSON.stringify({ ...body, tools }) };
      return (await fetch(new URL("/v1/messages", server.url), init)).status;
    };
    expect([await send(body.tools), await send(body.tools.slice(1)), await send(undefined)]).toEqual([200, 400, 400]);
  },
);

test("no more than 24 tools run, even in the middle of a batch, and then the report is due", async () => {
  const { pi, server } = await useOracle({ oracle: readsWhileItCan(10) });
  expect(await askOracle(pi)).toContain("limit of 24 tool calls");
  expect(server.requests).toHaveLength(4);
  const results = server.requests[3].messages.filter(({ role }) => role === "tool");
  expect(results.map(({ text }) => text.includes("PRIVATE_EVIDENCE"))).toEqual(results.map((_, index) => index < 24));
  expect(results).toHaveLength(30);
});

test("an oracle that still wants tools in its last request fails, also when none of its calls was valid", async () => {
  const { pi, server } = await useOracle({ oracle: () => ({ text: "PRIVATE", ...call("read", {}) }) });
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toContain("The oracle reached its limits, and asked for more tools instead of reporting.");
  expect(server.to("oracle")).toHaveLength(12);
  expect(await askOracle(pi)).toContain("asked for more tools instead of reporting");
  expect(server.to("oracle")).toHaveLength(12 + 14);
});

test("under /escalate, a response that asks for any other tool fails before its batch runs", async () => {
  const write = { name: "write", args: { path: "new.txt", content: "x" } };
  const { pi, server, workspace } = await useOracle({ oracle: () => ({ tools: [read, write] }) });
  const statuses: string[] = [];
  pi.statuses.set = (_key, text) => statuses.push(text ?? "") as any;
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toContain("a tool other than read, grep, find and ls");
  expect(server.to("oracle")).toHaveLength(1);
  expect(new Set(statuses.join().match(/tools \d+/g))).toEqual(new Set(["tools 0"]));
  expect(existsSync(join(workspace.cwd, "new.txt"))).toBe(false);
});

test("a failed tool is evidence, and the investigation goes on", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(call("read", { path: "../agent/models.json" }), "REPORT") });
  expect(await askOracle(pi)).toBe("REPORT");
  expect(server.requests[1].last.text).toBe(
    "../agent/models.json does not exist, or is outside the working directory.",
  );
});

test("an oracle that hangs past the deadline returns with the limit named", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(call("ls"), { until: forever }) });
  await pi.submit("/escalate check");
  await expect.poll(() => server.to("oracle")).toHaveLength(2);
  await pi.clock.advance(15 * 60_000);
  await pi.idle();
  expect(server.requests.at(-1)!.last.text).toContain("limit of 15 minutes");
  expect(server.to("oracle")[1].aborted).toBe(true);
});

test("a provider from an extension gets the fixed options, and cannot outstay the deadline by ignoring it", async () => {
  const options: object[] = [];
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const deaf = {
    api: "deaf-api",
    baseUrl: "http://127.0.0.1",
    apiKey: "none",
    models: [{ id: "m", name: "m", reasoning: false, input: ["text"], cost, contextWindow: 99_000, maxTokens: 4000 }],
    streamSimple: (_model, _context, given) => (options.push(given), createAssistantMessageEventStream()),
  };
  const { pi } = await useOracle({
    extensions: [(api) => api.registerProvider("deaf", deaf)],
    agentFiles: { "pi-escalate.json": '{"model": "deaf/m", "reasoningLevel": "off"}' },
  });
  const outcome = askOracle(pi);
  await expect
    .poll(() => options)
    .toMatchObject([{ maxTokens: 4000, maxRetries: 0, transport: "sse", cacheRetention: "short" }]);
  await pi.clock.advance(15 * 60_000);
  expect(await outcome).toContain("limit of 15 minutes");
});

test("a long report is cut to 12,000 characters, notices included, and a token limit is reported", async () => {
  const { pi, server } = await useOracle({
    oracle: inTurn(
      `ghost.ts:1 ${"😀".repeat(7000)}`,
      { text: "Half a", stop: "length" },
      { thinking: "hm", stop: "length" },
    ),
  });
  const long = await askOracle(pi);
  expect(long.length).toBeGreaterThan(11_990);
  expect(long.length).toBeLessThanOrEqual(12_000);
  expect(long).toMatch(/😀\n\n\[Cut at 12000 characters.\]\n\n\[Citation check.*ghost.ts:1.*\]$/);
  expect(storedReports(pi).at(-1).truncated).toBe(true);
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toContain("Half a\n\n[Stopped at the limit of 16384 output tokens.");
  expect(server.to("oracle").map(({ body }) => body.max_completion_tokens)).toEqual([49_152, 16_384]);
  expect(await askOracle(pi)).toContain("The oracle wrote no report within the limit of 49152 output tokens.");
  expect(server.to("oracle")).toHaveLength(5);
});

test("a failure is told in plain words with a next step, and never in the provider's", async () => {
  const { pi, server } = await useOracle();
  skipWaits(pi);
  for (const [reply, expected, requests] of [
    [{ status: 401, text: "bad key LEAKED" }, "did not accept the credentials (HTTP 401). Check them with /login", 1],
    [{ status: 500, text: "LEAKED context" }, "server error (HTTP 500). /oracle --model", 3],
    [{ status: 400, text: "LEAKED prompt is too long: 500000 tokens > 400000 maximum" }, "context window", 1],
    [{ status: 404, text: "LEAKED" }, "(HTTP 404). It may not offer this model", 1],
    [{ text: "LEAKED", fault: "cut" }, "connection to the provider failed", 3],
  ] as const) {
    server.script = () => reply;
    server.requests.length = 0;
    expect(await askOracle(pi)).toContain(expected);
    expect(server.requests).toHaveLength(requests);
  }
  expect(JSON.stringify([pi.notices, pi.branch()])).not.toContain("LEAKED");
});
