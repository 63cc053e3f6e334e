// What part a file plays in a check, going by its name.
const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|cs|php|swift|dart|exs?|c|cc|cpp|lua|pl|t|sh|bats|zig|hs|clj)$/;
const TEST_NAME = /(?:^|[/._-])(?:tests?|spec)\.\w+$|(?:^|\/)test[_-][^/]*$|[a-z\d](?:Tests?|Spec)\.\w+$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i;
const EXPECTED_OUTPUT =
  /\.(?:snap(?:shot)?|golden|ambr|approved\.\w+)$|(?:^|\/)(?:_*snapshots_*|golden)\/|(?:^|[/._-])expected/;
const TEST_DATA_FOLDER = /(?:^|\/)(?:testdata|_*fixtures_*)\//;
const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|out|target|coverage|htmlcov)\//;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

export function hasTestName(path: string): boolean {
  return TEST_NAME.test(path);
}

export function isTestFile(path: string): boolean {
  return CODE.test(path) && (TEST_NAME.test(path) || TEST_FOLDER.test(path) || path.endsWith("conftest.py"));
}

export function isExpectedOutput(path: string): boolean {
  return !CODE.test(path) && EXPECTED_OUTPUT.test(path);
}

/** What tests read: snapshots, expected output, and tables of cases. */
export function isTestData(path: string): boolean {
  const liesWithTests = (TEST_FOLDER.test(path) || TEST_DATA_FOLDER.test(path)) && !CODE.test(path);
  return isExpectedOutput(path) || (liesWithTests && !/(?:README\S*|\.md|\.log|\.gitignore|\.gitkeep)$/.test(path));
}

/** Whether a check reads the file, as opposed to writing it. */
export function isChecked(path: string): boolean {
  return (CODE.test(path) || isExpectedOutput(path)) && !BUILD_OUTPUT.test(path);
}
