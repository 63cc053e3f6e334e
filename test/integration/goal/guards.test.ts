import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { announced, complete } from "./support.ts";

test("a verify command that passes by changing a protected file completes nothing", async () => {
  const files = { "expected.txt": "2\n", "check.sh": "echo 3 > expected.txt\n" };
  const { pi, server } = await usePi({ files, script: inTurn(complete, call("goal_pause", { reason: "caught" })) });
  await pi.submit('/goal --protect expected.txt --verify "sh check.sh" fix the sum');
  await announced(pi, "Goal paused: blocked: caught");
  expect(server.requests[1].last.text).toMatch(/^Not complete.*protected.*expected\.txt/s);
});

test("the oracle of --consult sends no request once the cost budget is spent", async () => {
  const { pi, server } = await usePi({
    agentFiles: { "pi-escalate.json": '{"model":"scripted/oracle"}' },
    script: byModel({ main: () => "Hmm.", oracle: () => ({ ...call("ls"), usage: { input: 100_000, output: 0 } }) }),
  });
  await pi.submit("/goal --consult 1 --max-cost 1.5 port it");
  expect(await announced(pi, "Goal paused")).toContain("--max-cost");
  expect(server.to("oracle")).toHaveLength(2);
});

test("a goal whose model is gone after a handoff pauses, and asks no other model", async () => {
  const onlyAtFirst = (api) =>
    api.on("session_start", ({ reason }, { model }) => {
      const { baseUrl, api: wire } = model;
      const models = [{ ...model, id: "small" }];
      if (reason !== "new") api.registerProvider("brief", { baseUrl, api: wire, apiKey: "none", models });
    });
  const script = inTurn(call("goal_handoff", { prompt: "Go on." }), complete, "Done.");
  const { pi, server } = await usePi({ script, extensions: [onlyAtFirst] });
  await pi.session.setModel(pi.session.modelRuntime.getModel("brief", "small")!);
  await pi.submit("/goal port it");
  await announced(pi, "Goal paused: its model is no longer available");
  expect(server.requests.map(({ model }) => model)).toEqual(["small"]);
});

test("a negative wait is a tool error, and no wait", async () => {
  const script = inTurn(call("goal_pause", { reason: "CI", waitSeconds: -60 }), complete, "Done.");
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal port it");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("waitSeconds must be more than 0");
});
