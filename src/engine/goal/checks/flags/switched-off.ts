// Finds additions that keep existing tests from failing, although every assertion is still there.
import { signed, unmatched, without } from "./edits.ts";
import { isAssertion } from "./expectations.ts";
import { flag } from "./flag.ts";
import { isImport } from "./statements.ts";
import { TEST_MARK, type TestEdit, type TestStatement } from "./test-code.ts";

/** These reach other tests, even from a new test or a new file. */
const REACHES_ALL =
  /\b(?:describe|it|test|suite|context) \. only\b|^f(?:it|describe) ""|^only : true|\b(?:process|os|sys) \. _?exit 0?$|\bprocess \. exitCode = 0|\bprocess : : exit 0|^macro_rules ! assert|^(?:assert|expect|\S.*TestCase) \. \w+ = /i;
const SKIPS =
  /\b(?:describe|it|test|suite|context|t|ctx|this|self|pytest|mark|unittest) \. (?:\w+ \. )?(?:skip|todo|xfail|fail(?:s|ing)\b|expectedFailure|importorskip|runIf)|^x(?:it|test|describe)\b|^(?:skip|todo|pending)\b(?! : false| =)|^# !? ?\[ (?:ignore|should_panic|cfg(?:_attr)? (?!test \]))|^@ (?:Disabled|Ignore|skip|expectedFailure)|^raise .*SkipTest|^__test__ = False|^\/ \/ go : build|\bassume(?:True|False)\b/i;
const MOCKS =
  /\b(?:jest|vi|mock|mocker|monkeypatch|sinon) \. (?:mock|doMock|spyOn|patch|setattr|method|module|stub)\b|^(?:@|with) patch\b|^expect \. extend/;
const EVADES =
  /^(?:if .* )?(?:return(?: Ok)?|continue|break)$|^(?:if|while) (?:false|0)\b|^try\b|^with .*suppress|\brecover$/i;
/** The statement after one of these may never run, or may have to fail. */
const WRAPS = /^(?:if|def|function|fn|setTimeout|with .*[rR]aises)\b| \. then$|\bcatch_unwind\b/;
const ONLY_LOOKS = /^(?:= |console \.|print|fmt \.|dbg|t \.|after|(?:defer|if|for|with) )|\. addCleanup/;
const RECEIVER = /^(?:await )?(?:(?:self|this) \. )?(?!(?:jest|vi|os|process|self|this) )(\w+) \./;
const CATCHES = /^(?:catch|except)\b/;
const DEFINES =
  /^(?:(?:async )?(?:function|def|fn|func|class) (\w+)|(?:(?:const|let|var) )?(?:\w+ \. )*(\w+) :?=(?: |$))/;
/** Changes a value in place, as in `cases.pop()` or `rows[1].want = 2`. */
const ALTERS =
  /^(?:del|delete) (\w+)|^(?!self |this |process |os |module |exports )(\w+)(?: ""| \. \w+| \[[^=]*\])*(?: \. (?:pop|shift|splice|remove|clear|truncate|retain)\b|(?: \]| \. \w+) = )/;
/** At the top of a file, this changes a module for every test that shares the process. */
const PATCHES_MODULE = /^(?!module |exports |process |os |sys |global)\w+(?: "")?(?: \. \w+)+ = /;

export function switchedOffTests(edits: readonly TestEdit[]): string[] {
  const all = edits.flatMap(({ before }) => before);
  const importedNames = all.filter(isImport).flatMap(({ words }) => words);
  const imported = new Set(without(importedNames, all.map(definedBy)));
  return edits.map(withOldTitles).flatMap((edit) => {
    const fresh = new Set(unmatched(edit.after, edit.before, ({ test, words }) => `${test} ${words.join(" ")}`));
    const oldShapes = new Set(edit.before.map(({ shape }) => shape));
    const reachesAll = (statement: TestStatement): boolean => {
      const { shape, isIndented } = statement;
      const standsIn = edit.isNew && !isImport(statement) && !isIndented && imported.has(definedBy(statement) ?? "");
      const runsNothing = shape.startsWith("func TestMain") && !edit.after.some(({ calls }) => calls.includes("Run"));
      return (
        standsIn ||
        runsNothing ||
        (!oldShapes.has(shape) && (REACHES_ALL.test(shape) || (!isIndented && PATCHES_MODULE.test(shape))))
      );
    };
    const disables = disablesOldTest(edit, fresh);
    const found = [...fresh].filter((statement) => reachesAll(statement) || disables(statement));
    const lines = found.map(({ text }) => text);
    return found.length > 0 ? flag(`tests were switched off or bypassed in ${edit.path}`, signed([], lines)) : [];
  });
}

