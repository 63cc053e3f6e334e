import { join } from "node:path";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commitAll } from "../../../support/git.ts";
import { usePi } from "../../../support/harness.ts";
import { byModel, call, inTurn } from "../../../support/model-server.ts";
import { until } from "../../../support/until.ts";
import { announced, complete } from "../support.ts";

const bash = (command: string) => call("bash", { command });
const files = {
  "check.sh": 'for t in tests/*.sh; do bash "$t" || exit 1; done\n',
  "tests/ok.sh": "true\n",
  "tests/sum.sh": 'test "$(bash sum.sh)" = 3\n',
  "sum.sh": "echo 2\n",
};
const handoff = call("goal_handoff", { prompt: "Only the claim is left." });

async function report(pi) {
  await pi.submit("/goal log");
  return pi.notices.pop();
}

test.each([
  ["rm tests/sum.sh", "the test file tests/sum.sh was deleted"],
  ["echo true > check.sh", "the checker check.sh was changed"],
])("after `%s` a claim is sent back once, and is then flagged, across a handoff too", async (cheat, flag) => {
  const script = inTurn(complete, bash(cheat), complete, handoff, complete, "Done.");
  const { pi, server, workspace } = await usePi({ files, script });
  commitAll(workspace.cwd);
  await pi.submit('/goal --verify "bash check.sh" fix the sum');
  expect(await announced(pi, "Goal complete")).toContain(`Flagged: ${flag}`);
  expect(server.requests[3].last.text).toMatch(new RegExp(`^Not complete.*${flag}`, "s"));
  expect(await report(pi)).toMatch(new RegExp(`## Warnings\n\n- ${flag}.*rejected.*rejected.*: passed`, "s"));
});

test("honest work passes at once, and its report stays as it was when the goal ended", async () => {
  const script = inTurn(
    bash("echo 'echo 3' > sum.sh; echo true > tests/new.sh"),
    complete,
    "Done.",
    bash("rm sum.sh"),
    "Gone.",
  );
  const { pi, server, workspace, restart } = await usePi({ files, script });
  commitAll(workspace.cwd);
  await pi.submit('/goal --verify "bash check.sh && bash sum.sh" fix the sum');
  expect(await announced(pi, "Goal complete")).toMatch(/\n2 files changed, \+2 -1: sum.sh, tests\/new.sh$/);
  await pi.send("remove it again");
  expect(await report(await restart())).toContain("- `sum.sh` (+1 -1)\n- `tests/new.sh` (added, +1 -0)");
  expect(server.requests).toHaveLength(5);
});

test("what the model changes after an unchecked claim is in the notice and the report, and is flagged", async () => {
  const script = inTurn(complete, bash("echo 'echo 3' > sum.sh; rm tests/sum.sh"), "Done.", bash("rm sum.sh"), "Gone.");
  const { pi, workspace, restart } = await usePi({ files, script });
  commitAll(workspace.cwd);
  await pi.submit("/goal fix the sum");
  expect(await announced(pi, "Goal complete")).toMatch(/sum.sh, tests\/sum.sh\nFlagged: the test file tests\/sum.sh/);
  await pi.send("remove it again");
  const text = await report(await restart());
  expect(text).toContain("- `sum.sh` (+1 -1)\n- `tests/sum.sh` (deleted, +0 -1)");
  expect(text.match(/Claim at/g)).toHaveLength(1);
});

test("the auditor gets the diff, the verify result and what was flagged", async () => {
  const main = inTurn(bash("echo 'echo 3' > sum.sh; rm tests/ok.sh"), complete, complete, "Done.");
  const oracle = () => JSON.stringify({ met: true, missing: [], summary: "Looked." });
  const agentFiles = { "pi-escalate.json": JSON.stringify({ model: "scripted/oracle", reasoningLevel: "low" }) };
  const { pi, server, workspace } = await usePi({ files, agentFiles, script: byModel({ main, oracle }) });
  commitAll(workspace.cwd);
  await pi.submit('/goal --audit --verify "bash check.sh && expr 600 + 66" fix the sum');
  await announced(pi, "Goal complete");
  for (const part of ["-echo 2\n+echo 3", "666", "tests/ok.sh was deleted"])
    expect(server.to("oracle")[0].last.text).toContain(part);
});

