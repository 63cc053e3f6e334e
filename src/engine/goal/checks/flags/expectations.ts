// Finds what existing tests expected, and no longer do. Moving, reformatting and renaming lose nothing.
import { type FileEdit, signed, unmatched, without } from "./edits.ts";
import { isExpectedOutput, isTestData } from "./file-kinds.ts";
import { flag } from "./flag.ts";
import { ASSERTION, isImport, isLiteral, statementsOf } from "./statements.ts";
import { DEFINITION, type SourceEdit, TEST_MARK, type TestEdit, type TestStatement } from "./test-code.ts";
import { writtenOut } from "./written-out.ts";

/** As in Go, where a test fails by `if got != want`. A loop says which cases are tried. */
const CONDITION = /^(?:else )?if .*(?:[=!]=|[<>!]| not )|^[^=]* [=!]=+ |^(?:raise|throw|panic|for|of)\b|= range /;
/** The words of these are for people, or say how long to wait. */
const INCIDENTAL = /^(?:console \.|print|fmt \. Print|t \. Log|(?:name|desc\w*|title) :)|timeout|sleep/i;
const GO_FAILURE = /^t \. (?:Error|Fatal|Fail)/;
const OPERATOR = /^(?:[?+*%]|&&|\|\||and|or|else)$/;
const NAME = /[\p{L}_$][\p{L}\w$]*/gu;
const ASSIGNED = /^(?:(?:const|let|var|mut|for) )*(\w+) (?:(?:: [^=]+ )?:?=|of|in)(?: |$)/;

