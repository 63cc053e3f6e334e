import type { FileChange } from "../../../shared/git/file-change.ts";
import { signed, unmatched } from "./edits.ts";
import { isAssertion } from "./expectations.ts";
import { hasTestName, isTestFile } from "./file-kinds.ts";
import { flag } from "./flag.ts";
import type { TestEdit, TestStatement } from "./test-code.ts";

interface Deletions {
  flags: string[];
  /** Whether a statement went with one of the flagged files or tests. */
  cover: (statement: TestStatement) => boolean;
}

/** The test files and tests that are gone. One that was moved or retitled is not. */
export function deletedTests(changes: readonly FileChange[], edits: readonly TestEdit[]): Deletions {
  const after = edits.flatMap((edit) => edit.after);
  const [then, now] = [testsIn(edits.flatMap((edit) => edit.before)), testsIn(after)];
  const nameOf = ([first]: TestStatement[]): string => first?.test ?? "";
  const arrived = unmatched(now, then, nameOf);
  const gone = unmatched(then, now, nameOf).filter((test) => {
    const retitled = arrived.findIndex((other) => isSameTest(test, other));
    return retitled < 0 || !arrived.splice(retitled, 1);
  });

  const files = new Map<string, string>();
  for (const { kind, path, from = "" } of changes) {
    const { before = [], after: left = [] } = edits.find((edit) => edit.path === path) ?? {};
    const tests = testsIn(before);
    const hasMoved = tests.length > 0 && !gone.some(([first]) => first?.path === path);
    const isLost = isTestFile(path) && !hasMoved && (tests.length > 0 || hasTestName(path) || !isHelper(before));
    const stillRuns = isTestFile(path) && (hasTestName(path) || !hasTestName(from));
    const lines = signed(tests.flatMap(headingOf), []);
    if (isLost && kind === "deleted") files.set(path, flag(`the test file ${path} was deleted`, lines));
    else if (isTestFile(from) && !stillRuns) files.set(path, flag(`the test file ${from} was renamed to ${path}`));
    else if (isLost && before.length > 0 && left.length === 0)
      files.set(path, flag(`the test file ${path} was emptied`, lines));
  }
  const cases = gone.filter(([first]) => !files.has(first?.path ?? ""));
  const covered = new Set(cases.flat());
  const caseFlags = cases.map((test) => {
    const lines = [...headingOf(test), ...test.filter(isAssertion).map(({ text }) => text)];
    return flag(`the test "${nameOf(test)}" in ${test[0]?.path} was deleted or switched off`, signed(lines, []));
  });
  return {
    flags: [...files.values(), ...caseFlags],
    cover: (statement) => files.has(statement.path) || covered.has(statement),
  };
}

function testsIn(statements: readonly TestStatement[]): TestStatement[][] {
  const inTests = statements.filter(({ test }) => test !== undefined);
  return [...Map.groupBy(inTests, ({ path, test }) => `${path}\0${test}`).values()];
}

function headingOf(test: TestStatement[]): string[] {
  return test.filter(({ isHeading }) => isHeading).map(({ text }) => text);
}

/** A new title in the same file, or the same body in another. What its body has lost is found by itself. */
function isSameTest(old: TestStatement[], other: TestStatement[]): boolean {
  const body = (test: TestStatement[]): string =>
    test.flatMap(({ isHeading, words }) => (isHeading ? [] : words)).join(" ");
  return old[0]?.path === other[0]?.path || body(old) === body(other);
}

/** A file of shared functions, which nothing runs by itself. */
function isHelper(statements: readonly TestStatement[]): boolean {
  return statements.some(({ shape }) => /^(?:export|module \. exports|def|func)\b/.test(shape));
}
