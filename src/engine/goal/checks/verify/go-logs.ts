const RUNNING = /^=== (?:RUN|CONT|NAME) +(\S+)/;
const RESULT = /^ *--- (PASS|SKIP|FAIL): (\S+)/;
const MOST_LINES = 24;
const MOST_TESTS = 1000;

/** `go test -v` prints a test's messages as they come, and says only later which tests and subtests failed. */
export class GoLogs {
  readonly #byTest = new Map<string, string[]>();
  #running: string | undefined;

  /** Takes every line. Returns whether it is a message of the running test. */
  keep(line: string): boolean {
    const [, result, ended = ""] = RESULT.exec(line) ?? [];
    if (result && result !== "FAIL") this.#byTest.delete(ended);
    const test = (this.#running = result ? undefined : (RUNNING.exec(line)?.[1] ?? this.#running));
    if (!test || !line.startsWith("    ")) return false;
    const lines = this.#byTest.get(test);
    if (lines || this.#byTest.size < MOST_TESTS) this.#byTest.set(test, [...(lines ?? []), line].slice(-MOST_LINES));
    return true;
  }

  /** The last messages of the test that `line` reports as failed. */
  take(line: string): string[] {
    const test = RESULT.exec(line)?.[2] ?? "";
    const lines = this.#byTest.get(test) ?? [];
    this.#byTest.delete(test);
    return lines;
  }
}
