// Reads how many tests passed, failed and were skipped from the summaries that test runners print.
import type { TestCounts } from "../../evidence.ts";

type Tally = Omit<TestCounts, "onFailureOnly">;
type ReadCounts = (line: string) => Partial<Tally>;

/** Adds up each number that stands before one of the words, as in "3 failed". */
function before(line: string, words: string): number {
  return sum(line, new RegExp(String.raw`(\d+) (?:${words})\b`, "g"));
}

/** As in "failures=3" and "Failures: 3". */
function after(line: string, words: string): number {
  return sum(line, new RegExp(String.raw`(?:[(,] ?|^\W*|\] )(?:${words})(?:=|: )(\d+)`, "g"));
}

function sum(line: string, pattern: RegExp): number {
  return [...line.matchAll(pattern)].reduce((total, [, number]) => total + Number(number), 0);
}

const byWords: ReadCounts = (line) => ({
  passed: before(line, "passed|passing|xpassed"),
  failed: before(line, "failed|failing|errors?"),
  skipped: before(line, "skipped|pending|todo|xfailed|ignored|deselected|expected fail"),
});

function outOf(total: number, failed: number, skipped: number): Tally {
  return { passed: total - failed - skipped, failed, skipped };
}

const one =
  (kind: keyof Tally): ReadCounts =>
  () => ({ [kind]: 1 });
const onlyNumber =
  (kind: keyof Tally): ReadCounts =>
  (line) => ({ [kind]: sum(line, /(\d+)$/g) });
const GRADLE = /^\d+ tests? completed, \d+ /;
/** These two print no counts when every test passes: Gradle, and Maven with -q, which has no [INFO] lines. */
const countsOnFailure = (line: string): boolean => GRADLE.test(line) || line.startsWith("[ERROR]");

const SUMMARIES: [RegExp, ReadCounts][] = [
  // node:test and TAP
  [/^[#ℹ] pass +\d+$/, onlyNumber("passed")],
  [/^[#ℹ] (?:fail|cancelled) +\d+$/, onlyNumber("failed")],
  [/^[#ℹ] (?:skip|skipped|todo) +\d+$/, onlyNumber("skipped")],
  // jest, vitest, mocha, pytest and cargo
  [/^(?:Tests:| +Tests ) +\d+ \w/, byWords],
  [/^ +\d+ (?:passing \(\w+\)|failing|pending)$/, byWords],
  [
    /^(?:=+ )?(?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?)\b.*|no tests ran) in [\d.]+ ?s/,
    byWords,
  ],
  [/^test result: \w+\. \d+ passed;/, byWords],
  [/^No test(?:s| files) found\b|^ +Tests +no tests$|^\[INFO\] No tests to run\.$/, () => ({})],
  // unittest gives the total on one line, and the rest on the next.
  [/^Ran \d+ tests? in [\d.]+s$/, (line) => ({ passed: before(line, "tests?") })],
  [
    /^(?:OK|FAILED) \((?:failures|errors|skipped|expected failures)=\d/,
    (line) => outOf(0, after(line, "failures|errors"), after(line, "skipped|expected failures")),
  ],
  // rspec
  [
    /^\d+ examples?, \d+ failures?/,
    (line) => outOf(before(line, "examples?"), before(line, "failures?"), before(line, "pending")),
  ],
  // Maven also has a line for each class, which goes on with the time.
  [
    /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/,
    (line) => outOf(after(line, "Tests run"), after(line, "Failures|Errors"), after(line, "Skipped")),
  ],
  [GRADLE, (line) => outOf(before(line, "tests? completed"), before(line, "failed"), before(line, "skipped"))],
];

/** For runners that print no summary: `go test` with -v or -json, and bare TAP. */
const LISTINGS: { sign: RegExp; lines: [RegExp, ReadCounts][] }[] = [
  {
    sign: /^=== RUN |"Action":"run"/,
    lines: [
      [/^ *--- PASS: |"Action":"pass",.*"Test":/, one("passed")],
      [/^ *--- FAIL: |"Action":"fail",.*"Test":/, one("failed")],
      [/^ *--- SKIP: |"Action":"skip",.*"Test":/, one("skipped")],
    ],
  },
  {
    sign: /^1\.\.\d+/,
    lines: [
      [/^(?:not )?ok \d.* # (?:skip|todo)/i, one("skipped")],
      [/^ok \d/, one("passed")],
      [/^not ok \d/, one("failed")],
    ],
  },
];

const GO_PACKAGE = /^(?:ok|FAIL|\?) *\t\S+\t/;
const GO_NO_TESTS = /\[no test(?: files|s to run)\]$/;

/** Takes a run's lines, without escapes. The summaries of several runners or packages are added up. */
export class TestCounter {
  #summaries: TestCounts | undefined;
  readonly #listings = LISTINGS.map((listing) => ({ ...listing, seen: false, tally: outOf(0, 0, 0) }));
  #goRanTests: boolean | undefined;

  add(line: string): void {
    const summary = read(SUMMARIES, line);
    if (summary)
      this.#summaries = { ...plus(this.#summaries, summary), onFailureOnly: countsOnFailure(line) || undefined };
    if (line.startsWith("[INFO]")) delete this.#summaries?.onFailureOnly;
    for (const listing of this.#listings) {
      listing.seen ||= listing.sign.test(line);
      const listed = read(listing.lines, line);
      if (listed) listing.tally = plus(listing.tally, listed);
    }
    if (GO_PACKAGE.test(line)) this.#goRanTests ||= !GO_NO_TESTS.test(line);
  }

  /** Nothing for a run that printed no counts. */
  get counts(): TestCounts | undefined {
    const [go, tap] = this.#listings.map(({ seen, tally }) => (seen ? tally : undefined));
    const counts = this.#summaries ?? tap;
    return go ? plus(counts, go) : (counts ?? (this.#goRanTests === false ? outOf(0, 0, 0) : undefined));
  }
}

function read(patterns: [RegExp, ReadCounts][], line: string): Partial<Tally> | undefined {
  return patterns.find(([pattern]) => pattern.test(line))?.[1](line);
}

function plus(tally: Tally = outOf(0, 0, 0), { passed = 0, failed = 0, skipped = 0 }: Partial<Tally>): Tally {
  return { passed: tally.passed + passed, failed: tally.failed + failed, skipped: tally.skipped + skipped };
}

export function ranIn({ passed, failed }: TestCounts): number {
  return passed + failed;
}

/** Such as "3 of 739 failed at the start; 742 pass now". */
export function describeCounts(start: TestCounts | undefined, now?: TestCounts): string {
  const skips = ({ skipped }: TestCounts): string => (skipped > 0 ? `, with ${skipped} skipped` : "");
  const then = start && (start.failed > 0 ? `${start.failed} of ${ranIn(start)} failed` : `${start.passed} passed`);
  const present = now && (now.failed > 0 ? `${now.failed} of ${ranIn(now)} fail` : `${now.passed} pass`);
  return [start && `${then} at the start${skips(start)}`, now && `${present} now${skips(now)}`]
    .filter(Boolean)
    .join("; ");
}
