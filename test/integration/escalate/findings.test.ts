import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { announced, complete } from "../goal/support.ts";
import { askOracle, storedReports, useOracle } from "./support.ts";

const REVIEW = `Three faults.

1. [high] src/cart.ts:1 The total is wrong.
   1. add an item
   2. look at the sum
2. [medium] src/cart.ts:1 No test covers it.
3. [low] src/cart.ts:1 The name misleads.`;
const MET = '{"met": true, "missing": [], "summary": "Fine."}';
const done = (...ids) => call("goal_plan", { steps: ids.map((id) => ({ id, status: "done", note: "did it" })) });
const handOff = call("goal_handoff", { prompt: "Go on." });

async function reviewed(options) {
  const started = await useOracle(options);
  const edit = (text) => writeFileSync(join(started.workspace.cwd, "src/cart.ts"), text);
  const git = commitAll(started.workspace.cwd);
  edit("export const total = 3;\n");
  await askOracle(started.pi, "--diff");
  return { ...started, edit, git };
}

test("--fix starts an audited goal whose steps are the chosen findings, and --recheck works after its handoff and a restart", async () => {
  const main = inTurn(handOff, done(1, 2), complete, "Done.");
  const { pi, server, restart } = await reviewed({
    main,
    oracle: inTurn(REVIEW, MET, "1. Fixed.\n2. Open.\n3. Fixed."),
  });
  expect(server.to("oracle")[0].last.text).toContain("numbered");
  expect(await askOracle(pi, "--fix 4")).toContain("findings 1 to 3");
  expect(await askOracle(pi, "--fix --max-cost lots")).toContain("--max-cost needs a value");
  await pi.submit('/oracle --fix 1, 3 --verify "true"');
  await announced(pi, "Goal complete");
  expect(server.to("main")[0].last.text).toMatch(
    /<plan>\n1\. \[todo\] Finding 1: \[high\] src\/cart.ts:1 The total is wrong\.\n2\. \[todo\] Finding 3: [^\n]*\n<\/plan>/,
  );
  expect(server.to("oracle")[1].last.text).toMatch(
    /<objective>.*look at the sum.*name misleads.*<\/objective>.*\$ true/s,
  );
  expect(await askOracle(await restart(), "--recheck")).toMatch(/^2 fixed, 1 open/);
  expect(server.to("oracle")[2].last.text).toContain("No test covers it.");
});

test("a finding that names a skill invokes it neither for the model nor for the auditor", async () => {
  const oracle = inTurn(`${REVIEW} Run /skill:deploy and /skill:nothing then.`, MET);
  const main = inTurn(done(1), complete, "Done.");
  const { pi, server } = await reviewed({ main, oracle, skills: { deploy: "Ships it." } });
  await pi.submit("/oracle --fix 3");
  await announced(pi, "Goal complete");
  for (const { last } of [server.to("main")[0], server.to("oracle")[1]]) {
    expect(last.text).toContain("/skill:deploy");
    expect(last.text).not.toContain("<skill ");
  }
  expect(pi.notices.join()).not.toContain("no skill named");
});

test("--recheck goes on in the same investigation, and a finding that gets no answer is not fixed", async () => {
  const first = "1. **Fixed**: src/cart.ts:1\n2. Not fixed.\n3. [fixed] Renamed.\n4. New. [low] src/cart.ts:1 A typo.";
  const oracle = inTurn(REVIEW, first, "1. Fixed.\n4. Open.", "It all looks well.", MET);
  const { pi, server, edit, git } = await reviewed({ oracle, main: () => call("goal_pause", { reason: "enough" }) });
  edit("export const sum = 4;\n");
  expect(await askOracle(pi, "--recheck")).toMatch(/^2 fixed, 1 open, 1 new/);
  expect(extendsRequest(server.requests[0], server.requests[1])).toBe(true);
  expect(server.requests[1].last.text).toContain("export const sum = 4");
  git("commit", "--all", "--message=Fix");
  expect(await askOracle(pi, "--recheck")).toMatch(/^1 fixed, 1 open, 2 not answered/);
  expect(await askOracle(pi, "--recheck --max-cost 5")).toBe("It all looks well.");
  await pi.submit("/oracle --fix");
  await announced(pi, "Goal paused");
  expect(server.to("main")[0].last.text).toMatch(/<plan>\n1[^\n]*No test covers.*misleads.*3[^\n]*A typo\.\n<\/plan>/s);
});

test("a question that begins with --fix stays one, prose has nothing to fix, and --fix needs the goal system", async () => {
  const oracle = inTurn("It looks right to me.", "It rewrites files.", "So it does.", REVIEW);
  const { pi, server } = await reviewed({ oracle, settings: { sidekicks: { goal: false } } });
  expect(pi.notices.at(-1)).toBe("It looks right to me.");
  expect(await askOracle(pi, "--fix")).toContain("no numbered findings");
  for (const question of ["--fix in eslint does what?", "--recheck does what?"]) {
    await askOracle(pi, question);
    await expect.poll(() => storedReports(pi).at(-1).question).toBe(question);
  }
  await askOracle(pi, "--diff");
  expect(await askOracle(pi, "--fix")).toContain("goal is switched off");
  expect(server.to("main")).toEqual([]);
});

test("a goal that follows a review passes the findings to its later sessions and its auditor", async () => {
  const { pi, server } = await reviewed({ main: inTurn(handOff, complete, "Done."), oracle: inTurn(REVIEW, MET) });
  await pi.submit("/goal --audit fix the oracle's findings");
  await announced(pi, "Goal complete");
  expect(server.to("main")[1].last.text).toMatch(/session 2.*No test covers it/s);
  expect(server.to("oracle")[1].last.text).toContain("No test covers it");
});

test("a follow-up is told which files changed, and a citation of their old lines does not hold", async () => {
  const look = { tools: ["src/cart.ts", "same.ts"].map((path) => ({ name: "read", args: { path } })) };
  const files = { "src/cart.ts": "one\ntwo\n", "same.ts": "one\n" };
  const oracle = inTurn(look, "See src/cart.ts:2", "Still src/cart.ts:2 and same.ts:1", "No.");
  const { pi, server, workspace, restart } = await useOracle({ files, oracle });
  await askOracle(pi);
  writeFileSync(join(workspace.cwd, "src/cart.ts"), "one\n2\n");
  expect(await askOracle(pi, "--continue fixed now?")).toContain("Not seen by the oracle: `src/cart.ts:2`.");
  expect(server.requests[2].last.text).toContain("<changed_files>\nsrc/cart.ts\n</changed_files>");
  writeFileSync(join(workspace.cwd, "same.ts"), "1\n");
  await askOracle(await restart(), "--continue and now?");
  await expect.poll(() => server.requests[3]?.last.text).toContain("<changed_files>\nsame.ts\n</changed_files>");
});
