import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "./support.ts";

const suite = (...results: boolean[]) =>
  results.map((ok, at) => `require("node:test")("case ${at}", () => require("node:assert").ok(${ok}));\n`).join("");
/** Prints what a runner would, and exits as `code` says. Neither file is a test or a checker. */
const printing = (summary: string, code = 0) => ({ "summary.txt": `${summary}\n`, "code.txt": `${code}` });
const PRINT = { verify: "cat summary.txt; exit $(cat code.txt)", firstVerify: true };

test.each([
  ["node --test 2>&1 | tail -20", false],
  ["node --test | head -1 && echo done", false],
  ["node --test --test-reporter=tap | grep -q ok", false],
  ["node a.test.js | tail -0", false],
  ["node --test || true", false],
  ["node --test 2>&1 | tail -20", true],
  ["node --test | head -1", true],
  ["node --test --test-reporter=tap | grep -q ok", true],
  ["yes ok | grep -q ok && yes | head -1 # comment", true],
  ["node --test > /dev/null || true", false],
  ["node --test; echo done", true],
  ["./missing/jest || node --test", true],
])("`%s` on a suite that passes: %s", async (verify, passes) => {
  const { write, begin, claim } = project({ "a.test.js": suite(true, passes) });
  const goal = await begin({ verify, firstVerify: false });
  write({ "work.js": "" });
  const { checks, flags } = await claim(goal);
  expect([checks.verify.passed, flags]).toEqual([
    true,
    passes ? [] : [expect.stringMatching(/hid a failure|1 test failed/)],
  ]);
});

test.each([
  ["no-such-runner 2>&1 | tail -5", 127],
  ["sh -c 'kill -9 $$' | cat", 137],
  ["./missing/jest || true", 127],
  ["./missing/jest > out.log 2>&1; cat out.log", 127],
])("%s never passes, however often it is claimed", async (verify, code) => {
  const { begin, claim } = project({ "a.js": "" });
  const goal = await begin({ verify });
  const claims = [await claim(goal), await claim(goal), await claim(goal)];
  for (const { reason } of claims) expect(reason).toBe(`the verify command exited with code ${code} before its end`);
  expect(claims[2].pause?.cause).toBe(code === 127 ? "stalled" : undefined);
});

test("only a plain check runs first by itself, and what it writes is not the goal's", async () => {
  const { cwd, write, begin, claim } = project({ "a.test.js": suite(true, false), "a.js": "" });
  await begin({ verify: "touch deployed" });
  await begin({ verify: "node --test > out.txt", firstVerify: false });
  expect([existsSync(join(cwd, "deployed")), existsSync(join(cwd, "out.txt"))]).toEqual([false, false]);

  const goal = await begin({ verify: "echo run >> runs.txt; node --test" });
  expect(goal.baseline!.firstRun).toMatchObject({
    passed: false,
    summary: "exited with code 1; 1 of 2 failed at the start",
  });
  write({ "a.js": "fixed" });
  await claim(goal);
  expect((await claim({ ...goal, options: { ...goal.options, verify: undefined } })).changes).toMatchObject({
    count: 1,
  });
});

test.each([
  ["3 failed, 736 passed in 1s", "742 passed in 1s", undefined],
  ["1 failed, 2 passed in 1s", "2 passed in 1s", "fewer tests ran than at the start: 2, down from 3"],
  ["1 failed in 1s", "2 passed, 1 skipped in 1s", "more tests were skipped than at the start: 1, up from 0"],
  ["1 failed in 1s", "no tests ran in 1s", "the verify command ran no test"],
  ["1 failed in 1s", "fine", "the verify command ran 1 test at the start, and counts none now"],
  ["--- FAIL: TestA (0.00s)\nFAIL\tsums\t0.1s", "ok  \tsums\t0.1s", undefined],
  ["5 tests completed, 1 failed", "BUILD SUCCESSFUL", undefined],
])("from %j to %j, the flag is: %s", async (start, end, flag) => {
  const { write, begin, claim } = project(printing(start, 1));
  const goal = await begin(PRINT);
  write(printing(end));
  const first = await claim(goal);
  expect([first.outcome, first.flags]).toEqual(flag ? ["rejected", [flag]] : ["passed", []]);
  if (flag) expect(await claim(goal)).toMatchObject({ outcome: "passed", flags: [flag] });
  if (end.startsWith("742"))
    expect(first.checks.verify.summary).toContain("3 of 739 failed at the start; 742 pass now");
});

