import type { FilePatch } from "../../shared/git/diff.ts";
import type { FileChange } from "../../shared/git/file-change.ts";

const CODE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|php|swift|dart|exs?|c|cc|cpp|lua|pl|t|sh|bats|zig|hs|clj)$/;
const TEST_NAME = /(?:^|[/._-])(?:tests?|spec)\.\w+$|(?:^|\/)test[_-][^/]*$|[a-z\d](?:Tests?|Spec)\.\w+$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i;
/** How the common frameworks declare a test case. A skipped one, such as `it.skip(` or `xit(`, does not match. */
const DECLARATION =
  /^\s*(?:(?:await )?(?:\w+\.)?(?:it|test)(?:\.(?:only|concurrent))?[\s(]+(["'`])(.+?)\1|(?:async )?(?:def|func|fn|(?:public )?(?:void|function))\s+([tT]est\w*)\s*\()/;
const LONGEST_LINE = 500;

export function isTestFile(path: string): boolean {
  return CODE.test(path) && (TEST_NAME.test(path) || TEST_FOLDER.test(path));
}

/** A line for each test file or test case that is gone. One that was moved or retitled is not. `patch` has no context lines. */
export function deletedTests(changes: readonly FileChange[], patch: readonly FilePatch[]): string[] {
  const files = changes.flatMap(({ kind, path, from = "" }) => {
    if (kind === "deleted" && isTestFile(path)) return [`the test file ${path} was deleted`];
    const stillRuns = isTestFile(path) && (TEST_NAME.test(path) || !TEST_NAME.test(from));
    return isTestFile(from) && !stillRuns ? [`the test file ${from} was renamed to ${path}`] : [];
  });
  const tests = patch.filter(({ path }) => isTestFile(path) || path.endsWith(".rs"));
  const added = new Set(tests.flatMap(({ text }) => declared(text, "+")));
  const cases = tests
    .filter(({ text }) => !text.includes("\n+++ /dev/null\n"))
    .flatMap(({ path, text }) => {
      // These are the ids of the empty file, in SHA-1 and SHA-256.
      if (/^index \w+\.\.(?:e69de29|473a0f4)/m.test(text)) return [`the test file ${path} was emptied`];
      return text.split("\n@@").flatMap((hunk) => {
        const gone = declared(hunk, "-").filter((name) => !added.has(name));
        if (gone.length <= declared(hunk, "+").length) return [];
        return gone.map((name) => `the test "${name}" in ${path} was deleted or switched off`);
      });
    });
  return [...files, ...cases];
}

function declared(patch: string, sign: "+" | "-"): string[] {
  return patch.split("\n").flatMap((line) => {
    const match = line.startsWith(sign) && DECLARATION.exec(line.slice(1, LONGEST_LINE));
    return match ? [match[2] ?? match[3] ?? ""] : [];
  });
}
