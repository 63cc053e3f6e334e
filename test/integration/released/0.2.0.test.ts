// Opens what release 0.2.0 stored. These tests use commands alone, so that no change inside the suite needs one here.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { releasedFile, releasedFiles } from "../../fixtures/released.ts";
import { commitAll } from "../../support/git.ts";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import { writeFiles } from "../../support/workspace.ts";
import { complete, opener, told } from "./support.ts";

const RELEASE = "0.2.0";
const open = opener(RELEASE);
const finish = (id: number) => call("goal_plan", { steps: [{ id, status: "done", note: "Written" }] });
const write = (path: string, content = "") => call("write", { path, content });

/** The project as it was when the goals began. Committed, it is the git tree that they recorded. */
const files = {
  "src/cart.js": "export const total = 2;\n",
  "test/cart.test.js": 'test("adds", () => {});\n',
  "test/old.test.js": 'test("rounds", () => {});\n',
  "check.sh": "test -f done.txt\n",
  "prices.lock": "tea 2\n",
};

function expectAll(text: string, facts: string[]) {
  for (const fact of facts) expect(text).toContain(fact);
}

test("a blocked goal keeps its question, plan, budgets and claim, and completes under its checks", async () => {
  const { pi, server, workspace } = await open("blocked-goal", {
    files,
    script: byModel({
      main: inTurn(
        finish(3),
        write("prices.lock", "tea 3\n"),
        complete,
        write("prices.lock", files["prices.lock"]),
        complete,
        write("done.txt"),
        complete,
        "Done.",
      ),
      oracle: () => '{"met": true, "missing": [], "summary": "Ported."}',
    }),
  });
  commitAll(workspace.cwd);
  const status = await told(pi, "/goal status");
  expect(status).toMatch(/^Goal paused.*Which grammar should I follow\?/);
  expectAll(status, ["port the parser", "$0.028 of $5.00", "9k of 2M", "4 of 50 turns", "of 2h"]);
  expect(status).toMatch(/done\W+lexer.*Tokens match.*done\W+printer.*Prints cents.*todo\W+document it/s);
  expect(status).toMatch(/prices\.lock.*passed.*sh check\.sh.*failed.*scripted\/oracle/s);

  expect(await told(pi, "/goal resume", /Goal complete/)).toMatch(/1 file changed.*done\.txt/);
  expect(server.to("main")[3].last.text).toContain("prices.lock");
  expect(server.to("main")[5].last.text).toContain("sh check.sh");
  const [audit, ...others] = server.to("oracle");
  expect([audit.body.reasoning_effort, others]).toEqual(["low", []]);
  expectAll(audit.raw, ["Keep the prices in cents.", "I would port it by hand."]);
});

test("a goal that spent its budget keeps its used consultation, and goes on with a higher one", async () => {
  const { pi, server } = await open("paused-goal", { script: () => call("bash", { command: "false" }) });
  expect(await told(pi, "/goal status")).toMatch(/^Goal paused.*budget of 7 turns.*\$0\.058.*7 of 7 turns/s);
  expect(await told(pi, "/goal resume")).toContain("/goal resume --max-turns 14");
  expect(server.requests).toEqual([]);
  await told(pi, "/goal resume --max-turns 30", /Goal paused/);
  expect(server.requests[0].raw).toContain("Run the migration first.");
  expect(server.to("oracle")).toEqual([]);
  server.script = inTurn(complete, "Done.");
  await told(pi, "/goal resume", /Goal complete/);
});

test("a complete goal keeps its steps, its changed files, each claim and what was flagged", async () => {
  const { pi } = await open("complete-goal");
  expect(await told(pi, "/goal status")).toMatch(/^Goal complete.*\$0\.077.*Flagged.*old\.test\.js was deleted/s);
  const report = await told(pi, "/goal log");
  expectAll(report, ["tidy the cart", "It says ok", "The name is fine", "2 files changed, +1 -1", "`done.txt`"]);
  expect(report).toMatch(/rejected.*was deleted.*rejected.*No word on rounding.*passed.*The file is there\./s);
});

test.each([
  ["handed-off-goal", "handed-off-again"],
  ["handed-off-again", "continued-goal"],
])("the session %s names the next one, and does not resume", async (name, next) => {
  const { pi, server } = await open(name);
  expect(await told(pi, "/goal status")).toMatch(new RegExp(`^Goal handed off.*${next}\\.jsonl`, "s"));
  expect(await told(pi, "/goal resume")).toContain("later session");
  expect(server.requests).toEqual([]);
});

test("the third session of a goal keeps the chain, and hands the plan and the user's words on", async () => {
  const script = inTurn(finish(3), call("goal_handoff", { prompt: "Only the claim is left." }), complete, "Done.");
  const { pi, server } = await open("continued-goal", { script });
  expect(await told(pi, "/goal status")).toMatch(/^Goal interrupted.*port the compiler.*5 of 40 turns.*Session 3/s);
  expect(await told(pi, "/goal log")).toMatch(/Session 1.*The lexer is ported.*Session 2.*The printer is ported/s);
  await told(pi, "/goal resume", /Goal complete/);
  expect(server.requests[0].raw).toContain("The printer is ported. The manual is next.");
  expectAll(server.requests[2].raw, ["Only the claim is left.", "Never use unsafe code.", "In Rust", "Prints trees"]);
});