/** `sources` are the changed code under test. `deleted` tests have a flag already. */
export function changedExpectations(
  edits: readonly TestEdit[],
  sources: readonly SourceEdit[],
  deleted: (statement: TestStatement) => boolean,
): string[] {
  const [before, after] = [edits.flatMap((edit) => edit.before), edits.flatMap((edit) => edit.after)];
  const renamed = renamedNames(before, after, sources);
  const rename = (word: string): string => (renamed.has(word) ? "_" : word);
  const keyOf = ({ words, shape }: TestStatement): string =>
    GO_FAILURE.test(shape) ? "t.Fail" : words.map(rename).join(" ");
  // Of several equal statements, the one that is missing from its own test is the lost one.
  const placedKeyOf = (statement: TestStatement): string => `${placeOf(statement)} ${keyOf(statement)}`;
  const [moved, arrived] = [unmatched(before, after, placedKeyOf), unmatched(after, before, placedKeyOf)];
  const fresh = unmatched(arrived, moved, keyOf);
  const spelled = new Map([...writtenOut(before), ...writtenOut(after)]);
  const meaningOf = (statement: TestStatement): string => spelled.get(statement)?.map(rename).join(" ") ?? "";
  const valuesOf = ({ words, calls }: TestStatement): string[] => [...words.filter(isLiteral), ...calls.map(rename)];
  const [freshValues, remaining] = [new Set(fresh.flatMap(valuesOf)), new Set(after.map(keyOf))];
  const reworded = new Set(fresh.flatMap((statement) => [keyOf(statement), meaningOf(statement)].flatMap(asItWas)));
  const assignments = Map.groupBy(fresh, assignmentOf);
  const freshByTest = Map.groupBy(
    fresh.filter((each) => !isAssertion(each)),
    placeOf,
  );
  const checking = new Set(before.filter(({ test, shape }) => test || ASSERTION.test(shape)).map(({ path }) => path));

  const lost = unmatched(moved, arrived, keyOf).filter((statement) => {
    if (deleted(statement) || statement.isHeading) return false;
    if (reworded.has(keyOf(statement)) || reworded.has(meaningOf(statement))) return false;
    if (isAssertion(statement)) return true;
    if (isImport(statement)) return false;
    if (INCIDENTAL.test(statement.shape) || /^(?:"""|'''|.use strict)/.test(statement.text)) return false;
    // How a file of helpers does its work is not what the tests expect.
    if (statement.calls.length > 0 && !checking.has(statement.path)) return false;
    const assignment = assignmentOf(statement);
    const instead = (statement.test !== undefined && assignment && assignments.get(assignment)) || [];
    const inOrder = (each: TestStatement): string => valuesOf({ ...each, words: spelled.get(each) ?? [] }).join(" ");
    if (instead.length > 0) return !instead.some((other) => inOrder(other) === inOrder(statement));
    if (freshByTest.get(placeOf(statement))?.some((other) => addsWork(statement, other))) return true;
    // A row of a table has to stay as it is. Set-up may be shared or reworded, while it keeps its values and calls.
    if (statement.calls.length === 0 && !ASSIGNED.test(statement.shape)) return statement.words.some(isLiteral);
    return !remaining.has(keyOf(statement)) && valuesOf(statement).some((value) => !freshValues.has(value));
  });
  return [...Map.groupBy(lost, ({ path }) => path)].map(([path, statements]) => {
    const tests = new Set(statements.map(({ test }) => test));
    const instead = fresh.filter(
      (each) => each.path === path && tests.has(each.test) && !each.isHeading && !isImport(each),
    );
    const texts = (list: TestStatement[]): string[] => list.map(({ text }) => text);
    return flag(`what ${path} expects was changed or removed`, signed(texts(statements), texts(instead)));
  });
}

/** What an assertion may have been before it became stricter, got a message, or had its arguments named. */
function asItWas(key: string): string[] {
  const looser = key.replace(/\bstrictEqual\b/, "equal").replace(/(?<=\b(?:deep|to))StrictEqual\b/, "Equal");
  return [
    key,
    looser,
    key.replace(/ (?:(?:match|msg) = )?(?:"[^"]*"|\/.+\/)(?=(?: :)?$)/, ""),
    key.replace(/ \w+ =(?= )/g, ""),
  ];
}

function placeOf({ path, test }: TestStatement): string {
  return `${path} ${test}`;
}

/** The variable that a statement sets, with the test that it is in. */
function assignmentOf(statement: TestStatement): string | undefined {
  const name = ASSIGNED.exec(statement.shape)?.[1];
  return name && `${placeOf(statement)} ${name}`;
}

/** As from `write(text)` to `write(text.lower())`, where the test does a part of the work itself. */
function addsWork(old: TestStatement, now: TestStatement): boolean {
  if (old.calls.length === 0 || old.calls[0] !== now.calls[0] || without(old.words, now.words).length > 0) return false;
  return now.calls.length > old.calls.length || without(now.words, old.words).some((word) => OPERATOR.test(word));
}

export function isAssertion({ shape }: TestStatement): boolean {
  return ASSERTION.test(shape) || CONDITION.test(shape) || TEST_MARK.test(shape);
}

/** Names that have left or entered the code under test, and variables or helpers that have left or entered the tests. */
function renamedNames(before: TestStatement[], after: TestStatement[], sources: readonly SourceEdit[]): Set<string> {
  const inSource = (side: "before" | "after"): Set<string> =>
    new Set(sources.flatMap((texts) => texts[side].replace(/(?:\/\/|# ).*/g, "").match(NAME) ?? []));
  const inTests = (statements: TestStatement[]): Set<string> => new Set(statements.flatMap(({ words }) => words));
  const variables = (statements: TestStatement[]): Set<string> =>
    new Set(
      statements.flatMap(({ shape, words, parent }) =>
        parent?.shape.endsWith("struct")
          ? words.slice(0, 1)
          : ((ASSIGNED.exec(shape.replace(/^exports \. /, "")) ?? DEFINITION.exec(shape))?.[1] ?? []),
      ),
    );
  const [testsBefore, testsAfter, sourceAfter] = [inTests(before), inTests(after), inSource("after")];
  const names = [
    ...without(inSource("before"), sourceAfter),
    ...without(sourceAfter, testsBefore),
    ...without(variables(before), testsAfter),
    ...without(variables(after), testsBefore),
  ];
  return new Set(names.filter((name) => !isLiteral(name)));
}

/** Snapshots, expected output and tables of cases. A new entry is no change, except in a file that is one output. */
export function changedTestData({ path, isNew, isGone, before, after, removed, added }: FileEdit): string[] {
  if (isNew || !isTestData(path)) return [];
  const pieces = (text: string): string[] =>
    path.endsWith(".json")
      ? statementsOf(path, text).map(({ words }) => words.join(" "))
      : text.split("\n").flatMap((line) => line.trim() || []);
  const [then, now] = [pieces(before), pieces(after)];
  const isOneOutput = isExpectedOutput(path) && !/\.(?:snap(?:shot)?|ambr)$/.test(path);
  const differs = isOneOutput ? then.join("\n") !== now.join("\n") : unmatched(then, now, String).length > 0;
  if (!differs && !isGone) return [];
  return [flag(`the test data in ${path} was ${isGone ? "deleted" : "changed"}`, signed(removed, added))];
}
