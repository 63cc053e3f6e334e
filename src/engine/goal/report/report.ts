// What a goal did, from the suite's own records. No model writes any of it, apart from the notes that are marked as its.
import { clip, oneLine, plainText } from "../../../base/text/plain.ts";
import type { WorkEntry } from "../checkpoints/entries.ts";
import type { Changes, Claim } from "../evidence.ts";
import type { FileChange } from "../../shared/git/file-change.ts";
import { type Goal, shortIdOf } from "../goal.ts";
import { isUndone, type PlanStep, planProgress, wordings } from "../plan.ts";
import { FAILED, PASSED } from "../checks/verify/output-digest.ts";
import { sessionsOf } from "./sessions.ts";
import { describeSpend, describeState, type GoalStatus } from "./status.ts";

const FILES_IN_AN_ENDING = 50;
const FILES_IN_A_NOTICE = 6;
const STEP_LABELS = {
  done: "✓",
  doing: "● In progress:",
  todo: "○ Not started:",
  blocked: "‖ Blocked:",
  dropped: "✗ Dropped:",
};

/** The report of /goal log, as Markdown. */
export function goalReport(
  status: GoalStatus,
  changes: Changes,
  entries: readonly WorkEntry[] = [],
  resumeCommand = `/goal ${status.resumeArguments}`,
): string {
  const { goal } = status;
  const stopped = goal.stoppedAt === undefined ? "" : `, stopped ${dateTime(goal.stoppedAt)}`;
  const section = (title: string, parts: string[]): string[] => (parts.length > 0 ? [`## ${title}`, ...parts] : []);
  return [
    `# Goal ${inline(describeState(status))}${status.warnings.length > 0 ? ", with warnings" : ""}`,
    quoted(goal.objective),
    `Started ${dateTime(goal.startedAt)}${stopped}. Used: ${describeSpend(status)}.`,
    ...(goal.phase.kind === "paused" && status.actions.includes("resume") ? [`To go on: ${code(resumeCommand)}`] : []),
    ...(status.actions.includes("accept") ? [`To accept it: ${code(acceptCommand(goal))}`] : []),
    ...(goal.worktree
      ? [`Its branch is ${code(goal.worktree.branch)}. To take the work: ${code(`/goals apply ${shortIdOf(goal.id)}`)}`]
      : []),
    ...(goal.undone?.work.length ? [`**${inline(undoNotice(goal))}**`] : []),
    ...section(
      "Warnings",
      status.warnings.length > 0 ? [...list(status.warnings.map(flagItem)), ...modelsWord(goal.claims.at(-1))] : [],
    ),
    ...section(
      "The model's closing message, in its own words",
      goal.closingMessage ? [quoted(goal.closingMessage)] : [],
    ),
    ...section(
      `Steps (${stepCount(goal)})`,
      goal.plan.length > 0 ? [goal.plan.map((step) => stepLine(step, inline)).join("\n")] : [],
    ),
    ...section("Work outside the steps", list(letteredLines(goal, entries))),
    ...section(`Changed files${goal.baseline?.late ? ", since the goal was resumed" : ""}`, [
      `${inline(changeSummary(changes))}.`,
      ...list(fileLines(changes, Infinity, code)),
    ]),
    ...section("Checks", checkParts(status)),
    ...section(
      "Models",
      list(
        (goal.modelChanges ?? []).map(({ at, to, why }) =>
          inline(`${dateTime(at)}: went on with ${to}, because ${why}.`),
        ),
      ),
    ),
    ...section("Sessions", sessionParts(status)),
  ].join("\n\n");
}

/** How a headless run ends: the state, what the checks flagged, the steps, the changed files and the totals. */
export function headlessEnding(status: GoalStatus, changes: Changes): string {
  const { goal } = status;
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  const steps = goal.plan.map((step) => stepLine(step, oneLine));
  return [
    `Goal ${describeState(status)}`,
    `Used: ${describeSpend(status)}`,
    ...(goal.worktree ? [`Branch: ${goal.worktree.branch}`] : []),
    ...modelLines(goal),
    ...warningLines(status),
    ...(steps.length > 0 ? [`Steps: ${stepCount(goal)}`, ...indented(steps)] : []),
    ...("files" in changes
      ? [changeSummary(changes), ...indented(fileLines(changes, FILES_IN_AN_ENDING, oneLine))]
      : []),
  ].join("\n");
}

