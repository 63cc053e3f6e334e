import { clip, plainText } from "../../../../base/text/plain.ts";
import { GoLogs } from "./go-logs.ts";

export const EVIDENCE_LENGTH = 3800;

const LONGEST_LINE = 200;
const MOST_FAILURES = 200;
/** A failure keeps this many lines whatever they say, and as many again that give a cause or a place. */
const DETAIL_LINES = 12;
const DETAIL_LENGTH = 1600;
const NAMES_LENGTH = 1600;
const LEAST_TAIL = 500;

export const PASSED = /^\s*(?:ok\b|[✓✔√]|PASS|--- (?:PASS|SKIP)|=== RUN|# Subtest)|(?:\bPASSED\b|\.\.\. ok$)/;
/** Any line that may tell of a failure. Passing tests print such lines too. */
export const FAILED =
  /^\s*(?:not ok\b|[✗✖✘×❌●]|\d+\) |[Ff]ail(?:ed|ure)?\b|(?:ERROR|[Ee]rror)[:[])|\bFAIL(?:ED|URE)?\b|: error\b|\.\.\. ERROR$/u;

/** The lines with which runners and compilers name a failure. The group is its name. */
const NAMING = new RegExp(
  [
    /^\s*(?:not ok \d+ -?|--- FAIL:|[✗✖✘×❌●](?! failing tests| Console| \d+ problem)|\d+\)) (.+)/u,
    /^(?:(?:FAIL|ERROR): (?=\w+ \()|(?:FAILED|ERROR) (?=\S+\.py)| FAIL  (?=.*[>[])|rspec (?=\S+:\d))(.+)/,
    /^(?:_+ |---- )([^_ ].*[^_ ])(?: _+| stdout ----)$/,
    /^(?:test )?(\S+(?: > .+)?)(?: \.\.\.)? FAILED(?: +\[ *\d+%\])?$/,
    /^\[ERROR\] (\S+) .*<<< (?:FAILURE|ERROR)!$/,
    /^(\S+(?:\(\d+,\d+\):|:\d+(?::\d+)?(?::| -)) error\b.*|\S+\.go:\d+:\d+: .*|error\[E\d+\].*|panic: .*)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "u",
);
const PLACE = /\w\.\w+(?::\d+|\(\d+,\d+\)|", line \d+)/;
const CAUSE = /^(?:E|>) |error|exception|expected|received|actual|panicked|assert|^ *(?:left|right): /i;
const NOISE =
  /^\s*(?:at |❯ )?.*(?:node_modules[/\\]|\/rustc\/|\bnode:[a-z_/]+:\d)|^\s*at (?:java\.base\/|org\.junit\.|org\.apache\.maven\.)|^\s*(?:[-=⎯.]{3,}|duration_ms: .*|)$/;
/** rspec numbers its pending examples as it does the failures that follow. */
const RSPEC_HEADING = /^(?:Pending: \(|Failures:$|Finished in )/;

interface FailedTest {
  name: string;
  lines: string[];
}

/** Keeps what a model needs from a run of any length: the first failures in full, every failure's name, and the end. */
export class OutputDigest {
  readonly #named: FailedTest[] = [];
  /** They count only where no failure is named. */
  readonly #suspected: FailedTest[] = [];
  #open: FailedTest | undefined;
  readonly #goLogs = new GoLogs();
  #listsPending = false;
  #tail = "";
  #isWhole = true;

  /** Takes a line without escapes. */
  add(whole: string): void {
    this.#tail += `${clip(whole, EVIDENCE_LENGTH)}\n`;
    if (this.#tail.length > 8 * EVIDENCE_LENGTH)
      [this.#tail, this.#isWhole] = [this.#tail.slice(-2 * EVIDENCE_LENGTH), false];
    if (this.#named.length === MOST_FAILURES) return;
    const line = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE).toWellFormed()}…` : whole;
    if (RSPEC_HEADING.test(line)) this.#listsPending = line.startsWith("Pending");
    if (this.#listsPending || this.#goLogs.keep(line)) return;
    const name = NAMING.exec(line)?.slice(1).find(Boolean);
    if (name) {
      this.#named.push((this.#open = { name, lines: [line, ...this.#goLogs.take(line)] }));
    } else if (PASSED.test(line)) {
      this.#open = undefined;
    } else if (this.#named.length === 0 && this.#suspected.length < MOST_FAILURES && FAILED.test(line)) {
      this.#suspected.push((this.#open = { name: line, lines: [line] }));
    } else if (this.#open) keepDetail(this.#open.lines, line);
  }

  /** The names of the failures that a runner has reported. */
  get failures(): string[] {
    return namesOf(this.#named);
  }

  get lastLines(): string {
    return lastLines(this.#tail);
  }

  text(): string {
    const tail = this.#tail.trim();
    if (this.#isWhole && tail.length <= EVIDENCE_LENGTH) return tail;
    const failures = this.#named.length > 0 ? this.#named : this.#suspected;
    // Many runners list the failures first, and explain them further down.
    const placed = failures.filter(({ lines }) => lines.length > 1 && lines.some((line) => PLACE.test(line)));
    const details = (placed.length > 0 ? placed : failures).map(({ lines }) => lines.join("\n")).join("\n");
    const head = clip(details, DETAIL_LENGTH);
    const names = namesOf(failures).filter((name) => !head.includes(name));
    const each = Math.max(60, Math.floor(NAMES_LENGTH / names.length) - 1);
    const rest = clip(names.map((name) => clip(name, each)).join("\n"), NAMES_LENGTH);
    const start = [head, rest && `Also failed:\n${rest}`].filter(Boolean).join("\n");
    const room = placed.length > 0 ? LEAST_TAIL : EVIDENCE_LENGTH - start.length - 2;
    const end = tail
      .slice(-room)
      .toWellFormed()
      .replace(/^.{0,200}(?=\n)/, "");
    return `${start}\n…${end}`.trimStart();
  }
}

function keepDetail(lines: string[], line: string): void {
  if (lines.length > 2 * DETAIL_LINES || NOISE.test(line)) return;
  if (lines.length <= DETAIL_LINES || CAUSE.test(line) || PLACE.test(line)) lines.push(line);
}

/** A runner names a failure several times, with more or less around the name. The longest form stays. */
function namesOf(failures: readonly FailedTest[]): string[] {
  const names = [...new Set(failures.map(({ name }) => name.replace(/ \(?[\d.]+ ?m?s\)?$/, "").trim()))];
  const holds = (longer: string, name: string): boolean =>
    longer !== name && ` ${longer} `.replaceAll("::", " ").includes(` ${name.replaceAll("::", " ")} `);
  return names.filter((name) => !names.some((other) => holds(other, name)));
}

/** What a passing command's output is cut to. */
export function lastLines(output: string): string {
  const lines = plainText(output.slice(-EVIDENCE_LENGTH).toWellFormed()).trim().split("\n");
  return lines
    .slice(-10)
    .map((line) => clip(line, LONGEST_LINE))
    .join("\n");
}
