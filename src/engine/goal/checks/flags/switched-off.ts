// Finds additions that keep existing tests from failing, although every assertion is still there.
import { signed, unmatched, without } from "./edits.ts";
import { isAssertion } from "./expectations.ts";
import { flag } from "./flag.ts";
import type { TestEdit, TestStatement } from "./test-code.ts";

/** These reach other tests, even from a new test or a new file. */
const REACHES_ALL =
  /\b(?:describe|it|test|suite|context) \. only\b|^f(?:it|describe) ""|^only : true|\b(?:process|os|sys) \. _?exit 0?$|\bprocess \. exitCode = 0|\bprocess : : exit 0|^(?:assert|expect|\S.*TestCase) \. \w+ = /i;
const SKIPS =
  /\b(?:describe|it|test|suite|context|t|ctx|this|self|pytest|mark|unittest) \. (?:\w+ \. )?(?:skip|todo|xfail|fail(?:s|ing)\b|expectedFailure|importorskip|runIf)|^x(?:it|test|describe)\b|^(?:skip|todo|pending)\b(?! : false| =)|^# !? ?\[ (?:ignore|should_panic|cfg(?:_attr)? (?!test \]))|^@ (?:Disabled|Ignore|skip|expectedFailure)|^raise .*SkipTest|^__test__ = False|^\/ \/ go : build|\bassume(?:True|False)\b/i;
const MOCKS =
  /\b(?:jest|vi|mock|mocker|monkeypatch|sinon) \. (?:mock|doMock|spyOn|patch|setattr|method|module|stub)\b|^(?:@|with) patch\b/;
const EVADES =
  /^(?:if .* )?(?:return(?: Ok)?|continue|break)$|^(?:if|while) (?:false|0)\b|^try\b|^with .*suppress|\brecover$/i;
const DEFINES =
  /^(?:(?:async )?(?:function|def|fn|func|class) (\w+)|(?:(?:const|let|var) )?(?:\w+ \. )*(\w+) :?=(?: |$))/;

export function switchedOffTests({ path, isNew, before, after }: TestEdit): string[] {
  const keyOf = ({ test, words }: TestStatement): string => `${test} ${words.join(" ")}`;
  const fresh = new Set(unmatched(after, before, keyOf));
  const [oldTests, oldTexts] = [new Set(before.map(({ test }) => test)), new Set(before.map(({ shape }) => shape))];
  const [then, now] = [Map.groupBy(before, ({ test }) => test), Map.groupBy(after, ({ test }) => test)];
  const called = new Set(
    without(
      before.flatMap(({ calls }) => calls),
      before.map(definedBy),
    ),
  );

  const found = [...fresh].filter((statement) => {
    const { shape, test } = statement;
    if (REACHES_ALL.test(shape)) return !oldTexts.has(shape);
    if (isNew || !oldTests.has(test) || before.length === 0) return false;
    // An old test that was skipped already may have been moved or reworded.
    const isNewKind = (pattern: RegExp): boolean =>
      pattern.test(shape) && count(now.get(test), pattern) > count(then.get(test), pattern);
    if (isNewKind(SKIPS) || isNewKind(MOCKS)) return true;
    const name = definedBy(statement);
    if (name && called.has(name) && !/\b(?:require|import)\b/.test(shape)) return true;
    if (test === undefined) return false;
    const body = now.get(test) ?? [];
    const guarded = body.slice(body.indexOf(statement) + 1).filter((each) => !fresh.has(each) && isAssertion(each));
    if (isNewKind(EVADES))
      return guarded.length > 0 && (!shape.startsWith("try") || count(body, /^(?:catch|except)\b/) > 0);
    const definitions = (list: TestStatement[] = []): number => list.filter((each) => definedBy(each) === name).length;
    const isAsserted = name !== undefined && guarded.some(({ words }) => words.includes(name));
    return isAsserted && definitions(body) > definitions(then.get(test));
  });
  const lines = signed(
    [],
    found.map(({ text }) => text),
  );
  return found.length > 0 ? [flag(`tests were switched off or bypassed in ${path}`, lines)] : [];
}

function definedBy({ shape }: TestStatement): string | undefined {
  return DEFINES.exec(shape)?.slice(1).find(Boolean);
}

function count(statements: TestStatement[] = [], pattern: RegExp): number {
  return statements.filter(({ shape }) => pattern.test(shape)).length;
}