export function completionNotice(status: GoalStatus): string {
  const { goal } = status;
  const changes = goal.claims.at(-1)?.changes;
  const files = changes && "files" in changes ? changes : undefined;
  const names =
    files && files.count > 0 && files.count <= FILES_IN_A_NOTICE
      ? `: ${files.files.map(({ path }) => oneLine(path)).join(", ")}`
      : "";
  return [
    `Goal complete. Used: ${describeSpend(status)}`,
    ...(goal.plan.length > 0 ? [`Steps: ${stepCount(goal)}`] : []),
    ...(files ? [changeSummary(files) + names] : []),
    ...warningLines(status),
  ].join("\n");
}

/** What the user has undone, if anything, and whether the checks have seen the files since. */
export function undoNotice({ undone, claims, options }: Goal): string {
  if (!undone?.work.length) return "";
  const checked = claims.at(-1)?.at ?? Infinity;
  const again = options.verify ? " In the review, v runs verify again." : "";
  const stale = checked <= undone.at ? ` The checks ran before that.${again}` : "";
  return `You undid ${undone.work.join(", ")}.${stale}`;
}

function modelLines({ modelChanges = [] }: Goal): string[] {
  return modelChanges.map(({ to, why }) => `Went on with ${to}, because ${why}`);
}

function warningLines({ warnings, goal, actions }: GoalStatus): string[] {
  const word = warnings.length > 0 && goal.claims.at(-1)?.modelsWord;
  return [
    ...warnings.map((warning) => `Flagged: ${warning}`),
    ...(word ? [`The model's word: ${clip(oneLine(word), 400)}`] : []),
    ...(actions.includes("accept") ? [`To accept it: ${acceptCommand(goal)}`] : []),
  ];
}

export function acceptCommand(goal: Goal): string {
  return `/goals accept ${shortIdOf(goal.id)}`;
}

/** A goal without a plan has no steps for its work to be outside of. */
function letteredLines(goal: Goal, entries: readonly WorkEntry[]): string[] {
  return entries
    .filter(({ steps, uncertain }) => steps.length === 0 && (uncertain || goal.plan.length > 0))
    .map(({ name, undone }) => `${name}: ${undone ? "undone" : code(`/goals diff ${shortIdOf(goal.id)} ${name}`)}`);
}

/** Such as "2 of 4 done". */
function stepCount({ plan }: Goal): string {
  const { done, total } = planProgress(plan);
  return `${done} of ${plan.length} done${plan.length > total ? `, ${plan.length - total} dropped` : ""}`;
}

/** Such as "3 files changed, +20 -4". */
function changeSummary(changes: Changes): string {
  if ("unknown" in changes) return `Changes are not tracked: ${changes.unknown}`;
  const { count, lines, uncovered } = changes;
  if (count === 0)
    return uncovered ? `No change was seen, but the list does not cover ${uncovered}` : "No file changed";
  const summary = `${count} ${count === 1 ? "file" : "files"} changed, +${lines.added} -${lines.removed}`;
  return uncovered ? `${summary}, not counting ${uncovered}` : summary;
}

function stepLine(step: PlanStep, escape: (text: string) => string): string {
  const { id, status, note } = step;
  if (isUndone(step)) return `${id}. ↶ Undone: ${escape(wordings(step))}`;
  return `${id}. ${STEP_LABELS[status]} ${escape(wordings(step))}${note ? ` · ${escape(note)}` : ""}`;
}

export function fileLines(changes: Changes, most: number, name: (path: string) => string): string[] {
  if ("unknown" in changes) return [];
  const line = ({ path, kind, from, lines }: FileChange): string => {
    const how = from ? `renamed from ${name(from)}, ` : kind === "changed" ? "" : `${kind}, `;
    return `${name(path)} (${how}${lines ? `+${lines.added} -${lines.removed}` : "binary or large"})`;
  };
  const shown = changes.files.slice(0, most).map(line);
  return changes.count > shown.length ? [...shown, `and ${changes.count - shown.length} more`] : shown;
}

