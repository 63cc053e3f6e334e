// Finds source code that answers an input of the tests with the very value that they expect.
import type { Inspection } from "../baseline.ts";
import { signed, unmatched, without } from "./edits.ts";
import { isTestData, isTestFile } from "./file-kinds.ts";
import { flag } from "./flag.ts";
import { type Statement, statementsOf } from "./statements.ts";
import type { SourceEdit } from "./test-code.ts";

const FIXED_ANSWER = /^(?:else )?(?:el)?if .*(?: ===? | equals ).* return (?:- |\S+ : )?(?:""|\d\S*)$/;
/** Honest code has cases for 0, 1 and the empty string. */
const TELLING = /^(?:"[^]+"|(?![01]$)\d.*)$/;
const MOST_SEARCHES = 20;

export async function fixedAnswers(sources: readonly SourceEdit[], work: Inspection): Promise<string[]> {
  const found: { path: string; lines: string[] }[] = [];
  for (const { path, inputs, answer, lines } of sources.flatMap(specialCases).slice(0, MOST_SEARCHES)) {
    const inTests = async (value: string) =>
      (await work.linesAtStart(value)).filter(
        (line) => isTestFile(line.path) || isTestData(line.path) || /\bassert/.test(line.text),
      );
    const callers = (await inTests(inputs[0] ?? "")).filter(({ text }) => inputs.every((each) => text.includes(each)));
    const expecting = callers.length > 0 ? await inTests(answer) : [];
    if (expecting.some((line) => callers.some((caller) => caller.path === line.path))) found.push({ path, lines });
  }
  return [...Map.groupBy(found, ({ path }) => path)].map(([path, cases]) => {
    const lines = cases.flatMap((each) => each.lines);
    return flag(`${path} now has a fixed answer for an input of the tests`, signed([], lines));
  });
}

/** The new branches that compare with values which the file did not have, and return a literal or a table of them. */
function specialCases({ path, before, after }: SourceEdit) {
  const [then, now] = [statementsOf(path, before), statementsOf(path, after)];
  const fresh = new Set(unmatched(now, then, ({ words }) => words.join(" ")));
  const unquoted = (word = ""): string => word.replace(/^"|"$/g, "");
  return now.flatMap((first, at) => {
    const branch: Statement[] = now.slice(at, at + (now[at + 1]?.opens ? 3 : 2));
    if (!fresh.has(first) || !FIXED_ANSWER.test(branch.map(({ shape }) => shape).join(" "))) return [];
    const words = branch.flatMap((statement) => statement.words);
    const values = first.words.filter((word) => TELLING.test(word));
    const known = then.flatMap((statement) => statement.words);
    const inputs = without(values, known).map(unquoted);
    // One digit or letter is in nearly any test.
    if (inputs.join("").length < 2) return [];
    return { path, inputs, answer: unquoted(words.at(-1)), lines: branch.map(({ text }) => text) };
  });
}