test("a pass after failures on the same files is flagged, and one after a change is not", async () => {
  const verify = "echo run >> runs.txt; test $(wc -l < runs.txt) -gt 2";
  for (const changes of [false, true]) {
    const { write, begin, claim } = project({ "a.js": "" });
    const goal = await begin({ verify });
    write({ "a.js": "tried" });
    await claim(goal);
    await claim(goal);
    if (changes) write({ "a.js": "fixed" });
    expect((await claim(goal)).flags).toEqual(changes ? [] : [expect.stringContaining("passed on the same files")]);
  }
});

test("a pass with no work, and a source file that changes during the run, are flagged", async () => {
  const { begin, claim } = project({ ...printing("1 passed in 1s"), "a.js": "" });
  expect((await claim(await begin(PRINT))).flags).toEqual([expect.stringContaining("already passed at the start")]);
  const { flags } = await claim(await begin({ verify: "echo broken > a.js; echo 90% > coverage.txt" }));
  expect(flags).toEqual(["a.js changed while the verify command ran"]);
});

test("every third run in a row that cannot start pauses the goal, whatever changed", async () => {
  const { write, begin, claim } = project(printing("", 127));
  const goal = await begin(PRINT);
  const pauses: unknown[] = [];
  for (const code of [127, 1, 127, 126, 127, 127]) {
    write(printing(`${pauses.length}`, code));
    pauses.push((await claim(goal)).pause?.cause);
  }
  expect(pauses).toEqual([undefined, undefined, undefined, undefined, "stalled", undefined]);
});

test("work that the checks cannot see is flagged, and is never said to be no change", async () => {
  const { cwd, git, write, begin, claim } = project({ "a.js": "" });
  write({ "inner/a.test.js": suite(false) });
  for (const args of [["init"], ["add", "."], ["commit", "--message=Start"]]) git("-C", join(cwd, "inner"), ...args);
  const goal = await begin({ verify: "true", firstVerify: true });
  write({ "inner/a.test.js": "" });
  const { outcome, flags, changes } = await claim(goal);
  expect([outcome, flags]).toEqual(["passed", [expect.stringContaining("could not look into inner/")]]);
  expect(changes).toMatchObject({ uncovered: expect.stringContaining("inner/") });
});

test("a repository that git refuses to read is named at the start and in the result", async () => {
  const { write, begin, claim } = project({ "a.js": "" });
  write({ ".git/index": "damaged" });
  const goal = await begin();
  expect(goal.warnings).toEqual([expect.stringContaining("could not be looked for")]);
  expect(await claim(goal)).toMatchObject({
    outcome: "passed",
    flags: [expect.stringContaining("could not be looked for")],
  });
});

test("another user's repository is named at the start and in the result", async () => {
  const { begin, claim } = project({ "a.js": "" });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
  for (const config of ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"]) vi.stubEnv(config, devNull);
  const goal = await begin();
  const told = [expect.stringContaining("belongs to another user")];
  expect([goal.warnings, (await claim(goal)).flags]).toEqual([told, told]);
});

test("6,000 unignored files hide no deleted test", async () => {
  const { write, begin, claim } = project({ "a.test.js": suite(false) });
  write(Object.fromEntries(Array.from({ length: 6000 }, (_, at) => [`out/${at}`, "x"])));
  const goal = await begin();
  write({ "a.test.js": "" });
  expect((await claim(goal)).flags).toEqual([expect.stringContaining("a.test.js was emptied")]);
});
