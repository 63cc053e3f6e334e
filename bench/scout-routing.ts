// Recall and speed of the local search, on labelled prompts that are not part of this repository.
import { join } from "node:path";
import { SHORTLIST } from "../src/engine/scout/decide/decide.ts";
import { MeaningIndex, promptText, SMALL_TALK, skillText } from "../src/engine/scout/meaning/closeness.ts";
import { SkillIndex } from "../src/engine/scout/search/search.ts";
import { percentile, printTable } from "./support/figures.ts";
import { examplesOf, hash, readLines, readPrompts, readSkills, shuffled, type Skill } from "./support/routing-data.ts";

interface Query {
  prompt: string;
  skills: string[];
  /** Skills that serve as well as the labelled ones. */
  also?: string[];
  source: string;
  lang: string;
}

interface Result {
  isFitted: boolean;
  offered: number;
  shortlist: number;
  confident: boolean;
}

interface Setup {
  /** The languages of the skills' example prompts. */
  examples?: string[];
  /** Prompts that the conversation has had before each labelled one. Their picks stay in the context, unread. */
  session?: string[];
  vectors?: Vectors;
  floor?: number;
}

type Vectors = Map<string, Float32Array>;

const PICKS = 5;
const [FEW, MANY] = [30, 200];
const BOTH_LANGUAGES = ["English", "Chinese"];
const FLOORS = Array.from({ length: 11 }, (_, step) => (40 + 2 * step) / 100);
/** The recall that the floor may cost on the fitted half. Examples add recall, and a part of that is spent on quiet. */
const FLOOR_COST = { withoutExamples: 0.015, withExamples: 0.02 };
const indexes = new Map<string, SkillIndex<Skill>>();

/** A file of labelled prompts may follow the folder, in the place of its dev.jsonl. */
export async function run([folder, file]: string[]): Promise<void> {
  if (!folder) {
    console.log(
      "Skipped: give a folder with skills.jsonl, skill-bodies.jsonl and dev.jsonl (see docs/dev/benchmarks.md).",
    );
    return;
  }
  const skills = readSkills(folder);
  const given: Query[] = file ? readLines(file).filter((line) => line.skills) : [];
  const labelled: Query[] = given.length > 0 ? given : readLines(join(folder, "dev.jsonl"));
  const [english, chinese] = ["en", "zh"].map((code) =>
    labelled.filter((query) => query.lang === code && query.skills.length > 0),
  );
  const [url, ...models] = process.env.EMBEDDINGS?.split(" ") ?? [];
  if (url) return compareModels(url, models, skills, english, chinese);

  const session = readPrompts(join(folder, "session.jsonl"));
  const rows = [[], ["English"], BOTH_LANGUAGES].flatMap((examples) => {
    const row = (label: string, queries: Query[], size: number, setup: Setup = {}) => {
      const results = evaluate(skills, queries, size, { examples, ...setup });
      const halves = [true, false].map((fitted) => results.filter(({ isFitted }) => isFitted === fitted));
      const recalls = [...halves, results].map((part) => percent(mean(part, "offered")));
      return [
        examples.join(", ") || "None",
        label,
        size,
        ...recalls,
        percent(mean(results, "shortlist")),
        gate(results),
      ];
    };
    return [
      ...[FEW, MANY, skills.length].map((size) => row("English", english, size)),
      row("English, late in a session", english, MANY, { session }),
      ...(examples === BOTH_LANGUAGES ? [MANY, skills.length].map((size) => row("Chinese", chinese, size)) : []),
    ];
  });
  console.log(`Recall at ${PICKS}, for ${english.length} English and ${chinese.length} Chinese prompts:\n`);
  printTable(
    ["Examples", "Prompts", "Skills", "Fitted half", "Other half", "All", `In the shortlist`, "The gate decides"],
    rows,
  );
  console.log();
  printTable(
    ["Examples", "Fitted floor"],
    [[], ["English"]].map((examples) => [examples.join() || "None", fitFloor(skills, english, examples)]),
  );
  console.log();
  printTable(
    ["Skills, with examples", "Indexing", "Query p95", "With the shortlist"],
    [timings(skills, english, session)],
  );
}

/** The highest floor that costs little recall. It sees neither the other half nor the session. */
function fitFloor(skills: Skill[], queries: Query[], examples: string[]): number | string {
  const recallAt = (floor: number) =>
    mean(
      evaluate(skills, queries, MANY, { examples, floor }).filter(({ isFitted }) => isFitted),
      "offered",
    );
  const least = recallAt(0) - (examples.length > 0 ? FLOOR_COST.withExamples : FLOOR_COST.withoutExamples);
  return FLOORS.findLast((floor) => recallAt(floor) >= least) ?? `Below ${FLOORS[0]}`;
}

