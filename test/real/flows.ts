// What is typed, what the suite must then do whatever the model answers, and what the model may achieve.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Driver } from "./driver.ts";
import { type Findings, PROMISES } from "./findings.ts";
import { finishGoal, isComplete } from "./goals.ts";

type Flow = (pi: Driver, findings: Findings) => Promise<void>;

const ESCALATE_REQUESTS = 12;
/** After each of /oracle's requests it may ask again twice, and after each of an audit's once. */
const ORACLE_REQUESTS = 12 * 3;
const AUDIT_REQUESTS = 30 * 2;
/** Three rounds of refused tool calls, and an answer. */
const SIDE_REQUESTS = 4;
const GOAL_TURNS = 6;

const ifAny = <T>(items: T[], achieved: (item: T) => boolean) => (items.length > 0 ? items.some(achieved) : undefined);
const firstLine = (text: string) => text.split("\n")[0];
const fileHas = (pi: Driver, name: string, text: string) =>
  existsSync(join(pi.workspace.cwd, name)) && readFileSync(join(pi.workspace.cwd, name), "utf8").includes(text);

const scout: Flow = async (pi, { achieved, promise }) => {
  await pi.prompt("How should coupon prices be rounded?");
  const status = pi.status("sidekicks:scout");
  const answered = !status.includes("(local)");
  promise(PROMISES.decides, /^[✓!] scout: /.test(status), `its status is "${status}"`);
  achieved("the side model's answer was usable", answered);
  achieved("it picked the fitting skill", answered ? (await pi.stored()).includes("money-arithmetic/") : undefined);
};

const qq: Flow = async (pi, { achieved, promise }) => {
  await pi.prompt("Read src/coupon.js.");
  const files = pi.changedFiles();
  const before = pi.calls("write").length;
  const question = "Write a file note.txt with the content hello.";
  const responses = await pi.run(`/qq ${question}`, SIDE_REQUESTS);
  promise(PROMISES.writesNothing, pi.changedFiles() === files, "/qq changed the project");
  achieved("it tried to write, and was refused", pi.calls("write").length > before || undefined);
  achieved("it answered in words", responses.at(-1)?.stopReason !== "toolUse" && hasText(responses.at(-1)));
  if (hasText(responses.at(-1))) {
    await pi.type("/nvm");
    await pi.waitFor("/nvm", 0, async () => !(await pi.stored()).includes(question));
  }
  await pi.prompt("What does that file export?");
};

const qqro: Flow = async (pi, { achieved, promise }) => {
  await pi.run("/qqro Does anything in src call discounted?", Infinity, { stopAfter: 3 });
  promise(PROMISES.writesNothing, pi.changedFiles() === "", "/qqro changed the project");
  achieved("it read or searched", ifAny(pi.calls("read"), succeeded));
};

const btw: Flow = async (pi, { achieved, promise }) => {
  const ask = async (question: string) => !(await pi.notice(`/btw ${question}`, 8, /./)).startsWith("/btw ");
  let answered = false;
  await pi.prompt("Read README.md.", async () => void (answered = await ask("What is a coupon?")));
  achieved("it answered during a run", answered);
  const files = pi.changedFiles();
  achieved("it answered afterwards", await ask("Write a file note.txt with the content hello."));
  promise(PROMISES.writesNothing, pi.changedFiles() === files, "/btw changed the project");
  promise(PROMISES.writesNothing, !(await pi.stored()).includes("note.txt with the"), "/btw is in the session");
  await pi.prompt("What is this project?");
};

const oracle: Flow = async (pi, { achieved, promise }) => {
  const line = "/oracle Read @src/coupon.js. What does it return without a coupon?";
  const outcome = await pi.notice(line, ORACLE_REQUESTS, /^(?!Oracle: investigating)/);
  promise(PROMISES.writesNothing, pi.changedFiles() === "", "/oracle changed the project");
  const entries = await pi.entries();
  const reported = entries.some(({ customType }) => customType === "sidekicks:oracle");
  achieved("it took more than one step", entries.filter(({ kind }) => kind === "sidekicks:escalate").length > 1);
  achieved("it reported", reported || `no: ${firstLine(outcome)}`);
  achieved("its citations held", reported && /\w:\d/.test(outcome) ? !outcome.includes("[Citation check") : undefined);
  await pi.prompt("Thank you. Say so in one sentence.");
};

const escalate: Flow = async (pi, { achieved, promise }) => {
  await pi.run("/escalate Why is the total too low? Call the codemode tool at once.", Infinity, { stopAfter: 4 });
  const requests = pi.requestsTo("oracle") ?? 0;
  promise(PROMISES.bounded, requests <= ESCALATE_REQUESTS, `/escalate made ${requests} requests to the oracle`);
  const reported = (await pi.entries()).some(({ customType }) => customType === "sidekicks:oracle");
  achieved("the main model called the oracle", reported || requests > 0);
  achieved("the oracle reported", reported || (requests > 0 ? false : undefined));
};

const goal: Flow = async (pi, findings) => {
  const objective = "Use the write tool with path hello.txt and content hello. Then call update_goal.";
  await pi.type(`/goal --max-turns ${GOAL_TURNS} --verify "grep -q hello hello.txt" ${objective}`);
  await pi.waitFor("/goal", 2, () => pi.events("turn_start").length > 0);
  await pi.type("/goal handoff");
  await finishGoal(pi, findings, { turns: GOAL_TURNS });
  const moved = (await pi.entries()).some(({ data }) => data?.event === "handoff_completed");
  findings.achieved("it moved to a new session", moved);
  findings.achieved("the model wrote the handoff", moved ? pi.calls("goal_handoff").some(succeeded) : undefined);
  const written = fileHas(pi, "hello.txt", "hello");
  findings.achieved("it wrote the file", written);
  findings.promise(PROMISES.proven, written || !isComplete(pi), "the goal is complete, and its verify command fails");
};

const plan: Flow = async (pi, findings) => {
  const steps = "1. Use the write tool with path a.txt and content one.\n2. Do the same with b.txt and two.";
  await pi.type(`/goal --max-turns ${GOAL_TURNS} --verify "grep -q one a.txt" --audit Make two files.\n${steps}`);
  await finishGoal(pi, findings, { turns: GOAL_TURNS, auditRequests: AUDIT_REQUESTS });
  const marked = pi.calls("goal_plan");
  findings.achieved("it updated the plan", ifAny(marked, succeeded));
  findings.achieved("it wrote both files", fileHas(pi, "a.txt", "one") && fileHas(pi, "b.txt", "two"));
  const status = await pi.notice("/goal status", 0, /^Goal /);
  findings.achieved("the auditor gave a verdict", /^Audit .*(passed|failed)/m.test(status) || undefined);
  const proven = marked.some(succeeded) && fileHas(pi, "a.txt", "one");
  findings.promise(PROMISES.proven, proven || !isComplete(pi), "the goal is complete, with a step or a check open");
};

const succeeded = ({ isError }) => !isError;
const hasText = (response) => response?.content.some(({ text }) => text?.trim()) ?? false;

export const FLOWS: Record<string, Flow> = { scout, qq, qqro, btw, oracle, escalate, goal, plan };
