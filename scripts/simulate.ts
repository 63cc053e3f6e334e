// npm run simulate -- [count] [first seed]
import { playSequence } from "../test/simulation/sequence.ts";

const [count = 1000, first = 0] = process.argv.slice(2).map(Number);
const totals = new Map<string, number>();
const failed: number[] = [];

for (let seed = first; seed < first + count; seed++) {
  const { broken, counts } = await playSequence(seed);
  for (const [name, value] of counts) totals.set(name, (totals.get(name) ?? 0) + value);
  if (!broken) continue;
  failed.push(seed);
  console.log(`${broken.story}\n`);
}

for (const name of [...totals.keys()].sort()) console.log(`${name}: ${totals.get(name)}`);
console.log(`${count - failed.length} passed, ${failed.length} failed`);
if (failed.length > 0) console.log(`Failed seeds: ${failed.join(" ")}`);
process.exit(failed.length > 0 ? 1 : 0);
