// What the model is told of the user's words and of the objective.
import { expect, test } from "vitest";
import { usePi } from "../../../support/harness.ts";
import { byModel, call, inTurn } from "../../../support/model-server.ts";
import { until } from "../../../support/until.ts";
import { announced, asksForHandoff, complete, occurrences, work } from "../support.ts";

const handoff = call("goal_handoff", { prompt: "Go on." });
const blocked = call("goal_pause", { reason: "a break" });
const wait = call("goal_pause", { reason: "CI", waitSeconds: 1200 });

test("the exchange before the goal and what the user types reach every later session and the auditor", async () => {
  let api;
  const main = inTurn("THE-PLAN", wait, "Because.", wait, handoff, work(), handoff, complete, "Done.");
  const { pi, server } = await usePi({
    agentFiles: { "pi-escalate.json": '{"model":"scripted/oracle"}' },
    script: byModel({ main, oracle: () => '{"met": true, "missing": [], "summary": "Done."}' }),
    extensions: [(given) => (api = given)],
  });
  await pi.send("how would you port it?");
  await pi.submit("/goal --audit implement the plan above");
  await announced(pi, "Goal waiting");
  await pi.send("/qq SIDE-QUESTION");
  await pi.send("/nvm");
  api.sendUserMessage("FROM-AN-EXTENSION");
  await until(() => server.requests.length === 4);
  await pi.idle();
  await pi.send("Leave the <database>  alone");
  await announced(pi, "Goal complete");

  expect(occurrences(server.requests[1], "THE-PLAN")).toBe(1);
  const third = server.to("main").at(-2)!.last.text;
  for (const text of [third, server.to("oracle")[0].last.text]) {
    expect(text).toMatch(/how would you port it\?.*THE-PLAN.*Leave the <database> {2}alone/s);
    expect(text).not.toMatch(/SIDE-QUESTION|FROM-AN-EXTENSION/);
  }
  expect(third).toContain("session-2.txt");
});

test("a message that is typed while the goal starts reaches the model, and lasts", async () => {
  const { pi, server } = await usePi({ script: inTurn(work(), handoff, complete, "Done.") });
  // The terminal UI keeps such a message until the command returns, and then submits it as to an idle Pi.
  await pi.submit("/goal port it", { source: "interactive" });
  await pi.submit("USE-TABS", { source: "interactive" });
  await announced(pi, "Goal complete");
  expect(occurrences(server.requests[1], "USE-TABS")).toBe(1);
  expect(server.requests[2].last.text).toMatch(/now in session 2.*USE-TABS/s);
});

test.each([
  ["as its reply", [], 2],
  ["as its reply, and points to it in the call", call("goal_handoff", { prompt: "See above." }).tools, 2],
])("a handoff that the model writes %s reaches the next session whole", async (_name, tools, index) => {
  const text = Array.from({ length: 900 }, (_, line) => `Fact ${line}.`).join("\n");
  const full = { ...work(), usage: { input: 180_000, output: 10 } };
  const { pi, server } = await usePi({
    script: inTurn(full, { text, tools: tools?.length ? tools : undefined }, complete, "Done."),
  });
  await pi.submit("/goal port it");
  await announced(pi, "Goal complete");
  expect(asksForHandoff(server.requests[1])).toBe(true);
  expect(server.requests[index].last.text).toContain(`<handoff>\n${text}\n`);
});

test("a skill that the objective invokes reaches the model in each session, even one that only users may invoke", async () => {
  const skill = "---\nname: ship-it\ndescription: Ships\ndisable-model-invocation: true\n---\nTAG-THEN-PUSH";
  const script = inTurn(handoff, complete, "Done.");
  const { pi, server } = await usePi({ script, agentFiles: { "skills/ship-it/SKILL.md": skill } });
  await pi.submit("/goal /skill:ship-it release 2 with /skill:nothing");
  await announced(pi, "Goal complete");
  for (const request of server.requests.slice(0, 2)) expect(occurrences(request, "TAG-THEN-PUSH")).toBe(1);
  expect(pi.notices).toEqual([expect.stringContaining('no skill named "nothing"')]);
});

test.each([
  ["/goal clear", "hello"],
  ["/goal edit", "hello"],
  ["/goal edit", "/goal resume"],
  ["/goal paint it green", undefined],
])("after %s, the model is told that the old objective no longer holds", async (line, next) => {
  const { pi, server } = await usePi({ script: (request) => (occurrences(request, "hello") ? "Hi." : blocked) });
  await pi.submit("/goal paint it red");
  await announced(pi, "Goal paused");
  pi.session.extensionRunner.getUIContext().editor = async () => "paint it green";
  await pi.submit(line);
  if (next) await pi.submit(next);
  await until(() => server.requests.length === 2);
  expect(server.requests[1].raw).toMatch(/paint it red.*no longer holds/);
});

test("a long question reaches the user whole, and goes to the next session once, with its answers", async () => {
  const reason = `${"There is much to weigh. ".repeat(30)}A: keep it, or B: DROP-IT?`;
  const script = inTurn(call("goal_pause", { reason }), "Noted.", "Noted.", handoff, complete, "Done.");
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal migrate");
  expect(await announced(pi, "Goal paused")).toContain(reason);
  await pi.send("B");
  await pi.send("but back it up");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  expect(server.requests[4].last.text.split("DROP-IT?")).toEqual([
    expect.stringContaining("The model paused"),
    expect.stringMatching(/\nB\n.*back it up/s),
  ]);
});

test("short notes that a handoff only points to go along with it", async () => {
  const reply = { text: "The parser is done. NEXT: the printer.", ...call("goal_handoff", { prompt: "See above." }) };
  const { pi, server } = await usePi({ script: inTurn(reply, complete, "Done.") });
  await pi.submit("/goal port it");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain(reply.text);
});
