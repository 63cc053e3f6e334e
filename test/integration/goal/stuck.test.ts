import { expect, test, vi } from "vitest";
import { commitAll } from "../../support/git.ts";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { announced, complete, occurrences, status, work } from "./support.ts";

const agentFiles = { "pi-escalate.json": '{"model":"scripted/oracle"}' };
const NOTE = "The goal pauses if that goes on";
const bash = (command: string) => call("bash", { command });
const word = (n: number) =>
  n.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));
const refuseAll = (api) =>
  api.on("tool_call", ({ input }) => ({ block: true, reason: `No: ${JSON.stringify(input)}` }));

test.each([
  [
    "rewords calls that a hook refuses",
    (n) => call("write", { path: `${word(n)}.txt`, content: "x" }),
    [refuseAll],
    8,
    "the model's tool calls are refused",
  ],
  ["polls with a new call each time", (n) => bash(`echo checking again, ${word(n)} time`), [], 40, "no progress"],
  [
    "polls something with a new result each time",
    () => bash("tr -dc 'a-z ' < /dev/urandom | head -c 300"),
    [],
    40,
    "no progress",
  ],
])(
  "a model that %s gets one note, and at most three responses later the goal pauses",
  async (_name, reply, extensions, most, reason) => {
    const { pi, server } = await usePi({ script: () => reply(server.requests.length), extensions });
    await pi.submit("/goal deploy");
    await announced(pi, `Goal paused: ${reason}`);
    expect(server.requests.length).toBeLessThanOrEqual(most);
    expect(server.requests.filter((request) => occurrences(request, NOTE) > 0)).toHaveLength(3);
    expect(occurrences(server.requests.at(-1)!, NOTE)).toBe(1);
  },
);

test.each([
  ["reads sixty files", (n) => call("read", { path: `f${n}` }), 60, false],
  ["reads sixty files through bash", (n) => bash(`cat f${n}`), 60, false],
  ["changes a file with one command again and again", () => bash("sh grow"), 14, false],
  ["does so in a git repository", () => bash("sh grow"), 14, true],
])("a model that %s is never told that it is stuck", async (_name, reply, times, git) => {
  const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`f${n}`, "same"]));
  const script = inTurn(...Array.from({ length: times }, (_, n) => reply(n)), complete, "Done.");
  const { pi, server, workspace } = await usePi({ script, files: { ...files, grow: "echo more >> f0" } });
  if (git) commitAll(workspace.cwd);
  await pi.submit("/goal study it");
  await announced(pi, "Goal complete");
  expect(occurrences(server.requests.at(-1)!, NOTE)).toBe(0);
});

test("a model that ends its turn to wait for subagents is told how to wait", async () => {
  const script = ({ last }) =>
    last.text.includes(NOTE) ? call("goal_pause", { reason: "children", waitSeconds: 600 }) : "Waiting.";
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal delegate it");
  await announced(pi, "Goal waiting");
  expect(server.requests[2].last.text).toMatch(/subagent.*waitSeconds/);
});

test("a subagent cannot start a goal", async () => {
  const { pi, server } = await usePi({ script: inTurn(call("create_goal", { objective: "x" }), "ok") });
  vi.stubEnv("PI_SUBAGENT_CHILD", "1");
  await pi.send("do your part");
  vi.unstubAllEnvs();
  expect(server.requests[1].last.text).toContain("A subagent cannot start a goal");
});

test("a misspelt wait is a tool error, and no pause", async () => {
  const script = inTurn(call("goal_pause", { reason: "CI", wait_seconds: 600 }), complete, "Done.");
  const { pi, server } = await usePi({ script });
  await pi.submit("/goal deploy");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("give waitSeconds");
});

test("a model that writes a new note before each claim gets five audits", async () => {
  const main = () => ({ tools: [...work().tools!, ...complete.tools!] });
  const oracle = () => '{"met": false, "missing": ["all"], "summary": "No."}';
  const { pi, server } = await usePi({ agentFiles, script: byModel({ main, oracle }) });
  await pi.submit("/goal --audit port it");
  await announced(pi, "Goal paused: the auditor rejected 5 claims");
  expect(server.to("oracle")).toHaveLength(5);
});

test("with --consult, the oracle sees the plan and the failures, and its advice goes to the model and the bill", async () => {
  const script = byModel({ main: () => bash("echo NO-SUCH-TABLE; false"), oracle: () => "Run the migration first." });
  const { pi, server, workspace } = await usePi({ agentFiles, script });
  await pi.submit("/goal --consult 2 Fix it:\n1. load\n2. query");
  await announced(pi, "Goal paused: no progress");
  expect(server.to("oracle")).toHaveLength(2);
  expect(server.to("oracle")[0].last.text).toMatch(/Fix it.*\[todo\] query.*NO-SUCH-TABLE/s);
  expect(server.to("main").map(({ last }) => last.text.includes("Run the migration first."))).toEqual(
    Array.from({ length: 12 }, (_, index) => index === 6 || index === 9),
  );
  expect(await status(pi)).toContain(`$${workspace.bill().toFixed(2)}`);
});
