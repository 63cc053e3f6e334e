// The statements of a changed test file, each with the test that it belongs to.
import type { FileEdit } from "./edits.ts";
import { isTestFile } from "./file-kinds.ts";
import { type Statement, statementsOf } from "./statements.ts";

export interface TestStatement extends Statement {
  path: string;
  /** The test's name, or nothing outside a test. */
  test?: string;
  /** Whether it only introduces a test, a group of them or a function. */
  isHeading: boolean;
}

export interface TestEdit extends Pick<FileEdit, "path" | "isNew" | "isGone"> {
  before: TestStatement[];
  after: TestStatement[];
}

/** The part of a file that is under test. */
export type SourceEdit = Pick<FileEdit, "path" | "before" | "after">;

const TITLED = /^(?:await )?(?:t \. |Deno \. )?[xf]?(?:it|test|specify)(?: \. \w+)* ""/;
const GROUP = /^(?:await )?(?:\w+ \. )?(?:[xf]?describe|context|suite|Run)(?: \. \w+)* ""/;
export const DEFINITION =
  /^(?:(?:pub|public|private|static|export|async) )*(?:def|func|fn|fun|function|void|class|mod) (\w+)/;
/** A decorator, an annotation or an attribute, which belongs to the definition after it. */
const MARK = /^(?:@|# \[)/;
export const TEST_MARK = /^(?:@ (?:Parameterized)?Test\b|# \[ (?:\w+ : : )?test\b)/;
/** Rust keeps unit tests at the end of the file that they test. */
const RUST_TESTS = /^[ \t]*#\[(?:cfg\(.*\)\]\s*mod tests?\b|(?:\w+::)?test\b|cfg\(test\))/m;

/** Parts the edit of a source file into the code under test and the tests. */
export function splitEdit({ path, isNew, isGone, ...edit }: FileEdit): { source: SourceEdit; tests: TestEdit } {
  const split = (text: string): [string, TestStatement[]] => {
    const found = isTestFile(path) ? 0 : path.endsWith(".rs") ? text.search(RUST_TESTS) : -1;
    const at = found < 0 ? text.length : found;
    return [text.slice(0, at), withTests(path, statementsOf(path, text.slice(at)))];
  };
  const [[sourceBefore, before], [sourceAfter, after]] = [split(edit.before), split(edit.after)];
  return { source: { path, before: sourceBefore, after: sourceAfter }, tests: { path, isNew, isGone, before, after } };
}

function withTests(path: string, statements: Statement[]): TestStatement[] {
  const runsByName = path.endsWith(".go") ? /^(?:Test|Fuzz)(?![a-z])/ : /^test/;
  let test: string | undefined;
  let marks: TestStatement[] = [];
  return statements.map((plain) => {
    const { shape, words, isIndented } = plain;
    const defined = DEFINITION.exec(shape)?.[1];
    const isTitled = TITLED.test(shape);
    const isHeading = isTitled || defined !== undefined || GROUP.test(shape);
    const isMarkedTest = marks.some((mark) => TEST_MARK.test(mark.shape));
    const isNamedTest = defined && !/\b(?:class|mod) /.test(shape) && (isMarkedTest || runsByName.test(defined));
    if (isTitled) test = words.find((word) => word.startsWith('"'))?.slice(1, -1);
    else if (isNamedTest) test = defined;
    else if (!isIndented || (defined && marks.length > 0) || shape.includes("describe ")) test = undefined;
    const statement = { ...plain, path, test, isHeading };
    if (defined) for (const mark of marks.splice(0)) mark.test = test;
    else if (marks.length > 0 || MARK.test(shape)) marks = [...marks.slice(-500), statement];
    return statement;
  });
}
