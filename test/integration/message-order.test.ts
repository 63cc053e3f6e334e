// The harness fails any test in which a request's turns do not alternate. These provoke each shape that would not.
import { expect, test } from "vitest";
import { NO_REPLY } from "../../src/host/provider/message-order.ts";
import { releasedSession } from "../fixtures/released.ts";
import { usePi } from "../support/harness.ts";
import { byModel, call, extendsRequest, forever, inTurn, type ModelRequest } from "../support/model-server.ts";
import { until } from "../support/until.ts";

const roles = ({ body }: ModelRequest) =>
  body.messages
    .slice(1)
    .map(({ role }) => role)
    .join(" ");
const withOracle = { agentFiles: { "pi-escalate.json": '{ "model": "scripted/oracle" }' } };
const skills = {
  "sql-tuning": "Speed up slow SQL queries with indexes",
  ...Object.fromEntries(
    Array.from({ length: 29 }, (_, index) => [`chore-${index}`, `Handles household chore ${index}, with a checklist`]),
  ),
};

function expectOneGrowingPrefix(requests: ModelRequest[]) {
  expect(requests.slice(1).map((request, index) => extendsRequest(requests[index], request))).not.toContain(false);
}

test("the server notices the turns that bare Pi sends after a failed reply", async () => {
  const { pi, server } = await usePi({ bare: true, script: inTurn({ status: 400 }, "ok") });
  await pi.send("first");
  await pi.send("second");
  expect(server.requests.map(({ misorder }) => misorder)).toEqual([undefined, "It is not the user's turn at: second"]);
});

test("scout's pick joins its prompt, also after a restart and for /btw", async () => {
  const { pi, server, restart } = await usePi({ skills });
  await pi.send("speed up this slow SQL query");
  expect(roles(server.requests[0])).toBe("user");
  expect(server.requests[0].last.text).toContain("sql-tuning");
  const again = await restart();
  await again.send("/btw why?");
  await until(() => server.requests.length === 2);
  await again.send("go on");
  expect(server.requests.slice(1).map((request) => extendsRequest(server.requests[0], request))).toEqual([true, true]);
});

test("the pick for a queued prompt joins that prompt, and not one that Pi is retrying", async () => {
  const failure = Promise.withResolvers<void>();
  const { pi, server } = await usePi({
    skills,
    script: inTurn(() => failure.promise.then(() => ({ status: 500 })), "ok"),
    settings: { retry: { enabled: true, baseDelayMs: 5 } },
  });
  const work = pi.submit("hello");
  await until(() => server.requests.length === 1);
  await pi.submit("speed up this slow SQL query", { streamingBehavior: "steer" });
  failure.resolve();
  await work;
  expect(roles(server.requests[1])).toBe("user assistant user");
  expect(server.requests[1].last.text).toContain("sql-tuning");
  expectOneGrowingPrefix(server.requests);
});

test("a fixed line stands between an oracle's report and the next prompt", async () => {
  const { pi, server } = await usePi({ ...withOracle, script: byModel({ oracle: () => "A report." }) });
  await pi.send("hello");
  await pi.send("/oracle why?");
  await until(() => pi.branch().some(({ type }) => type === "custom_message"));
  await pi.send("fix it");
  expect(roles(server.requests.at(-1)!)).toBe("user assistant user assistant user");
  expect(server.requests.at(-1)!.body.messages.at(-2).content).toBe(NO_REPLY);
  expectOneGrowingPrefix(server.to("main"));
});

test.each([
  ["a tool", call("bash", { command: "sleep 60" }), "user assistant tool assistant user"],
  ["a stream", { text: "Half", until: forever }, "user assistant user"],
])("/btw during %s extends the main request", async (_, reply, expected) => {
  const { pi, server } = await usePi({ script: inTurn(reply, "Because.") });
  void pi.submit("work");
  await until(() =>
    pi.events.some(({ type }) => type === ("tools" in reply ? "tool_execution_start" : "message_update")),
  );
  await pi.submit("/btw why?");
  await until(() => server.requests.length === 2);
  expect(roles(server.requests[1])).toBe(expected);
  expectOneGrowingPrefix(server.requests);
  await pi.session.abort();
});

test("a goal's notes follow a wait, an empty reply, a failure, Escape and a budget stop", async () => {
  const work = (step) => call("write", { path: "work.txt", content: step });
  const script = inTurn(
    call("goal_pause", { reason: "Waiting.", waitSeconds: 600 }),
    { thinking: "Hm." },
    { status: 400 },
    { text: "Half", until: forever },
    work("one"),
    work("two"),
    call("update_goal", { status: "complete" }),
    "Done.",
  );
  const { pi, server } = await usePi({ script });
  const sent = async (count) => {
    await until(() => server.requests.length >= count);
    await pi.idle();
  };
  await pi.submit("/goal ship it");
  await sent(1);
  await pi.submit("/goal pause");
  await pi.submit("/goal resume");
  await sent(3);
  await pi.submit("/goal resume");
  await until(() => server.requests.length === 4);
  await pi.session.abort();
  await pi.idle();
  await pi.submit("/goal resume --max-cost 0.000001");
  await pi.idle();
  await pi.submit("/goal resume --max-cost 5");
  await sent(7);
  expect(roles(server.requests.at(-1)!)).toContain("tool assistant user");
  expectOneGrowingPrefix(server.requests);
});

test("a note never joins a prompt whose failed attempt Pi has hidden", async () => {
  const { pi, server } = await usePi({
    script: inTurn({ status: 500 }, call("update_goal", { status: "complete" }), "Done."),
    settings: { retry: { enabled: true, baseDelayMs: 60_000 } },
  });
  await pi.submit("/goal ship it");
  await until(() => pi.events.some(({ type }) => type === "auto_retry_start"));
  await pi.session.abort();
  await pi.idle();
  await pi.submit("/goal resume");
  await until(() => server.requests.length > 1);
  await pi.idle();
  expectOneGrowingPrefix(server.requests);
});

test.each(["scout-route", "oracle-report", "paused-goal", "continued-goal"])(
  "the released session %s is sent in order",
  async (name) => {
    const { workspace, server, restart } = await usePi();
    const pi = await restart(releasedSession(workspace, name));
    await pi.send("go on");
    await pi.send("and on");
    expect(server.requests.map(({ misorder }) => misorder)).toEqual([undefined, undefined]);
    expectOneGrowingPrefix(server.requests);
  },
);

test.each([
  ["Anthropic's API", { provider: { api: "anthropic-messages" } }],
  ["the Responses API", { provider: { api: "openai-responses" } }],
])("requests to %s are left as they are", async (_, options) => {
  const { pi, server } = await usePi({ ...options, script: inTurn({ status: 400 }, "ok") });
  await pi.send("first");
  await pi.send("second");
  expect(server.requests[1].messages.map(({ role }) => role)).toEqual(["user", "user"]);
});
