import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { until } from "../../support/until.ts";
import { announced, complete, isContinuation, occurrences, plod, stateEntries, status, work } from "./support.ts";

test("Pi continues until update_goal, with hidden continuations", async () => {
  const { pi, server } = await usePi({
    script: inTurn(work(), "One done.", work(), "Two done.", complete, "All done."),
  });
  await pi.submit("/goal port the parser");
  expect(await announced(pi, "Goal complete")).toContain(", 6 turns");

  expect(server.requests).toHaveLength(6);
  expect(server.requests[0].last.text).toContain("<objective>\nport the parser\n</objective>");
  expect(server.requests[0].system).not.toBe("");
  const notes = pi.branch().filter(({ type }) => type === "custom_message");
  expect(notes.map(({ customType, display, details }) => [customType, display, details])).toEqual([
    ["pi-goal:continue", false, undefined],
    ["pi-goal:continue", false, undefined],
  ]);
  expect(stateEntries(pi.branch()).slice(0, 2)).toMatchObject([
    { version: 1, event: "created", status: "active", objective: "port the parser" },
    { version: 1, event: "completed", status: "complete" },
  ]);
  expect(pi.session.sessionName).toBe("goal: port the parser");
});

test("every request extends the one before, across a normal turn, continuations, a pause and a resume", async () => {
  const { pi, server } = await usePi();
  await pi.send("hello");
  const gate = Promise.withResolvers<void>();
  server.script = (request) => (server.requests.length === 9 ? { text: "Hm.", until: gate.promise } : plod(request));
  await pi.submit("/goal tidy up");
  await until(() => server.requests.length === 9);
  await pi.submit("/goal pause");
  gate.resolve();
  await announced(pi, "Goal paused: you paused it");
  expect(server.requests).toHaveLength(9);
  expect(server.requests[8].messages.filter(isContinuation)).toHaveLength(3);

  const before = pi.branch().length;
  expect(await status(pi)).toContain(", 8 turns");
  expect(pi.branch()).toHaveLength(before);

  server.script = inTurn(complete, "Done.");
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");
  for (const [index, request] of server.requests.slice(1).entries()) {
    expect(extendsRequest(server.requests[index], request)).toBe(true);
  }
  expect(occurrences(server.requests.at(-1)!, "tidy up")).toBe(1);
});

test("a continuation stays small in the context and in the file, whatever the objective's length", async () => {
  const { pi, server } = await usePi({
    script: (request) => ({ ...reply(plod(request)), usage: { input: 9, output: 1 } }),
  });
  const objective = "Keep every promise. ".repeat(200).trim();
  await pi.submit(`/goal --max-turns 402 ${objective}`);
  await announced(pi, "budget of 402 turns");

  const last = server.requests.at(-1)!;
  const continuations = last.transcript.filter((part) => part.includes("Continue the goal"));
  expect(continuations).toHaveLength(200);
  const plain = continuations.filter((part) => !part.includes("leave the work in order"));
  expect(plain.length).toBeGreaterThanOrEqual(199);
  expect(Math.max(...plain.map((part) => Buffer.byteLength(part)))).toBeLessThanOrEqual(300);
  expect(occurrences(last, objective)).toBe(1);
  const lines = readFileSync(pi.session.sessionFile!, "utf8").split("\n");
  const ours = lines.filter((line) => line.includes('"customType":"pi-goal:') && !line.includes(objective));
  expect(Buffer.byteLength(ours.join("\n")) / 200).toBeLessThanOrEqual(500);
  expect(stateEntries(pi.branch()).length).toBeLessThanOrEqual(3);
});

const reply = (answer) => (typeof answer === "string" ? { text: answer } : answer);

test("the six tools take at most 1,800 bytes, and an unused goal writes nothing", async () => {
  const { pi, server } = await usePi();
  await pi.send("hello");
  const ours = server.requests[0].body.tools.filter((tool) => tool.function.name.includes("goal"));
  expect(ours.map((tool) => tool.function.name).sort()).toEqual([
    "create_goal",
    "get_goal",
    "goal_handoff",
    "goal_pause",
    "goal_plan",
    "update_goal",
  ]);
  expect(Buffer.byteLength(JSON.stringify(ours))).toBeLessThanOrEqual(1800);
  expect(server.requests[0].system).not.toContain("goal_");
  expect(stateEntries(pi.branch())).toEqual([]);
});

test("the model can create a goal, which is capped at 100 turns and cannot carry a verify command", async () => {
  const create = call("create_goal", { objective: '--verify "touch x" ship it', verify: "touch x" });
  const { pi, server } = await usePi({
    script: inTurn(create, call("get_goal"), create, "Soon.", complete, create, "Done."),
  });
  await pi.submit("make it a goal");
  await announced(pi, "Goal complete");
  const results = server.requests.filter(({ last }) => last.role === "tool").map(({ last }) => last.text);
  expect(results[1]).toMatch(/Goal active\n.*\nUsed: .* 1 turn.*\nContext: .* handoff at 175.4k\nSession 1: /);
  expect(results[2]).toContain("already exists");
  expect(results[4]).toContain("only be created in answer to the user's own prompt");
  expect(stateEntries(pi.branch())[0].sidekicks.terms.verify).toBeUndefined();
});

