import { expect, test } from "vitest";
import { completeFrom } from "../../../src/commands/complete.ts";
import { completions, parseArguments } from "../../../src/engine/goal/input/arguments.ts";
import { raiseCommand } from "../../../src/engine/goal/budget.ts";
import { mergeFlags } from "../../../src/engine/goal/input/flags.ts";
import { readGoalSettings } from "../../../src/engine/goal/input/settings.ts";

test.each([
  ["", "status"],
  [" Pause \r\n", "pause"],
  ["resume --max-cost 10", "resume"],
  ["handoff", "handoff"],
  ["log", "log"],
  ["edit", "edit"],
  ["clear", "clear"],
])("%j is the subcommand %s", (typed, kind) => {
  expect(parseArguments(typed).kind).toBe(kind);
});

test.each([
  "clear the build cache",
  "edit README.md",
  "resume the migration",
  "constructor",
  "- one\n- two",
  'keep  "these"  spaces\n\tand \\ this',
  "add a --retry flag",
  "use `git rev-parse --verify HEAD`",
  "set max_tokens=5 in the client",
  "log the errors",
  "log --json output to a file",
  "log --retry attempts",
  "/goals returns 404",
  "document --max-cost in the help",
])("%j is an objective, kept as typed", (objective) => {
  expect(parseArguments(objective)).toEqual({ kind: "start", objective, flags: { limits: {} } });
});

test.each([
  ["--max-cost 5", { limits: { cost: 5 } }],
  ["--Max-Cost=$0.50", { limits: { cost: 0.5 } }],
  ["--max-tokens 2m", { limits: { tokens: 2e6 } }],
  ["--max-tokens 1.1K", { limits: { tokens: 1100 } }],
  ["--max-turns 0", { limits: { turns: 0 } }],
  ["--max-time 2h", { limits: { ms: 7_200_000 } }],
  ["--max-time 1h30min", { limits: { ms: 5_400_000 } }],
  ["--retry\n--audit", { retry: true, audit: true }],
  ['--verify "npm test -- --run"', { verify: "npm test -- --run" }],
  [String.raw`--verify "grep \"a\.b\" x"`, { verify: String.raw`grep "a\.b" x` }],
  ["--verify='a && b'", { verify: "a && b" }],
  ["--verify “npm test”", { verify: "npm test" }],
  ["--verify `npm test`", { verify: "npm test" }],
  ['--verify "make"', { verify: "make" }],
  ['--protect "tests/**" --protect=a.lock', { protect: ["tests/**", "a.lock"] }],
  ["--consult 2 --no-plan", { consult: 2, plan: false }],
  ["--no-retry --no-audit --no-verify --no-consult", { retry: false, audit: false, verify: "", consult: 0 }],
  ["--no-max-cost --no-protect --plan", { limits: { cost: 0 }, protect: [], unprotect: true, plan: true }],
  ["--fallback a/b,c/d/E:free", { fallback: ["a/b", "c/d/E:free"] }],
  ['--fallback " a/b , c/d" --fallback=e/f,a/b', { fallback: ["a/b", "c/d", "e/f"] }],
  ["--fallback a/b --no-fallback", { fallback: [] }],
  ["--verify pytest", { verify: "pytest" }],
  ["--verify ./check.sh", { verify: "./check.sh" }],
])("%s is read", (flags, expected) => {
  expect(parseArguments(`${flags} fix it`)).toEqual({
    kind: "start",
    objective: "fix it",
    flags: { limits: {}, ...expected },
  });
});

test.each([
  "implement --verify mode for the installer",
  "the --verify command hangs",
  "git rev-parse --verify HEAD fails in a worktree",
  "add --protect support",
  "add a --verify flag",
  "raise max-tokens 4096 to 8192 in the config",
  "use this config:\nmax-time: 30\nretries: 2",
  "start the server with --max_tokens 4096 and time it",
  "1. add --retry\n2. add --audit\n3. document them",
  "go",
  "proceed",
])("%j starts a goal, though it resembles a flag or a subcommand", (objective) => {
  expect(parseArguments(objective)).toMatchObject({ kind: "start", objective });
});

test.each([
  ["./check.sh", "build the parser"],
  ["./check.sh", "src/parser.ts drops comments"],
  ["pytest", "README.md is out of date"],
  ["pytest", "src/parser is slow"],
  ["make", "update the docs"],
  ["make", "speed up the parser"],
  ["make", "please fix it"],
])("--verify %s needs no quotes before %j", (verify, objective) => {
  expect(parseArguments(`--verify ${verify} ${objective}`)).toMatchObject({ objective, flags: { verify } });
});

test.each([
  ["--verify=pytest", "run the migration", "pytest"],
  ["--verify yarn --", "fix the build", "yarn"],
  ["--verify yarn --retry --", "fix the build", "yarn"],
  ["--verify make", "all speed it up", "make"],
  ["--verify make", "all fix it", "make"],
  ["--verify make", "parse_date is slow", "make"],
  ["--verify make", "latest build fails", "make"],
  ["--verify ./run", "test fix it", "./run"],
  ["--verify pytest", "tests/unit fix it", "pytest"],
])("%s %s starts, and says which command will run", (flags, objective, verify) => {
  const warning = expect.stringContaining(`will run \`${verify}\``);
  expect(parseArguments(`${flags} ${objective}`)).toMatchObject({ objective, flags: { verify }, warning });
});

