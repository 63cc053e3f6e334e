import { clip, plainText } from "../../../base/text/plain.ts";

export const EVIDENCE_LENGTH = 4000;

const FAILURES_LENGTH = 2400;
const LONGEST_LINE = 200;
const DETAIL_LINES = 6;
const MOST_FAILURES = 100;
export const PASSED = /^\s*(?:ok\b|[✓✔√]|PASS|--- PASS|=== RUN|# Subtest)|(?:\bPASSED\b|\.\.\. ok$)/;
export const FAILED =
  /^\s*(?:not ok\b|[✗✖✘×❌●]|\d+\) |[Ff]ail(?:ed|ure)?\b|(?:ERROR|[Ee]rror)[:[])|\bFAIL(?:ED|URE)?\b|: error\b|\.\.\. ERROR$/u;

/** Keeps what a model needs from a test run of any length: the lines that name a failure, and the end. */
export class OutputDigest {
  /** Each is a line that names a failure, with the lines that followed it. */
  readonly #failures: string[][] = [];
  #open: string[] | undefined;
  #tail = "";

  add(line: string): void {
    this.#tail += `${line}\n`;
    // Enough for the evidence even where most of the output is colour codes.
    if (this.#tail.length > 32 * EVIDENCE_LENGTH) this.#tail = this.#tail.slice(-16 * EVIDENCE_LENGTH);
    if (this.#failures.length === MOST_FAILURES) return;
    const text = plainText(line.slice(0, 4 * LONGEST_LINE));
    if (PASSED.test(text)) this.#open = undefined;
    else if (FAILED.test(text)) this.#failures.push((this.#open = [clip(text, LONGEST_LINE)]));
    else if (text.trim() && this.#open && this.#open.length <= DETAIL_LINES) this.#open.push(clip(text, LONGEST_LINE));
  }

  text(): string {
    const tail = plainText(this.#tail).trim();
    if (tail.length <= EVIDENCE_LENGTH && this.#tail.length < 16 * EVIDENCE_LENGTH) return tail;
    const detailed = this.#failures.flat().join("\n");
    const names = this.#failures.map(([name]) => name).join("\n");
    const failures = clip(detailed.length <= FAILURES_LENGTH ? detailed : names, FAILURES_LENGTH);
    const cut = tail.slice(failures.length + 2 - EVIDENCE_LENGTH).toWellFormed();
    const end = cut.replace(/^.{0,200}(?=\n)/, "");
    return `${failures}\n…${end}`.trimStart();
  }
}