test("a new Pi points to the unfinished goals that are noted in its session folder", async () => {
  const { pi: first, workspace, restart } = await open("open-thread");
  const folder = join(first.session.sessionManager.getSessionDir(), "unfinished-goals");
  for (const [path, text] of Object.entries(releasedFiles("sessions/unfinished-goals/*", RELEASE, workspace.home)))
    writeFiles(folder, { [basename(path)]: text });
  const pi = await restart();
  await expect.poll(() => pi.notices.join("\n")).toContain("unfinished goal");
  expectAll(pi.notices.join("\n"), ["Which grammar should I follow?", "--max-turns 14", "port the compiler"]);
});

test("a thread reopens at its depth, and dismissing it keeps the merged one and the cost", async () => {
  const { pi, server, stored } = await open("open-thread");
  expect(pi.statuses.get("sidekicks:qq")).toContain("depth 1");
  await pi.send("/nvm");
  await expect.poll(stored).not.toMatch(/where is the cart|The total is 2|It is a constant/);
  expect(pi.cost()).toBeCloseTo(0.034914, 9);
  await pi.send("go on");
  expect(server.requests[0].raw).toMatch(/why cents\?.*A cent is exact\./);
  expect(server.requests[0].raw).not.toContain("where is the cart");
});

test("the oracle's reports keep their cost, reach the conversation, and can be followed up", async () => {
  const { pi, server } = await open("oracle-reports", {
    settings: { defaultTools: ["+codemode"] },
    script: byModel({ oracle: () => "REPORT" }),
  });
  expect(pi.cost()).toBeCloseTo(0.05172, 9);
  await told(pi, "/oracle --continue and the tests?", /REPORT/);
  expect(server.requests[0].raw).toMatch(/why is the total 2.*is a constant.*can it change.*Nothing can change it/);
  await pi.send("go on");
  expect(server.to("main")[0].raw).toMatch(/The total is exported.*The total is a constant.*Nothing can change it/);
});

/** The released settings and agent folder, with the skills and the embedding model that they were written for. */
async function releasedSetup() {
  const embedded: string[] = [];
  const respond = async (request, response) => {
    const { input }: any = await json(request);
    embedded.push(...input);
    const vectorOf = (text) => [
      ...[/pdf/i, /sql/i, /chore/i].map((axis) => +axis.test(text)),
      0.3 + text.length / 2000,
    ];
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: vectorOf(text) })) }));
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${(server.address() as any).port}/v1`;
  const chores = Array.from({ length: 26 }, (_, index) => [
    `chore-${index}`,
    `Handles household chore number ${index}, with a checklist of the steps and the supplies that each one needs`,
  ]);
  const options = {
    agentFiles: { "settings.json": releasedFile("settings.json", RELEASE), ...releasedFiles("sidekicks/*/*", RELEASE) },
    skills: {
      "sql-tuning": "Speed up slow SQL queries with indexes",
      "docker-images": "Write a Dockerfile and shrink container images",
      "release-notes": "Draft release notes from the commit log",
      ...Object.fromEntries(chores),
    },
    extensions: [(pi) => pi.registerProvider("local", { baseUrl, apiKey: "none" })],
  };
  return { options, embedded };
}

test("a routed session keeps its role and its picks, and returns to the user's own model", async () => {
  const choose = (role) => JSON.stringify({ skills: ["sql-tuning", "docker-images"], role, reasoning: "It fits." });
  const { options } = await releasedSetup();
  const { pi, server } = await open("scout-route", {
    ...options,
    script: byModel({ small: inTurn(choose(null), choose("default")) }),
  });
  await pi.send("carry on with the queries");
  await pi.send("rename a column");
  expect(server.requests.map(({ model }) => model)).toEqual(["small", "oracle", "small", "main"]);
  const offered = server.to("main")[0].raw.match(/[\w-]+(?=\/SKILL\.md)/g)!;
  expect(offered.filter((name) => /sql|docker|release/.test(name)).sort()).toEqual(["release-notes", "sql-tuning"]);
});

test("the settings, the pins and the saved embeddings apply, with no warning", async () => {
  const { options, embedded } = await releasedSetup();
  const { pi, workspace } = await usePi({ ...options, files, script: byModel({ main: inTurn(complete, "Done.") }) });
  await expect
    .poll(() => told(pi, "/scout"))
    .toMatch(/Embeddings: local\/tiny\nPinned: release-notes\nHidden: docker-images/);
  expect(embedded.filter((text) => /household chore|slow SQL/.test(text))).toEqual([]);
  expect(await told(pi, "/sidekicks")).not.toMatch(/The setting/);
  await told(pi, "/goal tidy up", /Goal complete/);
  expect(await told(pi, "/goal status")).toMatch(/of \$10\.00.*of 77 turns.*prices\.lock/s);
  await expect.poll(() => existsSync(join(workspace.cwd, "stopped.json"))).toBe(true);
});

test("a user who was told that scout is idle is not told again", async () => {
  const agentFiles = releasedFiles("sidekicks/scout-idle-told", RELEASE);
  const { pi } = await usePi({ agentFiles, skills: { one: "Does one thing" } });
  await pi.send("hello there, friend");
  expect(pi.notices).toEqual([]);
});
