// Finding an answer again, and an answer that nobody is there to read.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeFolderAway } from "../../integration/host/support.ts";
import { isSide, sides } from "../../integration/qq/support.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { ROOT } from "../../support/workspace.ts";

/** The suite, on a clock that is as many seconds ahead as the file "ahead" says. */
const SUITE = `import { readFileSync } from "node:fs";
import { systemClock } from "${ROOT}src/base/clock.ts";
import sidekicks from "${ROOT}src/index.ts";
export default (pi) => sidekicks(pi, { ...systemClock, now: () => Date.now() + 1000 * Number(readFileSync("ahead", "utf8")) });`;

/** Queues a question behind a goal's first turn. */
async function askDuringGoal(settings = {}) {
  const gate = Promise.withResolvers<void>();
  const workspace = await useWorkspace({
    script: sides(undefined, inTurn({ text: "step one", until: gate.promise }, { text: "step two", until: forever })),
    files: { ahead: "0" },
    agentFiles: { "extensions/suite.ts": SUITE },
    settings,
  });
  const terminal = await startTerminal(workspace, { bare: true });
  await terminal.submit("/goal ship it");
  await terminal.see("step one");
  await terminal.submit("/qq why?");
  await terminal.see("qq question queued");
  await terminal.lose("esc pause");
  const skip = (seconds: number) => writeFileSync(join(workspace.cwd, "ahead"), `${seconds}`);
  return { terminal, workspace, skip, endTurn: gate.resolve, requests: workspace.server.requests };
}

test("an answer that holds a goal closes after two minutes, and /btw shows it again", async () => {
  const { terminal, skip, endTurn, requests } = await askDuringGoal();
  endTurn();
  await terminal.see(/closes.* in (2:00|1:5\d)/);
  await terminal.type("\x1b[I");
  skip(60);
  await terminal.see(/closes.* in (1:00|0:\d\d)/);
  skip(120);
  await terminal.see("step two");
  expect([requests.map(isSide), requests[2].raw.includes("SIDE-ANSWER")]).toEqual([[false, true, false], false]);
  await terminal.see("esc pause");
  await terminal.submit("/btw");
  expect(await terminal.see(/\? why\?\s+SIDE-ANSWER/)).not.toContain("esc pause");
});

test("if the disk fails as the countdown ends, the goal goes on once it works", async () => {
  const { terminal, workspace, skip, endTurn, requests } = await askDuringGoal();
  endTurn();
  await terminal.see("closes");
  const bringBack = takeFolderAway({ session: { sessionFile: workspace.sessionFiles()[0] } });
  skip(120);
  await terminal.see("could not be dropped");
  bringBack();
  await terminal.see("step two");
  expect(requests[2].raw).not.toContain("SIDE-ANSWER");
});

test.each(["Escape", "PageUp"])("%s stops the countdown, and the answer stays", async (key) => {
  const { terminal, endTurn, requests } = await askDuringGoal();
  endTurn();
  await terminal.see("closes");
  await terminal.press(key);
  expect(await terminal.see("qq side answer")).toContain("SIDE-ANSWER");
  expect(requests).toHaveLength(2);
});

test.each([
  ["after a key since the question", {}, ["Left"]],
  ["with the setting off", { qq: { countdown: false } }, []],
])("there is no countdown %s", async (_name, settings, keys) => {
  const { terminal, endTurn } = await askDuringGoal(settings);
  for (const key of keys) await terminal.press(key);
  endTurn();
  expect(await terminal.see(/qq side answer|closes/)).not.toContain("closes");
});

test("a dismissed answer is browsed to, and asked again with files", async () => {
  const side = inTurn(
    "QQ-ANSWER",
    "BTW-ANSWER",
    call("read", { path: "?grep=needle" }),
    ({ last }) => `Found ${last.text}`,
  );
  const workspace = await useWorkspace({ script: sides(side), files: { "a.txt": "needle" } });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/btw");
  await terminal.see("no side answer to reopen");
  await terminal.submit("/qq where?");
  const screen = await terminal.see("qq side answer");
  expect(screen.match(/follow-up|side question/g)).toEqual(["follow-up"]);
  await terminal.press("Escape");
  await terminal.see("/btw shows the answer again");
  await terminal.submit("/btw what?");
  await terminal.see(/answer 2 of 2.*BTW-ANSWER.*f follow-up/s);
  await terminal.press("Left");
  await terminal.see(/answer 1 of 2.*QQ-ANSWER/s);
  await terminal.type("r");
  await terminal.see(/answer 3 of 3.*\? where\?\s+· searched for needle\s+Found a.txt:1: needle/s);
});

test("a handoff that closes the /btw panel says how to get the answer back", async () => {
  const gate = Promise.withResolvers<void>();
  const handoff = { ...call("goal_handoff", { prompt: "Go on." }), until: gate.promise };
  const workspace = await useWorkspace({ script: sides(() => "Because.", inTurn(handoff, { until: forever })) });
  const terminal = await startTerminal(workspace);
  await terminal.submit("/goal ship it");
  await expect.poll(() => workspace.server.requests).toHaveLength(1);
  await terminal.submit("/btw why?");
  await terminal.see("Because.");
  gate.resolve();
  await terminal.see("The handoff closed the side answer. /btw opens it again.");
  await terminal.submit("/btw");
  await terminal.see("Because.");
});

test("a question that a goal keeps waiting says so and offers /btw, also on a narrow terminal", async () => {
  const { terminal } = await askDuringGoal();
  await terminal.see("It waits until this run has made all its tool calls.");
  await terminal.resize(30, 30);
  await terminal.see(/It\s+waits\s.*\/btw\s+answers\s+at\s+once\..*─ qq queued/s);
});

test("every question of a long /btw chain ends within Anthropic's 20 blocks of the cached main request", async () => {
  let answers = 0;
  const script = sides(() => `ANSWER-${++answers}.`);
  const workspace = await useWorkspace({ script, provider: { api: "anthropic-messages" } });
  const terminal = await startTerminal(workspace);
  await terminal.submit("hello");
  await terminal.see("main answer");
  for (let n = 1; n <= 12; n++) {
    await terminal.submit(n === 1 ? "/btw question 1" : `fquestion ${n}`);
    await terminal.see(new RegExp(`ANSWER-${n}\\..*f follow-up`, "s"));
  }
  const [main, ...chain] = workspace.server.requests;
  expect(chain.every((request) => extendsRequest(main, request))).toBe(true);
  expect(Math.max(...chain.map(({ transcript }) => transcript.length)) - main.transcript.length).toBeLessThan(20);
  const inOrder = Array.from({ length: 11 }, (_, n) => `question ${n + 1}.*ANSWER-${n + 1}`).join(".*");
  expect(chain.at(-1)!.raw).toMatch(new RegExp(inOrder));
});
