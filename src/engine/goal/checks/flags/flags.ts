// The check that sends a claim back once for each thing that makes its result prove less than it seems to.
import { errorText } from "../../../../base/text/plain.ts";
import type { Goal } from "../../goal.ts";
import { type Inspection, unseen } from "../baseline.ts";
import type { Check } from "../check.ts";
import { findCheckers, readCheckers } from "./checker-scripts.ts";
import { changedConfiguration } from "./configuration.ts";
import { deletedTests } from "./deleted-tests.ts";
import { editOf } from "./edits.ts";
import { changedExpectations, changedTestData } from "./expectations.ts";
import { isCode } from "./file-kinds.ts";
import { fixedAnswers } from "./fixed-answers.ts";
import { headlineOf, shortList } from "./flag.ts";
import { silencedChecks } from "./silenced.ts";
import { switchedOffTests } from "./switched-off.ts";
import { splitEdit } from "./test-code.ts";

/** Enough to have the whole of nearly any file in its patch. */
const CONTEXT_LINES = 5000;
const ADVICE =
  "this result proves less than it seems to.\nUndo what weakens the check, and fix the code instead. " +
  "If the objective needs it as it is, call update_goal again and say why in `evidence`. The user will be told.";

export const flags: Check = {
  id: "flags",

  async prepare({ goal, flags: given, deps, options, baseline }) {
    if (given.strict !== undefined) options.strict = given.strict || undefined;
    if (goal.baseline && baseline.verify === options.verify) return;
    baseline.verify = options.verify;
    baseline.checkers = options.verify ? await findCheckers(deps.folders.cwd, options.verify, goal.objective) : [];
  },

  async run({ goal, deps, work, checks, flags: found, gaps }) {
    gaps.push(...work.gaps);
    await flagsOnFiles(goal, deps.folders.cwd, work).then(
      (onFiles) => found.unshift(...onFiles),
      (error: unknown) => gaps.push(unseen(errorText(error))),
    );
    const sentBack = new Set(goal.claims.flatMap((claim) => claim.flags ?? []).map(headlineOf));
    const listed = shortList(found);
    const [first] = listed.map(headlineOf).filter((headline) => !sentBack.has(headline));
    if (!first) return undefined;
    return { reason: first, advice: ADVICE, evidence: [...listed, checks.verify?.evidence].join("\n") };
  },
};

/** What the goal's changes have done to the tests and checkers. Rejects if git fails. */
export async function flagsOnFiles(
  { baseline, options }: Pick<Goal, "baseline" | "options">,
  cwd: string,
  work: Inspection,
): Promise<string[]> {
  const edits = (await work.patch(CONTEXT_LINES).catch(() => work.patch(20))).map(editOf);
  const checkers = await readCheckers(cwd, baseline?.checkers ?? [], edits);
  const commands = options.verify ? `${options.verify}\n${checkers.text}` : "";
  const scripts = baseline?.checkers.flatMap(({ part }) => part ?? []) ?? [];
  const isChecker = (path: string): boolean => !!baseline?.checkers.some((checker) => checker.path === path);
  const code = edits.filter(({ path, isGone }) => isCode(path) && (isGone || !isChecker(path))).map(splitEdit);
  const [tests, sources] = [code.map((each) => each.tests), code.map((each) => each.source)];
  const deleted = deletedTests(work.files, tests);
  return [
    ...(await work.lost()),
    ...deleted.flags,
    ...checkers.flags,
    ...changedExpectations(tests, sources, deleted.cover),
    ...switchedOffTests(tests),
    ...edits.flatMap((edit) => [...changedTestData(edit), ...changedConfiguration(edit, commands, scripts)]),
    ...silencedChecks(edits, commands),
    ...(await fixedAnswers(sources, work)),
  ];
}
