// Recall and speed of the local search, on labelled prompts that are not part of this repository.
import { join } from "node:path";
import { SHORTLIST } from "../src/engine/scout/decide/decide.ts";
import { MeaningIndex, promptText, SMALL_TALK, skillText } from "../src/engine/scout/meaning/closeness.ts";
import { SkillIndex, TUNING, type Tuning } from "../src/engine/scout/search/search.ts";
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

type Vectors = Map<string, Float32Array>;

const FOLDS = 5;
const MEANING_GRID: Tuning[] = [0.05, 0.1, 0.15, 0.2].map((meaningWeight) => ({ ...TUNING, meaningWeight }));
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
    console.log(
      "Skipped: give a folder with skills.jsonl, skill-bodies.jsonl and dev.jsonl (see docs/dev/benchmarks.md).",
    );
    return;
  }
  const skills = readSkills(folder);
  const labelled: Query[] = readLines(join(folder, "dev.jsonl")).filter((query) => query.skills.length > 0);
  const queries = labelled.filter((query) => query.lang === "en");
  const [url, ...models] = process.env.EMBEDDINGS?.split(" ") ?? [];
  if (url)
    return compareModels(
      url,
      models,
      skills,
      queries,
      labelled.filter((query) => query.lang === "zh"),
    );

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

/** Words alone, then words with each embedding model at `url`. Only the weight of meaning is tuned here. */
async function compareModels(url: string, models: string[], skills: Skill[], english: Query[], chinese: Query[]) {
  const texts = [
    ...SMALL_TALK,
    ...skills.map(skillText),
    ...[...english, ...chinese].map(({ prompt }) => promptText(prompt)),
  ];
  const rows = [];
  for (const model of [undefined, ...models]) {
    const vectors = model ? await embedAll(url, model, texts) : undefined;
    const crossed = (queries: Query[], size: number) =>
      crossValidate(
        (vectors ? MEANING_GRID : [TUNING]).map((tuning) => evaluate(skills, queries, size, tuning, vectors)),
      );
    const [small, whole] = [crossed(english, SMALL_CATALOGUE), crossed(english, skills.length)];
    const recalls = [small, whole, crossed(chinese, SMALL_CATALOGUE)].map(({ results }) =>
      percent(mean(results, "best")),
    );
    const gate = `${percent(small.gated.length / english.length)} at ${percent(mean(small.gated, "best"))}`;
    rows.push([model ?? "Words alone", ...recalls, gate]);
  }
  const columns = [
    `Recall at ${PICKS}, ${SMALL_CATALOGUE} skills`,
    `${skills.length} skills`,
    `Chinese, ${SMALL_CATALOGUE} skills`,
  ];
  printTable(["Model", ...columns, "The gate decides"], rows);
}

async function embedAll(url: string, model: string, texts: string[]): Promise<Vectors> {
  const vectors: Vectors = new Map();
  for (let start = 0; start < texts.length; start += 32) {
    const input = texts.slice(start, start + 32);
    const headers = { "content-type": "application/json", connection: "close" };
    const response = await fetch(`${url}/embeddings`, {
      method: "POST",
      headers,
      body: JSON.stringify({ model, input }),
    });
    if (!response.ok) throw new Error(`${model}: ${await response.text()}`);
    const { data }: any = await response.json();
    for (const { index, embedding } of data) vectors.set(input[index], Float32Array.from(embedding));
  }
  return vectors;
}

function evaluate(skills: Skill[], queries: Query[], size: number, tuning: Tuning, vectors?: Vectors): Result[] {
  const groups = size < skills.length ? [...Map.groupBy(queries, ({ source }) => source).values()] : [queries];
  return groups.flatMap((group) => {
    const catalogue = catalogueFor(group, skills, size);
    const index = indexOf(catalogue, tuning);
    const vector = (text: string) => vectors!.get(text)!;
    const meaning = vectors && new MeaningIndex(catalogue.map(skillText).map(vector), SMALL_TALK.map(vector));
    return group.map((query) => {
      const ranking = index.rank(query.prompt, "", PICKS, meaning?.compare(vector(promptText(query.prompt))));
      const offered = (floor: number) =>
        recall(
          query,
          ranking.best.filter(({ strength, isClose }) => isClose || strength >= floor).map(({ skill }) => skill),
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
  // Translated prompts come from a pack that has no skills of its own.
  const pack = group[0].lang === "en" ? group[0].source : skills.find(({ name }) => needed.has(name))?.source;
  const tier = ({ name, source }: Skill) => (needed.has(name) ? 0 : source === pack ? 1 : 2);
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