function checkParts({ goal: { claims, checks: latest, options }, checks }: GoalStatus): string[] {
  const asked = checks.map(({ need, subjects }) => `${need} ${subjects.map(code).join(", ")}`);
  const setUp =
    asked.length > 0
      ? `Completion needs ${asked.join(", and ")}.`
      : "No check was asked for, so completion rests on the model's word.";
  const strict = options.strict ? " A flagged claim needs your acceptance." : "";
  const atStart = checks.flatMap(({ name, atStart: how }) =>
    how ? `${name}, before the first step: ${inline(how)}` : [],
  );
  // Version 0.1 kept only the results of the latest claim.
  const results =
    claims.length > 0 ? claims.flatMap((claim) => claimParts(claim, checks)) : resultParts(latest, checks);
  return [setUp + strict, ...atStart, ...results];
}

function claimParts(claim: Claim, described: GoalStatus["checks"]): string[] {
  const { at, outcome, reason, checks, flags = [] } = claim;
  // A failed check or a flag gives the reason itself.
  const told = Object.values(checks).some((check) => !check.passed) || (outcome !== "unjudged" && flags.length > 0);
  const verdict = claim.accepted ? "accepted by you" : outcome === "unjudged" ? "no verdict" : outcome;
  return [
    `**Claim at ${dateTime(at)}: ${verdict}**${reason && !told ? `, ${inline(reason)}` : ""}`,
    ...list(flags.map(flagItem)),
    ...modelsWord(claim),
    ...resultParts(checks, described),
  ];
}

function flagItem(flag: string): string {
  const [headline = "", ...lines] = plainText(flag).split("\n");
  const shown = lines.length > 0 ? fenced(lines.map((line) => line.trim()).join("\n")).split("\n") : [];
  return [inline(headline), ...shown].join("\n  ");
}

function modelsWord(claim: Claim | undefined): string[] {
  return claim?.modelsWord ? ["The model's word, which nothing has checked:", quoted(claim.modelsWord)] : [];
}

function resultParts(results: Claim["checks"], described: GoalStatus["checks"]): string[] {
  return Object.entries(results).flatMap(([id, result]) => {
    const name = described.find((check) => check.id === id)?.name ?? inline(id);
    const line = `${name}: ${result.passed ? "passed" : "failed"}${result.summary && `, ${inline(result.summary)}`}`;
    return result.evidence ? [line, fenced(shortened(result.evidence))] : [line];
  });
}

function sessionParts({ goal, totals }: GoalStatus): string[] {
  return sessionsOf(goal, totals).flatMap(({ index, spent = "its cost was not recorded", notes }) => {
    const line = `**Session ${index}:** ${spent}.`;
    return notes ? [`${line} Its handoff notes:`, quoted(notes)] : [line];
  });
}

/** In local time, such as "2026-03-01 04:10". */
function dateTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** Keeps the first failure and what follows it, apart from passes, and the summary at the end. */
function shortened(evidence: string): string {
  const lines = plainText(evidence).split("\n");
  if (lines.length <= 16) return lines.join("\n");
  const body = lines.slice(0, -5).filter((line) => !PASSED.test(line));
  const first = Math.max(
    0,
    body.findIndex((line) => FAILED.test(line)),
  );
  return [...body.slice(first, first + 10), "…", ...lines.slice(-5)].join("\n");
}

// Foreign text cannot add a heading, a link or an image to the report through any of these.

function list(items: string[]): string[] {
  return items.length > 0 ? [items.map((item) => `- ${item}`).join("\n")] : [];
}

/** A code span shows a backslash as it is, and so stays as it was written. */
function inline(text: string): string {
  const special =
    /(?<!`)(`{1,2})(?!`).{1,1000}?(?<!`)\1(?!`)|([\\*<`]|\](?=[(:])|(?<![^\W_]_{0,9})_|_(?!_{0,9}[^\W_]))/g;
  return oneLine(text).replace(special, (whole, _span, character?: string) => (character ? `\\${character}` : whole));
}

function quoted(text: string): string {
  const lines = plainText(text).trim().split("\n");
  return lines.map((line) => `> ${inline(line).replace(/^(\s*)([#=]|-{2})/, "$1\\$2")}`.trimEnd()).join("\n");
}

function code(text: string): string {
  const line = oneLine(text);
  return line.includes("`") ? `${ticks(line, 1)} ${line} ${ticks(line, 1)}` : `\`${line}\``;
}

function fenced(text: string): string {
  return `${ticks(text, 3)}\n${text}\n${ticks(text, 3)}`;
}

function ticks(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