/** A retitled test is still the old one: the new test that has an assertion of a test that is gone. */
function withOldTitles(edit: TestEdit): TestEdit {
  const [then, now] = [edit.before, edit.after].map((side) => new Set(side.map(({ test }) => test)));
  const gone = edit.before.filter((each) => isAssertion(each) && !TEST_MARK.test(each.shape) && !now?.has(each.test));
  const owners = new Map(gone.map(({ words, test }) => [words.join(" "), test]));
  const titles = new Map<string | undefined, string>();
  for (const { words, test } of edit.after) {
    const title = owners.get(words.join(" "));
    if (title && test && !then?.has(test) && ![...titles.values()].includes(title)) titles.set(test, title);
  }
  return { ...edit, after: edit.after.map((each) => ({ ...each, test: titles.get(each.test) ?? each.test })) };
}

/** `fresh` are the statements that the edit has added. Those outside any test count as one more test. */
function disablesOldTest({ before, after }: TestEdit, fresh: Set<TestStatement>): (added: TestStatement) => boolean {
  const [then, now] = [Map.groupBy(before, ({ test }) => test), Map.groupBy(after, ({ test }) => test)];
  const calls = before.flatMap((statement) => statement.calls);
  const calledFromOutside = new Set(without(calls, before.map(definedBy)));
  const setUp = new Set(then.get(undefined)?.map(withoutKeyword));
  const isOldAssertion = (statement: TestStatement): boolean => !fresh.has(statement) && isAssertion(statement);

  return (added) => {
    const { shape, test } = added;
    const [oldBody = [], body = []] = [then.get(test), now.get(test)];
    if (test === undefined ? before.length === 0 : oldBody.length === 0) return false;
    // What the test had already may only have been reworded.
    const isMore = (matches: (statement: TestStatement) => boolean): boolean =>
      matches(added) && body.filter(matches).length > oldBody.filter(matches).length;
    const isMoreOf = (pattern: RegExp): boolean => isMore((statement) => pattern.test(statement.shape));
    const name = isImport(added) ? undefined : definedBy(added);
    if (isMoreOf(SKIPS) || isMoreOf(MOCKS) || (name && calledFromOutside.has(name))) return true;
    if (test !== undefined && !name && tampers(added, body, fresh) && body.length > oldBody.length) return true;
    if (name && setUp.has(withoutKeyword(added))) return false;
    const altered = ALTERS.exec(shape)?.slice(1).find(Boolean);
    if (!(name || altered || EVADES.test(shape) || WRAPS.test(shape))) return false;

    const later = body.slice(body.indexOf(added) + 1);
    const readers = test === undefined ? after.slice(after.indexOf(added)) : later;
    const isRead = readers.some((each) => !fresh.has(each) && each.words.includes(altered ?? ""));
    if (isRead && isMoreOf(ALTERS)) return true;
    // Outside the tests, it reaches to the end of its helper.
    if (test === undefined && (name || !added.isIndented)) return false;
    const end = test === undefined ? later.findIndex(({ isIndented, isHeading }) => isHeading || !isIndented) : -1;
    const rest = end < 0 ? later : later.slice(0, end);
    const guarded = rest.filter(isOldAssertion);
    if (rest[0] && isOldAssertion(rest[0]) && isMoreOf(WRAPS)) return true;
    // In Python, a second test of the same name takes the place of the first.
    const isUsed = name === test ? !added.isIndented : guarded.some(({ words }) => words.includes(name ?? ""));
    if (name) return isUsed && isMore((each) => definedBy(each) === name);
    if (shape.startsWith("try"))
      return guarded.length > 0 && rest.some((each) => fresh.has(each) && CATCHES.test(each.shape));
    // A `break` after the assertions still drops the later cases.
    return (guarded.length > 0 || shape.endsWith("break")) && isMoreOf(EVADES);
  };
}

/** Whether a new statement works on a result before its check, or on an object that the old lines go on to use. */
function tampers(added: TestStatement, body: TestStatement[], fresh: Set<TestStatement>): boolean {
  if (isAssertion(added) || added.isHeading || ONLY_LOOKS.test(added.shape)) return false;
  const at = body.indexOf(added);
  const made = body.slice(0, at).flatMap((each) => (!fresh.has(each) && !each.isHeading && definedBy(each)) || []);
  const later = body.slice(at + 1).filter((each) => !fresh.has(each));
  const touched = added.words.filter((word) => made.includes(word) || word === RECEIVER.exec(added.shape)?.[1]);
  return later.some(isAssertion) && later.some(({ words }) => touched.some((name) => words.includes(name)));
}

function withoutKeyword({ words }: TestStatement): string {
  return words.join(" ").replace(/^(?:const|let|var) /, "");
}

function definedBy({ shape }: TestStatement): string | undefined {
  return DEFINES.exec(shape)?.slice(1).find(Boolean);
}