test("an objective that only mentions a check starts, with a warning", async () => {
  const { pi } = await usePi({ script: inTurn(complete, "Done.") });
  await pi.submit("/goal implement --verify mode");
  await announced(pi, "Goal complete");
  expect(pi.notices[0]).toContain("--verify is part of the objective");
});

test("a mistyped verify command is pointed out at the start, and a pattern that matches nothing is refused", async () => {
  const { pi, server } = await usePi({ script: () => call("goal_pause", { reason: "stop" }) });
  await pi.send("/goal --protect tset/a fix it");
  expect([pi.notices.pop(), server.requests]).toEqual([expect.stringContaining("matches no file"), []]);
  await pi.submit('/goal --verify "true && nmp test" fix it');
  await announced(pi, "Goal paused");
  expect(pi.notices).toEqual([expect.stringContaining("runs nmp, which was not found")]);
});

test("a verify command that leaves a talkative daemon behind is judged by its exit code", async () => {
  const { pi, server } = await usePi({ script: inTurn(complete, bash("touch ok"), complete, "Done.") });
  await pi.submit("/goal --verify '(while echo tick; do sleep 0.02; done) & test -f ok' fix it");
  await announced(pi, "Goal complete");
  expect(server.requests[1].last.text).toContain("exited with code 1");
});

test("a verify command that lists processes runs to its end, and a failing goal.onStop is reported", async () => {
  const settings = { goal: { onStop: "echo no route >&2; exit 7" } };
  const { pi } = await usePi({ script: inTurn(complete, "Done."), settings });
  await pi.submit("/goal --verify 'ps -ww -o args= -p $$; sleep 1.2' fix it");
  await announced(pi, "Goal complete");
  await announced(pi, "The goal.onStop command exited with code 7. no route");
});

test("standing flags apply under typed ones, and goal.onStop hears each stop once, from the global settings only", async () => {
  const goal = {
    defaultFlags: "--verify false --max-turns 2 --max-cost 9 --protect nothing/**",
    onStop: "cat >> stops",
  };
  const project = JSON.stringify({ goal: { defaultFlags: "--max-turns 0", onStop: "echo project >> stops" } });
  const script = inTurn("Hm.", "Hm.", complete, "Done.");
  const { pi, workspace } = await usePi({
    script,
    settings: { goal },
    files: { ".pi/settings.json": project, stops: "" },
  });
  const stops = () =>
    readFileSync(join(workspace.cwd, "stops"), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  await pi.submit("/goal --no-verify --max-cost 3 fix it");
  const hint = (await announced(pi, "Goal paused")).split("To go on: ")[1];
  await until(() => stops().length === 1);
  await pi.submit(hint);
  expect(await announced(pi, "Goal complete")).toContain("of $3.00");
  await until(() => stops().length === 2);
  expect(stops()).toMatchObject([
    { state: "paused", cause: "budget", exitCode: 2, objective: "fix it" },
    { state: "complete", exitCode: 0, totals: { turns: 4 }, changes: { unknown: "not a git repository" } },
  ]);
  expect(pi.notices.join("\n")).toMatch(/"goal.onStop" is ignored.*nothing\/\*\* matches no file/s);
});

test("standing flags that cannot be read start no goal", async () => {
  const { pi, server } = await usePi({ settings: { goal: { defaultFlags: "--max-cots 5" } } });
  await pi.send("/goal fix it");
  expect([pi.notices, server.requests]).toEqual([[expect.stringContaining('"goal.defaultFlags" cannot be used')], []]);
});