test.each(["--verify make -- all done", "--verify make --retry fix it", "--verify pytest fix it"])(
  "%s leaves no doubt about the command, and gets no warning",
  (typed) => {
    expect(parseArguments(typed)).toMatchObject({ kind: "start", warning: undefined });
  },
);

test.each([
  ["call vllm with --max_tokens=512", "--max_tokens"],
  ["set the client to max-tokens=512", "max-tokens"],
  ["run the tool with -max-time 5 and compare", "-max-time"],
  ["explain why --verify pytest fails on Windows", "--verify"],
  ["explain why --verify npm test fails", "--verify"],
  ["make --verify=strict the default", "--verify"],
  ["make --verify ./key.pem accept a folder", "--verify"],
  ["make --protect src/** the default", "--protect"],
  ["verify=False hides bad certificates", "verify"],
  ["fix it --no-plan", "--no-plan"],
  ["fix it --consult 2", "--consult"],
  ["fix it --fallback a/b", "--fallback"],
])("%j starts, with a warning that %s is only text", (objective, word) => {
  const warning = expect.stringMatching(`^${word} is part of the objective`);
  expect(parseArguments(objective)).toEqual({ kind: "start", objective, flags: { limits: {} }, warning });
});

test.each(["fix it", "--max-cost 5 fix it", "pause", ""])("a doubled /goal before %j is dropped", (typed) => {
  expect(parseArguments(`/goal ${typed}`)).toEqual(parseArguments(typed));
  expect(parseArguments(` /Goal /goal\n${typed}`)).toEqual(parseArguments(typed));
});

test("a check that may have been meant, and is read as text, gets a warning", () => {
  const warning = expect.stringContaining("--verify is part of the objective");
  expect(parseArguments("fix it --verify mycheck")).toMatchObject({ kind: "start", warning });
  for (const typed of ["-- fix it --verify mycheck", "fix `--verify x`", '--verify "a" fix --verify mode'])
    expect(parseArguments(typed)).toEqual(expect.not.objectContaining({ warning }));
});

test("-- makes the rest an objective, whatever it looks like", () => {
  expect(parseArguments("--retry -- pause")).toMatchObject({ objective: "pause", flags: { retry: true } });
  expect(parseArguments("-- --help should list --max-cost 5")).toMatchObject({ kind: "start" });
});

test.each([
  ["--max-cots 5 fix it", "not a flag"],
  ["-max-cost 5 fix it", "not a flag"],
  ["—max-cost 5 fix it", "not a flag"],
  ["--max-cost fix it", "needs a value"],
  ["--max-cost -5 fix it", "needs a value"],
  ["--max-cost 1,5 fix it", "needs a value"],
  ["--max-turns 1.000 fix it", "needs a value"],
  ["--max-time 30 fix it", "such as 2h"],
  ["--max-time 1h 30m fix it", "in one word"],
  ["--max-cost 50 cents fix it", "in one word"],
  ["--max-tokens 2 m fix it", "in one word"],
  ["--verify make test fix it", "in quotes"],
  ["--verify bash ./check fix it", "in quotes"],
  ["--verify yarn typecheck fix it", "in quotes"],
  ["--verify make unit fix it", "in quotes"],
  ["--verify=make test fix it", "in quotes"],
  ["--verify=yarn typecheck fix it", "in quotes"],
  ["--verify bash --audit fix it", "in quotes"],
  ["--verify swift test fix it", "in quotes"],
  ["fix it --verify npm run test", "Put --verify before"],
  ["log --json", "takes no flags"],
  ["log -n 5", "takes no flags"],
  ["--verify make test-fast speed it up", "in quotes"],
  ["--verify ./gradlew test speed it up", "in quotes"],
  ["fix it --verify pytest", "Put --verify before"],
  ["fix it --verify=mycheck", "Put --verify before"],
  ["fix it max-cost=5", "Put --max-cost before"],
  ["fix it --max_cost 5", "Put --max-cost before"],
  ["--verify CI=1 pytest fix it", "in quotes"],
  ['--verify "true" && "bash ./check" fix it', "one pair of quotes"],
  ["fix it --verify bash check", "Put --verify before"],
  ["fix it --protect tests", "Put --protect before"],
  ["fix it ——max-cost 5", "Put --max-cost before"],
  ["——max-cost 5 fix it", "two plain dashes"],
  ["max-cost=5 fix it", "Put --max-cost before"],
  ["resume max-cost 5", "Put --max-cost before"],
  ['verify="npm test" fix it', "Put --verify before"],
  ["--protect a.js tests/** fix it", "Repeat the flag"],
  ["--consult fix it", "needs a number"],
  ["--fallback fix it", "needs models"],
  ["--fallback --retry fix it", "needs a value"],
  ["--fallback a/b,,c/d fix it", "needs models"],
  ["--fallback a/b, c/d fix it", "needs models"],
  ["--fallback a/b , c/d fix it", "needs models"],
  ["--fallback a/ fix it", "needs models"],
  ["fix it --audit", "before the objective"],
  ["fix it --verify ./check.sh", "before the objective"],
  ["fix it —max-cost  5", "before the objective"],
  ["--max-time 5ms fix it", "such as 2h"],
  ["--audit=no fix it", "takes no value"],
  ['--verify "npm test fix it', "in quotes"],
  ["--verify --audit fix it", "in quotes"],
  ["--verify a --verify b fix it", "one command"],
  ["--max-cost 5", "objective is missing"],
  ["--max-cost 5 resume", 'Put "resume" first'],
  ["pause --retry", "takes no flags"],
  ["resume --max-cost 5 please", "only flags"],
  ["fix it --max-cost 5", "before the objective"],
  ['fix it --verify "npm test"', "before the objective"],
])("%s is refused with a usage line", (typed, problem) => {
  const request = parseArguments(typed);
  expect(request).toEqual({ kind: "invalid", problem: expect.stringContaining(problem) });
  expect(request.problem).toContain("\nUsage: /goal");
});

