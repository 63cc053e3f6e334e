// Recall and speed of the local search, on labelled prompts that are not part of this repository.
import { join } from "node:path";
import { SHORTLIST } from "../src/engine/scout/decide.ts";
import { SkillIndex, TUNING, type Tuning } from "../src/engine/scout/search.ts";
import { percentile, printTable } from "./support/figures.ts";
import { hash, readLines, readSkills, shuffled, type Skill } from "./support/routing-data.ts";

interface Query {
  prompt: string;
  skills: string[];
  /** Skills that serve as well as the labelled ones. */
  also?: string[];
  source: string;
  lang: string;
}

interface Result {
  fold: number;
  /** The recall of what is offered, with this floor. */
  offered(floor: number): number;
  best: number;
  shortlist: number;
  margin: number;
}

const FOLDS = 5;
const PICKS = 5;
const GATE_RECALL = 0.97;
const SMALL_CATALOGUE = 200;
const FLOORS = [0, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6];
/** The recall that the floor may cost on the prompts that it is chosen on. */
const FLOOR_COST = 0.005;
const GRID: Tuning[] = [1, 1.4, 2].flatMap((saturation) =>
  [0.3, 0.6].flatMap((bodyWeight) =>
    [0, 0.25].map((pairWeight) => ({ ...TUNING, saturation, bodyWeight, pairWeight, floor: 0 })),
  ),
);

export async function run([folder]: string[]): Promise<void> {
  if (!folder) {
    console.log("Skipped: give a folder with skills.jsonl, skill-bodies.jsonl and dev.jsonl (see docs/benchmarks.md).");
    return;
  }
  const skills = readSkills(folder);
  const english: Query[] = readLines(join(folder, "dev.jsonl")).filter((query) => query.lang === "en");
  const queries = english.filter((query) => query.skills.length > 0);

  const rows = [SMALL_CATALOGUE, skills.length].flatMap((size) => {
    const shipped = evaluate(skills, queries, size, TUNING);
    const crossed = crossValidate(GRID.map((tuning) => evaluate(skills, queries, size, tuning)));
    const gated = shipped.filter(({ margin }) => margin >= TUNING.gate);
    const row = (label: string, measure: (results: Result[], passed: Result[]) => number) => [
      `${label}, ${size} skills`,
      percent(measure(crossed.results, crossed.gated)),
      percent(measure(shipped, gated)),
    ];
    return [
      row(`Recall at ${PICKS}`, (results) => mean(results, "best")),
      row(`Shortlist recall at ${SHORTLIST}`, (results) => mean(results, "shortlist")),
      row("Turns that the gate decides", (results, passed) => passed.length / results.length),
      row("Recall on those turns", (_results, passed) => mean(passed, "best")),
    ];
  });
  printTable([`${queries.length} English prompts`, `${FOLDS}-fold cross-validated`, "As shipped"], rows);
  console.log();
  printTable(
    ["Skills", "Indexing", "Query p95", "With the shortlist"],
    [1, 10].map((copies) => timings(skills, queries, copies)),
  );
}

function evaluate(skills: Skill[], queries: Query[], size: number, tuning: Tuning): Result[] {
  const groups = size < skills.length ? [...Map.groupBy(queries, ({ source }) => source).values()] : [queries];
  return groups.flatMap((group) => {
    const index = indexOf(catalogueFor(group, skills, size), tuning);
    return group.map((query) => {
      const ranking = index.rank(query.prompt, "", PICKS);
      const offered = (floor: number) =>
        recall(
          query,
          ranking.best.filter(({ strength }) => strength >= floor).map(({ skill }) => skill),
        );
      return {
        // Prompts about one skill share a fold, so that a fold tests on skills that the tuning never saw.
        fold: hash(query.skills[0]) % FOLDS,
        offered,
        best: offered(0),
        shortlist: recall(query, ranking.shortlist(SHORTLIST)),
        margin: ranking.margin,
      };
    });
  });
}

/** The skills that the prompts need, then others of the same pack, which are the closest rivals, then the rest. */
function catalogueFor(group: Query[], skills: Skill[], size: number): Skill[] {
  const needed = new Set(group.flatMap((query) => query.skills));
  const tier = ({ name, source }: Skill) => (needed.has(name) ? 0 : source === group[0].source ? 1 : 2);
  const mixed = shuffled(skills);
  const chosen = new Set(mixed.toSorted((a, b) => tier(a) - tier(b)).slice(0, size));
  return mixed.filter((skill) => chosen.has(skill));
}

/** Scores each fold with the tuning, the floor and the gate's threshold that did best on the other folds. */
function crossValidate(candidates: Result[][]): { results: Result[]; gated: Result[] } {
  const folds = Array.from({ length: FOLDS }, (_, fold) => {
    const training = (results: Result[]) => results.filter((result) => result.fold !== fold);
    const [tuned] = candidates.toSorted((a, b) => mean(training(b), "best") - mean(training(a), "best"));
    const winner = FLOORS.map((floor) => tuned.map((result) => ({ ...result, best: result.offered(floor) }))).findLast(
      (floored) => mean(training(floored), "best") >= mean(training(tuned), "best") - FLOOR_COST,
    )!;
    const byMargin = training(winner).toSorted((a, b) => b.margin - a.margin);
    // A threshold loses recall on unseen prompts, so it is set to half the misses allowed.
    const last = byMargin.findLast(
      (_result, rank) => mean(byMargin.slice(0, rank + 1), "best") >= (1 + GATE_RECALL) / 2,
    );
    const results = winner.filter((result) => result.fold === fold);
    return { results, gated: results.filter(({ margin }) => margin >= (last?.margin ?? Infinity)) };
  });
  return { results: folds.flatMap(({ results }) => results), gated: folds.flatMap(({ gated }) => gated) };
}

function timings(skills: Skill[], queries: Query[], copies: number): string[] {
  const all = Array.from({ length: copies }, () => skills).flat();
  const began = performance.now();
  const index = indexOf(all, TUNING);
  const indexing = performance.now() - began;
  const p95 = (shortlisted: boolean) => {
    const times = queries.map(({ prompt }, position) => {
      const start = performance.now();
      const ranking = index.rank(prompt, queries.at(position - 1)!.prompt, PICKS);
      if (shortlisted) ranking.shortlist(SHORTLIST);
      return performance.now() - start;
    });
    return `${percentile(times, 0.95).toFixed(2)} ms`;
  };
  return [`${all.length}`, `${indexing.toFixed(0)} ms`, p95(false), p95(true)];
}

function indexOf(skills: Skill[], tuning: Tuning): SkillIndex<Skill> {
  const index = new SkillIndex<Skill>(tuning);
  for (const skill of skills) index.add(skill, skill.body);
  return index;
}

function recall({ skills, also = [] }: Query, found: Skill[]): number {
  const has = (name: string) => found.some((skill) => skill.name === name);
  return also.some(has) ? 1 : skills.filter(has).length / skills.length;
}

function mean(results: Result[], key: "best" | "shortlist"): number {
  return results.reduce((sum, result) => sum + result[key], 0) / results.length;
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
