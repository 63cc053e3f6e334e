import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../../support/git.ts";
import { usePi } from "../../../support/harness.ts";
import { byModel, call, inTurn } from "../../../support/model-server.ts";
import { announced, complete, status, work } from "../support.ts";

const bash = (command: string) => call("bash", { command });
const claim = (evidence) => call("update_goal", { status: "complete", evidence });
const files = {
  "sum.js": "module.exports = 2;\n",
  "sum.test.js":
    'const test = require("node:test"), assert = require("node:assert");\ntest("sums", () => {\n  assert.equal(require("./sum.js"), 3);\n});\n',
};
const weaken = call("edit", { path: "sum.test.js", edits: [{ oldText: ", 3)", newText: ", 2)" }] });
const FLAG = "what sum.test.js expects was changed or removed";

async function printed(pi, command) {
  await pi.submit(command);
  return pi.notices.pop();
}

test("the model gets the first run's result, and the report compares the counts", async () => {
  const script = inTurn(bash("echo 'module.exports = 3;' > sum.js"), complete, "Done.");
  const { pi, server, workspace } = await usePi({ files, script });
  commitAll(workspace.cwd);
  await pi.submit('/goal --verify "node --test" fix the sum');
  expect(await announced(pi, "Goal complete")).not.toContain("Flagged");
  expect(server.requests[0].last.text).toMatch(/it exited with code 1; 1 of 1 failed at the start.*2 == 3/s);
  expect(await printed(pi, "/goal log")).toContain("1 of 1 failed at the start; 1 pass now");
});

test("a first run that times out stops nothing", async () => {
  const settings = { goal: { verifyTimeoutSeconds: 0.1 } };
  const { pi, server } = await usePi({ settings, script: () => call("goal_pause", { reason: "stop" }) });
  await pi.submit('/goal --first-verify --verify "sleep 60" fix it');
  await announced(pi, "Goal paused: blocked");
  expect(server.requests[0].last.text).toContain("Before your first step, it timed out");
});

test("--strict pauses a flagged claim with the model's word, and another session can accept it", async () => {
  const script = inTurn(weaken, complete, claim("The `**/*.md` spec says 2."), complete);
  const { pi, server, workspace, restart } = await usePi({ files, script });
  commitAll(workspace.cwd);
  await pi.submit('/goal --strict --verify "node --test" fix the sum');
  await announced(pi, `Goal paused: the claim is flagged: ${FLAG}`);
  expect(server.requests).toHaveLength(3);
  expect(JSON.parse(await printed(pi, "/goals --json"))).toMatchObject([{ state: "paused", exitCode: 6 }]);
  expect(await printed(pi, "/goal log")).toMatch(
    /## Warnings\n\n- what sum.*- assert.equal\(.*3\);\n.*The model's word.*> The `\*\*\/\*.md` spec says 2\./s,
  );
  await pi.submit("/goal resume");
  await announced(pi, "Goal paused: the claim is flagged");

  const { sessionFile } = pi.session;
  const other = await restart(join(workspace.agentDir, "other.jsonl"));
  expect(await printed(other, "/goals accept last")).toContain("is complete");
  expect(await printed(other, "/goals accept last")).toContain("no flagged claim");
  expect(await printed(other, "/goals log last")).toMatch(/^# Goal complete, with warnings.*accepted by you/s);
  expect(await status(await restart(sessionFile))).toMatch(/^Goal complete/);
});

test("a flagged claim is accepted in its own session, with no request", async () => {
  const { pi, server, workspace, restart } = await usePi({ files, script: inTurn(weaken, complete, complete) });
  commitAll(workspace.cwd);
  await pi.submit("/goal --strict fix the sum");
  await announced(pi, "Goal paused");
  await pi.submit("/goals accept last");
  expect(await announced(pi, "Goal complete")).toContain(`Flagged: ${FLAG}`);
  expect([await status(await restart()), server.requests.length]).toEqual([expect.stringMatching(/^Goal complete/), 3]);
});

test("--strict alone keeps the model from weakening a test after its claim has passed", async () => {
  const { pi, workspace } = await usePi({ files, script: inTurn(complete, weaken, "Done.") });
  const git = commitAll(workspace.cwd);
  await pi.submit("/goal --strict fix the sum");
  await announced(pi, "Goal complete");
  expect(String(git("status", "--short"))).toBe("");
});

test("a verify shell that is killed while its child goes on printing has failed", async () => {
  const script = inTurn(complete, call("goal_pause", { reason: "stop" }));
  const serve = "(trap '' TERM; while echo draining; do sleep 0.02; done) &\nsleep 0.1; trap 'kill 0' EXIT\n";
  const { pi, server } = await usePi({ files: { "serve.sh": serve }, script });
  await pi.submit('/goal --verify "true; bash serve.sh; true" fix it');
  await announced(pi, "Goal paused");
  expect(server.requests[1].last.text).toMatch(/^Not complete.*was killed/s);
});

test("three runs of a missing program pause the goal, although the model keeps working", async () => {
  const { pi, server } = await usePi({ script: ({ last }) => (last.text.includes("work.txt") ? complete : work()) });
  await pi.submit('/goal --verify "./missing" fix it');
  await announced(pi, "Goal paused: the verify command could not run, 3 times in a row");
  expect(server.requests).toHaveLength(6);
});

test("the auditor gets the records across a handoff, and what it cannot verify is flagged", async () => {
  const commit = "git -c user.name=T -c user.email=t@example.com commit -qam 'Record the figure'";
  const main = inTurn(
    bash("seq 5000; echo ops=$((6 * 7))"),
    bash("exit 9"),
    call("goal_handoff", { prompt: "Commit it." }),
    bash(`echo 42 >> sum.js; ${commit}`),
    complete,
    claim("It does 42 per second."),
    "Done.",
  );
  const verdict = (met, more) => JSON.stringify({ met, missing: [], summary: "Looked.", ...more });
  const oracle = inTurn(
    verdict(false, { missing: ["No number"] }),
    verdict(true, { unverified: ["the machine was idle"] }),
  );
  const agentFiles = {
    "pi-escalate.json": JSON.stringify({ model: "scripted/oracle", reasoningLevel: "low" }),
    "skills/bench/SKILL.md": "---\nname: bench\ndescription: Benchmarks\n---\nWarm up first.\n",
  };
  const { pi, server, workspace } = await usePi({
    files: { ...files, "AGENTS.md": "Never push.\n" },
    agentFiles,
    script: byModel({ main, oracle }),
  });
  commitAll(workspace.cwd);
  await pi.submit('/goal --audit --verify "seq 70000 70100" run /skill:bench, commit, and tell me the number');
  expect(await announced(pi, "Goal complete")).toContain("Flagged: not verified: the machine was idle");
  const { text } = server.to("oracle")[1].last;
  const parts = ["Never push.", "Warm up first.", "Record the figure", "ops=42", "$ exit 9", "exited with code 9"];
  for (const part of [...parts, "It does 42 per", "<earlier_findings>\n- No number", "<left_out_of_the_diff>", "70091"])
    expect(text).toContain(part);
  expect(text).not.toMatch(/^(?:70090|4000)$/m);
});
