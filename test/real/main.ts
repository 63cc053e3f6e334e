// `npm run test:real`: the four systems in the real Pi, on a real model. See docs/dev/testing.md.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { writeFiles } from "../support/workspace.ts";
import { COST_LIMIT, type Driver, startDriver, Unbounded } from "./driver.ts";
import { checkExchanges, transcript } from "./exchanges.ts";
import { createReport, type Findings, PROMISES } from "./findings.ts";
import { FLOWS } from "./flows.ts";
import { type Attempt, attemptJob, describeAttempts, JOBS, judgeJob, type Way, WAYS } from "./jobs.ts";
import { LOCAL_MODELS } from "./local-models.ts";
import { FOLDER } from "./set-up.ts";
import { localTarget, ownTarget, type Target } from "./target.ts";

const PARTS = [...Object.keys(FLOWS), ...Object.keys(JOBS)];

const USAGE = `Usage: npm run test:real -- [--only PART,…] [--way bare|goal] [--strict] [--large]
       npm run test:real -- provider/model [--only PART,…] [--way bare|goal] [--yes]
Flows: ${Object.keys(FLOWS).join(", ")}
Jobs: ${Object.keys(JOBS).join(", ")}, or "jobs" for all. Each runs on bare Pi and as a goal, unless --way names one.
LLAMA_SERVER names a llama-server to use in place of conda-forge's.`;

/** What a pass may send and receive, with room for a model that takes more steps than the local one. */
const ESTIMATE = { input: 250_000, output: 15_000 };

const TRANSCRIPTS = join(FOLDER, "transcripts");
const report = createReport();
const attempts: Attempt[] = [];

function readArguments() {
  const flag = { type: "boolean" } as const;
  const text = { type: "string" } as const;
  const options = { only: text, way: text, strict: flag, large: flag, yes: flag, help: flag } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [model, ...more] = positionals;
  if (more.length > 0 || (model && (!model.includes("/") || values.strict || values.large))) throw new Error(USAGE);
  // The jobs are for a model that can finish, so the small one gets them only on request.
  const usual = model || values.large ? PARTS : Object.keys(FLOWS);
  const named = values.only?.split(",").map((name) => name.trim().toLowerCase());
  const parts = named?.flatMap((name) => (name === "jobs" ? Object.keys(JOBS) : name)) ?? usual;
  const unknown = parts.find((name) => !PARTS.includes(name));
  if (unknown !== undefined) throw new Error(`There is no flow or job "${unknown}".\n${USAGE}`);
  const ways = (Object.keys(WAYS) as Way[]).filter((way) => way === (values.way?.trim().toLowerCase() ?? way));
  if (ways.length === 0) throw new Error(`There is no way "${values.way}".\n${USAGE}`);
  const [flows, jobs] = [Object.keys(FLOWS), Object.keys(JOBS)].map((all) =>
    all.filter((name) => parts.includes(name)),
  );
  return { ...values, flows, jobs, ways, model };
}

async function confirmCost(target: Target, agreed?: boolean) {
  const { model, workspace } = await startDriver(target, { bare: true });
  await workspace.close();
  const { provider, id, cost } = model;
  const dollars = (ESTIMATE.input * cost.input + ESTIMATE.output * cost.output) / 1e6;
  const price = dollars > 0 ? `about $${dollars.toFixed(2)} at its listed prices` : "at no price that Pi knows";
  console.log(`This may send ${provider}/${id} ${ESTIMATE.input} tokens and get ${ESTIMATE.output}, ${price}.`);
  if (dollars > 0) console.log(`It stops once it has spent $${COST_LIMIT}.`);
  if (agreed) return;
  if (!process.stdin.isTTY) throw new Error("Nothing was sent. Add --yes to go on.");
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question("Go on? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error("Nothing was sent.");
}

/** Runs a flow or a job in a new session, checks its requests, and keeps its transcript. */
async function runPart(target: Target, pi: Driver, name: string, play: (findings: Findings) => Promise<unknown>) {
  const findings = report.of(target.title, name);
  const started = Date.now();
  await pi.reset();
  try {
    await play(findings);
    findings.promise(PROMISES.bounded, true, "");
  } catch (error) {
    if (!(error instanceof Unbounded)) throw error;
    findings.promise(PROMISES.bounded, false, error.message);
  } finally {
    writeFiles(TRANSCRIPTS, { [`${`${target.title} ${name}`.replace(/\W+/g, "-").toLowerCase()}.md`]: transcript(pi) });
  }
  await checkExchanges(pi, findings);
  const seconds = Math.round((Date.now() - started) / 1000);
  console.error(`${target.title}, ${name}: ${pi.exchanges().length} requests, ${seconds} s`);
  return findings;
}

async function runPass(target: Target, { flows, jobs, ways }: { flows: string[]; jobs: string[]; ways: Way[] }) {
  if (flows.length > 0) {
    const pi = await startDriver(target, { sample: true });
    for (const flow of flows) await runPart(target, pi, flow, (findings) => FLOWS[flow](pi, findings));
    await pi.workspace.close();
  }
  for (const way of jobs.length > 0 ? ways : []) {
    const pi = await startDriver(target, { bare: way === "bare" });
    for (const job of jobs) {
      const findings = await runPart(target, pi, `${job} ${WAYS[way]}`, (found) =>
        attemptJob(pi, JOBS[job], way, found),
      );
      attempts.push(judgeJob(pi, JOBS[job], way, findings));
    }
    await pi.workspace.close();
  }
  await target.close?.();
}

async function main() {
  const { model, strict, large, yes, help, ...parts } = readArguments();
  if (help) return console.log(USAGE);
  if (model) await confirmCost(ownTarget(model), yes);
  rmSync(TRANSCRIPTS, { recursive: true, force: true });
  if (model) return runPass(ownTarget(model), parts);
  const local = large ? LOCAL_MODELS.large : LOCAL_MODELS.small;
  await runPass(await localTarget(local, strict ?? false), parts);
  // The flows test the template. A second attempt at a job would only blur its figures.
  if (!strict && parts.flows.length > 0) await runPass(await localTarget(local, true), { ...parts, jobs: [] });
}

// A run that fails or is stopped still shows what it has found.
process.once("exit", () => {
  const paragraphs = [report.text(), describeAttempts(attempts), "The transcripts are in .real/transcripts/."];
  if (report.hasBegun()) console.log(`\n${paragraphs.filter(Boolean).join("\n\n")}`);
});
// Other exit handlers end llama-server and Pi.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
await main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
process.exitCode = report.problems.length > 0 ? 1 : 0;
