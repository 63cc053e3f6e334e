// npm run bench -- [name ...] [routing data folder] [file of prompts]
import { resolve } from "node:path";

const BENCHMARKS = [
  "overhead",
  "views",
  "escalate",
  "oracle-cache",
  "qq",
  "goal",
  "goal-changes",
  "checkpoints",
  "goal-checks",
  "goals",
  "background",
  "task-files",
  "scout",
  "scout-routing",
];

const words = process.argv.slice(2);
const named = words.filter((word) => BENCHMARKS.includes(word));
const folders = words
  .filter((word) => !BENCHMARKS.includes(word))
  .map((word) => resolve(process.env.INIT_CWD ?? "", word));

for (const name of named.length > 0 ? named : BENCHMARKS) {
  console.log(`\n## ${name}\n`);
  await (await import(`./${name}.ts`)).run(folders);
}
