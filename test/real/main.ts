// `npm run test:real`: the four systems in the real Pi, on a real model. See docs/compatibility.md.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { writeFiles } from "../support/workspace.ts";
import { COST_LIMIT, type Driver, startDriver, Unbounded } from "./driver.ts";
import { checkExchanges, transcript } from "./exchanges.ts";
import { createReport, PROMISES } from "./findings.ts";
import { FLOWS } from "./flows.ts";
import { FOLDER, LOCAL_MODELS, setUp } from "./set-up.ts";
import { localTarget, ownTarget, type Target } from "./target.ts";

const USAGE = `Usage: npm run test:real -- [--only ${Object.keys(FLOWS).join(",")}] [--strict] [--large]
       npm run test:real -- provider/model [--only …] [--yes]`;

/** What a pass may send and receive, with room for a model that takes more steps than the local one. */
const ESTIMATE = { input: 150_000, output: 10_000 };

const TRANSCRIPTS = join(FOLDER, "transcripts");
const report = createReport();

function readArguments() {
  const flag = { type: "boolean" } as const;
  const options = { only: { type: "string" }, strict: flag, large: flag, yes: flag, help: flag } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const flows = values.only?.split(",").map((name) => name.trim().toLowerCase()) ?? Object.keys(FLOWS);
  const unknown = flows.find((name) => !Object.hasOwn(FLOWS, name));
  if (unknown !== undefined) throw new Error(`There is no flow "${unknown}".\n${USAGE}`);
  const [model, ...more] = positionals;
  if (more.length > 0 || (model && (!model.includes("/") || values.strict || values.large))) throw new Error(USAGE);
  return { ...values, flows, model };
}

async function confirmCost({ model: { provider, id, cost } }: Driver, agreed?: boolean) {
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

async function runPass(target: Target, flows: string[], approve?: (pi: Driver) => Promise<void>) {
  const pi = await startDriver(target);
  try {
    await approve?.(pi);
    for (const flow of flows) {
      const findings = report.of(target.title, flow);
      const started = Date.now();
      await pi.reset();
      try {
        await FLOWS[flow](pi, findings);
        findings.promise(PROMISES.bounded, true, "");
      } catch (error) {
        if (!(error instanceof Unbounded)) throw error;
        findings.promise(PROMISES.bounded, false, error.message);
      } finally {
        writeFiles(TRANSCRIPTS, { [`${target.title.replace(/\W+/g, "-").toLowerCase()}-${flow}.md`]: transcript(pi) });
      }
      await checkExchanges(pi, findings);
      const seconds = Math.round((Date.now() - started) / 1000);
      console.error(`${target.title}, ${flow}: ${pi.exchanges().length} requests, ${seconds} s`);
    }
  } finally {
    await pi.workspace.close();
    await target.close?.();
  }
}

async function main() {
  const { flows, model, strict, large, yes, help } = readArguments();
  if (help) return console.log(USAGE);
  rmSync(TRANSCRIPTS, { recursive: true, force: true });
  if (model) return runPass(ownTarget(model), flows, (pi) => confirmCost(pi, yes));
  const file = await setUp(large ? LOCAL_MODELS.large : LOCAL_MODELS.small);
  for (const isStrict of strict ? [true] : [false, true]) await runPass(await localTarget(file, isStrict), flows);
}

// A run that fails or is stopped still shows what it has found.
process.once("exit", () => {
  if (report.hasBegun()) console.log(`\n${report.text()}\n\nThe transcripts are in .real/transcripts/.`);
});
// Other exit handlers end llama-server and Pi.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
await main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
process.exitCode = report.problems.length > 0 ? 1 : 0;
