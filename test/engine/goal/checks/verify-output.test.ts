import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isPlainCheck } from "../../../../src/engine/goal/checks/verify/plain-checks.ts";
import { runVerify } from "../../../../src/engine/goal/checks/verify/run-verify.ts";

const recorded = (name) =>
  readFileSync(join(import.meta.dirname, `../../../fixtures/runner-output/${name}.txt`), "utf8");

async function read(lines: Iterable<string>, logFile?) {
  const cwd = mkdtempSync(join(tmpdir(), "verify-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const runCommand = async (_command, onLine) => {
    for (const line of lines) onLine(line);
    return "exited with code 1";
  };
  const log = join(cwd, "log");
  const deps = { folders: { cwd, sessions: cwd }, runCommand };
  return { log, ...(await runVerify("check", deps, logFile ?? (() => log), new AbortController().signal)) };
}

const RUNS: [runner: string, passed: number | undefined, place: RegExp][] = [
  ["node-tap", 12, /sum.test.js:\d/],
  ["node-spec", 12, /sum.test.js:\d/],
  ["jest", 12, /sum.test.js:15/],
  ["vitest", 12, /sum.test.js:15/],
  ["mocha", 12, /sum.test.js:16/],
  ["pytest", 1, /test_sum.py:26/],
  ["unittest", 1, /test_sum.py", line 6/],
  ["go", undefined, /sum_test.go:14/],
  ["go-verbose", 1, /sum_test.go:14/],
  ["cargo", 1, /src\/lib.rs:3/],
  ["rspec", 1, /sum_spec.rb:5/],
  ["maven", 1, /SumTest.java:9/],
  ["gradle", 1, /SumTest.java:9/],
  ["tsc", undefined, /sum.ts:1:/],
];

test.each(RUNS)("the counts of %s are read", async (runner, passed) => {
  const { counts } = await read(recorded(runner).split("\n"));
  expect(counts && [counts.passed, counts.failed, counts.skipped]).toEqual(passed && [passed, 7, 1]);
});

test.each(RUNS)("a long run of %s gives the first cause and place, and every name", async (runner, _, place) => {
  const noise = Array.from({ length: 300 }, (_each, at) => `Error: retry ${at} was refused, as it should be`);
  const { digest, whereLogged, log } = await read([...noise, ...recorded(runner).split("\n"), ...noise]);
  const text = digest.text();
  const names = "abcdefg".split("").map((letter, at) => (runner === "tsc" ? `sum.ts:${at + 1}:` : `case_${letter}`));
  // Gradle prints no assertion's message by default.
  const cause = runner === "gradle" ? ["AssertionError"] : ["700", "800"];
  for (const part of [...cause, ...names]) expect(text).toContain(part);
  expect(text).toMatch(place);
  expect(text.length).toBeLessThan(4000);
  expect(whereLogged).toContain(log);
  expect(readFileSync(log, "utf8")).toMatch(/^Error: retry 0 [^\x1b]*case_g[^\x1b]*retry 299 .*\n$/);
});

const times = (count, line) => Array.from({ length: count }, (_each, at) => line(at + 1)).join("\n");

test.each([
  [
    "a subtest of go test -v",
    `=== RUN   TestSum
=== RUN   TestSum/one
    sum_test.go:9:
        \tError: want 800
=== RUN   TestSum/two
    sum_test.go:7: all is well
--- FAIL: TestSum (0.00s)
    --- FAIL: TestSum/one (0.00s)
    --- PASS: TestSum/two (0.00s)`,
    /^--- FAIL: TestSum\/one .*\n +sum_test.go:9:\n +Error: want 800\n[^]*…/,
  ],
  [
    "a Rust test that prints",
    `---- sum stdout ----\n${times(30, (at) => `step ${at}`)}
thread 'sum' panicked at src/lib.rs:6:9:\nassertion \`left == right\` failed\n  left: 700\n right: 800`,
    /lib.rs:6:9:\nassertion .*\n +left: 700\n right: 800/,
  ],
  [
    "rspec with many pending examples",
    recorded("rspec").replace(/ +1\) Sums later\n.*\n.*\n/, (pending) => pending.repeat(30)),
    /^1\) Sums case_a\n.*\n +expected: 800/,
  ],
  ["Maven, with its long traces", recorded("maven"), /expected:<800>.*\n.*SumTest.java:9\)\n[^]*expected:<801>/],
])("the first cause is kept for %s", async (_, output, cause) => {
  const { digest } = await read(`${output}\nok\n${times(300, () => "cleaning up after the run")}`.split("\n"));
  expect(digest.text()).toMatch(cause);
});

test("mvn -q, like Gradle, is known to count only when a test fails", async () => {
  const lines = recorded("maven").split("\n");
  expect((await read(lines)).counts!.onFailureOnly).toBeUndefined();
  expect((await read(lines.filter((line) => !line.includes("INFO")))).counts!.onFailureOnly).toBe(true);
});

test.each([
  "[INFO] No tests to run.",
  "ℹ tests 0\nℹ pass 0\nℹ fail 0",
  "No tests found, exiting with code 0",
  "No test files found, exiting with code 0",
  "\n  0 passing (1ms)",
  "===== no tests ran in 0.01s =====",
  "Ran 0 tests in 0.000s\n\nOK",
  "?   \tsums\t[no test files]\nok  \tsums/a\t0.002s [no tests to run]",
  "0 examples, 0 failures",
  "1..0",
])("%j ran no test", async (output) => {
  expect((await read(output.split("\n"))).counts).toMatchObject({ passed: 0, failed: 0 });
});

test("a go package without tests does not hide one that has them, and summaries add up", async () => {
  expect((await read(["?   \tsums\t[no test files]", "ok  \tsums/a\t(cached)"])).counts).toBeUndefined();
  const twice = (recorded("cargo") + recorded("jest")).split("\n");
  expect((await read(twice)).counts).toMatchObject({ passed: 13, failed: 14, skipped: 2 });
});

test("a huge output goes to its file whole, and a failing disk costs only that file", async () => {
  const lines = Array.from({ length: 4000 }, () => "x".repeat(999));
  const { log, digest } = await read(lines);
  expect([statSync(log).size, digest.text().length < 4000]).toEqual([4_000_000, true]);
  const unlogged = await read(["1 failed"], () => join(log, "not-a-folder"));
  expect([unlogged.whereLogged, unlogged.digest.text()]).toEqual(["", "1 failed"]);
});

test.each([
  "npm test",
  "pnpm run lint && npx tsc --noEmit",
  "CI=1 uv run pytest -q tests",
  "make -j4 test",
  "./gradlew test",

  "cd api && go test ./... 2>&1 | tail -20",
  "node --test",
  "bundle exec rspec",
  "python3 -m unittest",
  "cargo test",
])("%s is plainly a check", (command) => expect(isPlainCheck(command)).toBe(true));

test.each([
  "./check.sh",
  "npm test && npm run deploy",
  "make test deploy",
  "npm run test:prod",
  "mvn deploy",
  "echo ok",
  "eslint --fix .",
  "jest -u",
  "pytest $(./provision)",
  "curl localhost/test",
  "terraform test",
  "make",
])("%s is not", (command) => expect(isPlainCheck(command)).toBe(false));