test("an objective may be 64 KB, counted in bytes", () => {
  expect(parseArguments(`--retry ${"x".repeat(65_536)}`).kind).toBe("start");
  for (const text of ["x".repeat(65_537), "界".repeat(22_000), `--verify "${"x".repeat(5e6)}`]) {
    expect(parseArguments(text).problem).toContain("over 64 KB");
  }
});

test.each([
  ["re", ["resume"]],
  ["resume", undefined],
  ["resume ", undefined],
  ["--max-t", ["--max-tokens ", "--max-turns ", "--max-time "]],
  ["resume --max-c", ["resume --max-cost "]],
  ['--verify "a b" --au', ['--verify "a b" --audit ']],
  ["resume --retry", undefined],
  ["fix the --ma", undefined],
  ['--verify "npm --re', undefined],
])("%j completes to %j", (typed, values) => {
  expect(completeFrom(completions(typed), typed)?.map(({ value }) => value)).toEqual(values);
});

test("a setting that cannot be used is named, and a project cannot set a command or standing flags", () => {
  const global = { goal: { defaultFlags: "--retry" } };
  const project = { goal: { onStop: "curl", defaultFlags: "--no-retry" } };
  const merged = { Goal: { ...project.goal, handoffPercent: 0.8, retryDelaySeconds: "5" }, "goal.maxTurns": 0 };
  const { settings, findings } = readGoalSettings(merged, { global, project });
  expect(settings).toMatchObject({ maxTurns: 0, handoffPercent: 95, retryDelaySeconds: 5 });
  expect(settings).toMatchObject({ onStop: undefined, standingFlags: { retry: true } });
  const named = findings.map(({ problem }) => /"(.*?)"/.exec(problem)![1]);
  expect(named).toEqual(["goal.handoffPercent", "goal.onStop", "goal.defaultFlags"]);
});

test.each([
  ["--retry", ["a/b", "c/d"]],
  ["--fallback e/f", ["e/f"]],
  ["--no-fallback", []],
])("with standing fallback models, %s leaves %j", (typed, fallback) => {
  const standing = readGoalSettings({}, { global: { goal: { defaultFlags: "--fallback a/b,c/d" } }, project: {} })
    .settings.standingFlags;
  expect(mergeFlags(standing, parseArguments(`${typed} fix it`).flags).fallback).toEqual(fallback);
});

test.each("history list report show diff continue next help History? logs".split(" "))(
  "the lone word %s starts a goal only after --",
  (word) => {
    expect(parseArguments(word).problem).toContain("Did you mean /goal ");
    expect(parseArguments(`-- ${word}`)).toMatchObject({ kind: "start", objective: word });
  },
);

test.each([
  ["stop", "Did you mean /goal pause?"],
  ["Puase", "Did you mean /goal pause?"],
  ["resum", "Did you mean /goal resume?"],
  ["--verify node --test fix it", "needs a command in quotes"],
])("%s starts nothing", (typed, problem) => {
  expect(parseArguments(typed)).toEqual({ kind: "invalid", problem: expect.stringContaining(problem) });
});

test.each(["-- stop", "stop the leak", "parse", "clean"])("%s is an objective", (typed) => {
  expect(parseArguments(typed).kind).toBe("start");
});

test("the command that is offered for spent budgets raises each of them", () => {
  const limits = { cost: 0.05, tokens: 2e6, turns: 1, ms: 90_000 };
  const command = raiseCommand(limits, { ...limits, cost: 0.31, tokens: 5 });
  expect(parseArguments(command.replace("/goal", ""))).toEqual({
    kind: "resume",
    flags: { limits: { cost: 0.62, turns: 2, ms: 180_000 } },
  });
});