test("the tools refuse without a goal, and update_goal takes no other status", async () => {
  const script = inTurn(complete, call("goal_handoff", { prompt: "x" }), call("goal_pause", { reason: "x" }), "ok");
  const { pi, server } = await usePi({ script });
  await pi.send("hello");
  expect(server.requests.slice(1).map(({ last }) => last.text)).toEqual(Array(3).fill("There is no goal."));

  server.script = inTurn(call("update_goal", { status: "paused" }), call("goal_pause", { reason: "no key" }));
  await pi.submit("/goal deploy");
  await announced(pi, "Goal paused: blocked: no key");
  expect(server.requests.at(-1)!.last.text).toContain("only for a goal that is complete");
});

test("a model that keeps calling tools after completing is stopped", async () => {
  const { pi, server } = await usePi({ script: inTurn(complete, work) });
  await pi.submit("/goal finish");
  await announced(pi, "Goal complete");
  expect(server.requests).toHaveLength(4);
});

test("the user's queued message is answered before the next continuation", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({
    script: inTurn({ text: "Hm.", until: gate.promise }, "Noted.", complete, "Done."),
  });
  await pi.submit("/goal paint it");
  await until(() => server.requests.length === 1);
  await pi.submit("use blue", { streamingBehavior: "followUp" });
  gate.resolve();
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toBe("use blue");
  expect(isContinuation(server.requests[2].last)).toBe(true);
});

test("a goal typed during the user's own run starts after it", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({
    script: inTurn({ ...complete, until: gate.promise }, "Hi.", complete, "Done."),
  });
  void pi.submit("hello");
  await until(() => server.requests.length === 1);
  await pi.submit("/goal paint it");
  expect(await status(pi)).toContain("Goal held: your own prompt is running");
  gate.resolve();
  expect(await announced(pi, "Goal complete")).toContain(", 2 turns");
  expect(server.requests[1].last.text).toBe("This run is not working on the goal.");
  expect(server.requests[2].last.text).toContain("paint it");
});

test("replacing an unfinished goal asks first, and the old run cannot complete the new goal", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: inTurn({ ...complete, until: gate.promise }, { until: forever }) });
  await pi.submit("/goal first");
  await until(() => server.requests.length === 1);
  pi.confirm.answer = false;
  await pi.submit("/goal second");
  expect(await status(pi)).toContain("Objective: first");

  pi.confirm.answer = true;
  await pi.submit("/goal clear the build cache");
  gate.resolve();
  await until(() => server.requests.length === 2);
  expect(pi.confirm.asked).toHaveLength(2);
  expect(server.requests[1].last.text).toContain("clear the build cache");
  expect(await status(pi)).toContain("Goal active\nObjective: clear the build cache");
  expect(stateEntries(pi.branch()).map(({ event }) => event)).toEqual(["created", "cleared", "created"]);
});

test("/goal clear ends a tool loop after the current step", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: inTurn({ ...work(), until: gate.promise }, work) });
  await pi.submit("/goal loop");
  await until(() => server.requests.length === 1);
  await pi.submit("/goal clear");
  gate.resolve();
  await announced(pi, "Goal cleared");
  expect(server.requests).toHaveLength(1);
  expect(await status(pi)).toContain("There is no goal");
});

test("/goal edit changes the objective in place, and the running model gets it once", async () => {
  const gate = Promise.withResolvers<void>();
  const script = inTurn({ ...work(), until: gate.promise }, "Seen.", complete, "Done.");
  const { pi, server, restart } = await usePi({ script });
  await pi.submit("/goal --max-cost 3 paint it red");
  await until(() => server.requests.length === 1);
  pi.session.extensionRunner.getUIContext().editor = async (_title, text) => text!.replace("red", "green");
  await pi.submit("/goal edit");
  gate.resolve();
  await announced(pi, "Goal complete");

  expect(server.requests[1].last.text).toContain("paint it green");
  expect(occurrences(server.requests[3], "paint it green")).toBe(1);
  expect(pi.branch().find(({ details }) => details?.objective).details).toEqual({ objective: "paint it green" });
  expect(new Set(stateEntries(pi.branch()).map(({ goalId }) => goalId)).size).toBe(1);
  expect(await status(await restart())).toMatch(/Objective: paint it green\nUsed: \S+ of \$3.00, .* 4 turns/);
});

test("a bad flag, an oversized objective and a subcommand without a goal start nothing", async () => {
  const { pi, server } = await usePi();
  await pi.send("/goal --max-cots 5 fix it");
  await pi.send(`/goal ${"é".repeat(33_000)}`);
  await pi.send("/goal resume");
  expect(pi.notices).toEqual([
    expect.stringMatching(/^--max-cots is not a flag.\nUsage: /),
    expect.stringContaining("over 64 KB"),
    expect.stringContaining("There is no goal"),
  ]);
  expect(server.requests).toEqual([]);
  expect(stateEntries(pi.branch())).toEqual([]);
});

test("/sidekicks shows the goal's state, and names a setting that is not valid", async () => {
  const { pi } = await usePi({ settings: { goal: { maxTurns: "many" } } });
  await pi.submit("/goal talk");
  await announced(pi, "Goal paused");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain("goal: paused: no progress in 3 runs in a row");
  expect(pi.notices.at(-1)).toContain("goal.maxTurns");
});