/** Words alone, then words with each embedding model at `url`. */
async function compareModels(url: string, models: string[], skills: Skill[], english: Query[], chinese: Query[]) {
  const texts = [
    ...SMALL_TALK,
    ...skills.map(skillText),
    ...[...english, ...chinese].map(({ prompt }) => promptText(prompt)),
  ];
  const rows = [];
  for (const model of [undefined, ...models]) {
    const setup = { vectors: model ? await embedAll(url, model, texts) : undefined };
    const results = [
      evaluate(skills, english, MANY, setup),
      evaluate(skills, english, skills.length, setup),
      evaluate(skills, chinese, MANY, setup),
    ];
    rows.push([model ?? "Words alone", ...results.map((part) => percent(mean(part, "offered"))), gate(results[0])]);
  }
  const columns = [`Recall at ${PICKS}, ${MANY} skills`, `${skills.length} skills`, `Chinese, ${MANY} skills`];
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

function evaluate(skills: Skill[], queries: Query[], size: number, setup: Setup): Result[] {
  const { examples = [], session = [], vectors, floor } = setup;
  // A small catalogue has no room for the skills of all the prompts of a pack.
  const groupOf = (query: Query) => (size === FEW ? query.skills.join() : size === MANY ? query.source : "");
  return [...Map.groupBy(queries, groupOf).values()].flatMap((group) => {
    const catalogue = catalogueFor(group, skills, size);
    const key = [...examples, ...catalogue.map(({ name }) => name)].join();
    const index = indexes.get(key) ?? indexOf(catalogue, examples);
    if (size > FEW) indexes.set(key, index);
    const vector = (text: string) => vectors!.get(text)!;
    const meaning = vectors && new MeaningIndex(catalogue.map(skillText).map(vector), SMALL_TALK.map(vector));
    const passedOver = new Set<Skill>();
    const isPassedOver = (skill: Skill) => passedOver.has(skill);
    session.forEach((prompt, turn) => {
      const { best } = index.rank(prompt, PICKS, { earlier: session.slice(0, turn), isPassedOver });
      for (const { skill } of best) passedOver.add(skill);
    });
    return group.map((query) => {
      const closeness = meaning?.compare(vector(promptText(query.prompt)));
      const ranking = index.rank(query.prompt, PICKS, { earlier: session, isPassedOver, closeness, floor });
      return {
        // Prompts about one skill share a half.
        isFitted: hash(query.skills[0]) % 2 === 0,
        offered: recall(query, [...passedOver, ...ranking.best.map(({ skill }) => skill)]),
        shortlist: floor === undefined ? recall(query, ranking.shortlist(SHORTLIST)) : 0,
        confident: ranking.confident,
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

function timings(skills: Skill[], queries: Query[], earlier: string[]): string[] {
  const began = performance.now();
  const index = indexOf(skills, BOTH_LANGUAGES);
  const indexing = performance.now() - began;
  const p95 = (shortlisted: boolean) => {
    const time = (prompt: string) => {
      const start = performance.now();
      const ranking = index.rank(prompt, PICKS, { earlier });
      if (shortlisted) ranking.shortlist(SHORTLIST);
      return performance.now() - start;
    };
    // The best of three leaves out the time that other processes took.
    const times = queries.map(({ prompt }) => Math.min(time(prompt), time(prompt), time(prompt)));
    return `${percentile(times, 0.95).toFixed(2)} ms`;
  };
  return [`${skills.length}`, `${indexing.toFixed(0)} ms`, p95(false), p95(true)];
}

function indexOf(skills: Skill[], languages: string[]): SkillIndex<Skill> {
  const index = new SkillIndex<Skill>();
  for (const skill of skills) index.add(skill, skill.body, examplesOf(skill, languages));
  return index;
}

function recall({ skills, also = [] }: Query, found: Skill[]): number {
  const has = (name: string) => found.some((skill) => skill.name === name);
  return also.some(has) ? 1 : skills.filter(has).length / skills.length;
}

function mean(results: Result[], key: "offered" | "shortlist"): number {
  return results.reduce((sum, result) => sum + result[key], 0) / results.length;
}

function gate(results: Result[]): string {
  const decided = results.filter(({ confident }) => confident);
  return `${percent(decided.length / results.length)}, at ${percent(mean(decided, "offered") || 0)}`;
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
