// Opens what release 0.1.0 stored. These tests use commands alone, so that no change inside the suite needs one here.
import { expect, test } from "vitest";
import { releasedFile } from "../../fixtures/released.ts";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn } from "../../support/model-server.ts";
import type { WorkspaceOptions } from "../../support/workspace.ts";
import { complete, opener, told } from "./support.ts";

const open = opener("0.1.0");

function releasedSettings(): WorkspaceOptions {
  const chores = Array.from({ length: 29 }, (_, index) => [
    `chore-${index}`,
    `Handles household chore number ${index}, with a checklist of the steps and the supplies that each one needs`,
  ]);
  return {
    settings: JSON.parse(releasedFile("settings.json")),
    agentFiles: { "pi-escalate.json": releasedFile("pi-escalate.json") },
    skills: { "sql-tuning": "Speed up slow SQL queries with indexes", ...Object.fromEntries(chores) },
  };
}

test("a paused goal keeps its reason, totals and every flag, and completes under them", async () => {
  const { pi, server } = await open("paused-goal", {
    settings: { goal: { retryDelaySeconds: 1 } },
    script: byModel({
      main: inTurn({ status: 503 }, complete, call("write", { path: "done.txt", content: "" }), complete, "Done."),
      oracle: () => '{"met": true, "missing": [], "summary": "Ported."}',
    }),
  });
  const status = await told(pi, "/goal status");
  expect(status).toMatch(/^Goal paused.*Which grammar should I follow\?/);
  for (const fact of ["port the parser", "$0.018 of $5.00", "5.6k of 2M", "3 of 50 turns", "of 2h"]) {
    expect(status).toContain(fact);
  }
  expect(status).toMatch(/test -f done\.txt.*failed/);

  await told(pi, "/goal resume", /Goal complete/);
  expect(server.to("main")[2].last.text).toContain("test -f done.txt");
  expect(server.to("oracle").map(({ body }) => body.reasoning_effort)).toEqual(["low"]);
});

test("a session that handed its goal off names the next one, and does not resume", async () => {
  const { pi, server } = await open("handed-off-goal");
  expect(await told(pi, "/goal status")).toMatch(/^Goal handed off.*continued-goal\.jsonl/s);
  expect(await told(pi, "/goal resume")).toContain("later session");
  expect(server.requests).toEqual([]);
});

test("the session after a handoff keeps the goal's lineage, limit and notes, and resumes", async () => {
  const { pi, server } = await open("continued-goal", { script: inTurn(complete, "Done.") });
  const status = await told(pi, "/goal status");
  expect(status).toMatch(/^Goal interrupted.*port the compiler.*of 40 turns.*Session 2.*handed-off-goal\.jsonl/s);
  await told(pi, "/goal resume", /Goal complete/);
  expect(server.requests[0].raw).toContain("The lexer is ported. The printer is next.");
});

test("a complete goal keeps its cost and its checks", async () => {
  const { pi } = await open("complete-goal");
  expect(await told(pi, "/goal status")).toMatch(/^Goal complete.*\$0\.028.*done\.txt.*passed.*The file is there\./s);
});

test("an open thread reopens, and dismissing it keeps the merged one and the cost", async () => {
  const { pi, server, stored } = await open("open-thread");
  const cost = pi.cost();
  await pi.send("/nvm");
  await expect.poll(stored).not.toMatch(/where is the cart|The total is 2/);
  expect(pi.cost()).toBeCloseTo(cost, 9);
  await pi.send("go on");
  expect(server.requests[0].raw).toMatch(/A cent is exact\..*It holds the total\./);
  expect(server.requests[0].raw).not.toContain("where is the cart");
});

test("the oracle's reports stay in the conversation", async () => {
  const { pi, server } = await open("oracle-report", { settings: { defaultTools: ["+codemode"] } });
  await pi.send("go on");
  expect(server.requests[0].raw).toMatch(/The total is a constant.*thanks.*The total is exported\./);
});

test("a routed session keeps its role and its pick, and returns to the user's own model", async () => {
  const choose = (role) => JSON.stringify({ skills: ["sql-tuning"], role, reasoning: "It fits." });
  const { pi, server } = await open("scout-route", {
    ...releasedSettings(),
    script: byModel({ small: inTurn(choose(null), choose("default")) }),
  });
  await pi.send("carry on with the queries");
  await pi.send("rename a column");
  expect(server.requests.map(({ model }) => model)).toEqual(["small", "oracle", "small", "main"]);
  expect(server.to("main")[0].raw.match(/sql-tuning\/SKILL\.md/g)).toHaveLength(1);
});

test("the settings and pi-escalate.json apply, with no warning", async () => {
  const { pi, server } = await usePi({
    ...releasedSettings(),
    script: byModel({ oracle: () => "REPORT", main: inTurn("ok", complete, "Done."), small: () => '{"skills": []}' }),
  });
  await pi.send("will do, captain");
  expect([server.to("small"), pi.notices]).toEqual([[], []]);
  expect(await told(pi, "/roles")).toMatch(/heavy: scripted\/oracle.*utility: scripted\/small.*review: .*low/s);
  await told(pi, "/oracle why?", /REPORT/);
  expect(server.to("oracle")[0].body.reasoning_effort).toBe("low");
  await told(pi, "/goal tidy up", /Goal complete/);
  expect(await told(pi, "/goal status")).toMatch(/of 77 turns.*handoff at 100k/s);
});
