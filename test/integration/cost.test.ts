import { appendFileSync, globSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SpendLedger } from "../../src/base/spend-ledger.ts";
import { usePi, useWorkspace } from "../support/harness.ts";
import { call, inTurn } from "../support/model-server.ts";
import { runPi } from "../support/pi-process.ts";
import { startTerminal } from "../support/pi-terminal.ts";
import { until } from "../support/until.ts";
import { announced, complete, work } from "./goal/support.ts";
import { isSide } from "./qq/support.ts";

/** $0.30 on the main model, and $1.00 on the oracle. */
const usage = { input: 100_000, output: 0 };

async function cost(pi, period = "") {
  await pi.submit(`/sidekicks cost ${period}`);
  return pi.notices.pop();
}

function noon(daysAgo: number) {
  const today = new Date();
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo, 12).getTime();
}

function spend(agentDir: string, ...lines: [at: number, system: string, project: string, cost: number][]) {
  const ledger = new SpendLedger(agentDir);
  for (const [at, system, project, cost] of lines) ledger.add({ at, system, project, cost, tokens: cost * 1000 });
}

test("the cost is the provider's bill, when side threads are dismissed and merged during a goal", async () => {
  const goal = inTurn(work(), call("goal_pause", { reason: "CI", waitSeconds: 600 }), complete, { text: "Done." });
  const side = inTurn(call("read", { path: "work.txt" }), { text: "An answer." });
  const { pi, server, workspace } = await usePi({
    script: async (request) => {
      const script = request.model === "oracle" ? () => ({ text: "REPORT" }) : isSide(request) ? side : goal;
      return { ...((await script(request)) as object), usage };
    },
    agentFiles: { "pi-escalate.json": '{ "model": "scripted/oracle" }' },
  });
  await pi.submit("/goal port it");
  await announced(pi, "Goal waiting");
  for (const line of ["/qqro What is in it?", "/nvm", "/qq Why?", "/btw How?", "/merge", "/oracle Sure?"])
    await pi.send(line);
  await until(() => pi.notices.includes("REPORT"));
  await pi.submit("/goal resume");
  await announced(pi, "Goal complete");

  const requests = server.requests.length;
  const text = await cost(pi);
  expect(workspace.bill()).toBeCloseTo(3.4);
  expect(text).toMatch(/^\$3\.40 and 900k tokens in the last 7 days\n/);
  for (const row of ["goal: $1.20, 400k", "qq: $1.20, 400k", "escalate: $1.00, 100k", "project: $3.40, 900k"])
    expect(text).toContain(row);
  expect(server.requests).toHaveLength(requests);
});

test("the user's own prompts are not in the cost, and a side question that fails after it is billed is", async () => {
  const { pi } = await usePi({
    script: (request) => ({ text: "ok", usage, stop: isSide(request) ? "error" : undefined }),
  });
  await pi.send("hello");
  expect(await cost(pi)).toBe("The sidekicks spent nothing in the last 7 days.");
  await pi.send("/qq Why?");
  expect(await cost(pi)).toMatch(/^\$0\.30 /);
});

test("a period counts whole local days, and a damaged line of the ledger costs that line alone", async () => {
  const { pi, workspace } = await usePi();
  const firstMoment = new Date(noon(2)).setHours(0);
  spend(
    workspace.agentDir,
    [firstMoment - 1, "scout", "/work/old", 8],
    [firstMoment, "goal", "/home/api", 1],
    [Date.now(), "qq", "/work/api", 2],
    [Date.now(), "goal", "/work/web\x1b[2J\nsite", 4],
  );
  for (const file of globSync(join(workspace.agentDir, "sidekicks/spend/*"))) appendFileSync(file, '\n{"at":17');
  const [summary, systems, projects, days] = (await cost(pi, " 3D ")).split("\n\n");
  expect([summary, systems, projects]).toEqual([
    "$7.00 and 7k tokens in the last 3 days",
    "By system\n  goal: $5.00, 5k tokens\n  qq: $2.00, 2k tokens",
    "By project\n  web site: $4.00, 4k tokens\n  api in /work: $2.00, 2k tokens\n  api in /home: $1.00, 1k tokens",
  ]);
  expect(days.match(/(?<=^ {2}\w{3} \d+ \w{3}: )\$[\d.]+/gm)).toEqual(["$6.00", "$0.00", "$1.00"]);
  expect(await cost(pi, "1")).toMatch(/^\$6\.00 and 6k tokens today/);
  expect(await cost(pi)).toMatch(/^\$15\.00 /);
  for (const period of ["0d", "367d", "24h", "-1"]) expect(await cost(pi, period)).toContain("from 1 to 366 days");
  for (const line of ["/sidekicks help", "/sidekicks cost --help"]) {
    await pi.submit(line);
    expect(pi.notices.pop()).toMatch(/^\/sidekicks cost \[7d\] +Show what/m);
  }
});

test("the cost is text under pi -p, and a chart that fits 30 columns in the terminal", async () => {
  const workspace = await useWorkspace();
  spend(workspace.agentDir, [Date.now(), "goal", "/work/a-long-project-name", 120], [noon(1), "qq", "/work/api", 60]);
  expect(await runPi(workspace, ["-p", "/sidekicks cost"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\$180\.00 and 180k tokens/),
  });

  const terminal = await startTerminal(workspace);
  await terminal.type("/sidekicks co");
  await terminal.see("Show what the sidekicks spent");
  await terminal.press("Tab", "Enter");
  await terminal.see(/goal +\$120\.00 █{30} +120k tokens\n qq +\$60\.00 █{15} +60k tokens/);
  await terminal.resize(30, 30);
  await terminal.see(/a-long-proj… \$120\.00 █{7}\n api +\$60\.00 █{4}\n/);
  await terminal.press("Escape");
  await terminal.lose("By system");
  expect(workspace.server.requests).toEqual([]);
});
