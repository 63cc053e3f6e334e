// /goals diff, and the review.
import { createStore } from "../../../../base/store.ts";
import { printBytes, refuse, say } from "../../../../host/screen/output.ts";
import { openShell } from "../../../../host/tools/shell-command.ts";
import { describeUncovered } from "../../../shared/git/snapshot.ts";
import { changeOfEntry, standingUndos, wholeChange } from "../../checkpoints/entries.ts";
import { patchOf, Review } from "../../checkpoints/review.ts";
import { checkpointsOrNone, withUndos } from "../../checkpoints/undone-steps.ts";
import { findGoal, type FoundGoal } from "../../listing/find-goal.ts";
import { undoNotice } from "../../report/report.ts";
import { unclaimedWarnings } from "../checkpoints.ts";
import type { Connection } from "../connection.ts";
import { applyGoal } from "../goals/apply.ts";
import { showLog } from "../goals/record.ts";
import { open } from "../open-view.ts";
import { makeBranch, shellWord } from "./branch.ts";
import { findEntries, refusalOf, withHistory } from "./history-access.ts";
import { redoWork, undoWork } from "./undo.ts";

export interface ReviewChoice {
  action: keyof typeof ACTIONS;
  /** Of the selected row. */
  name: string;
}

/** How the checks stand with the files as they are now. */
export interface VerifyState {
  text: string;
  tone: "warning" | "muted" | "success" | "error";
  /** Stops the command, while it runs. */
  stop?: () => void;
}

const ACTIONS = {
  undo: undoWork,
  redo: redoWork,
  apply: applyGoal,
  branch: (connection: Connection, found: FoundGoal) => makeBranch(connection, found, ""),
  report: showLog,
};
const LAST_LINES = 3;

export function showDiff(connection: Connection, found: FoundGoal, step: string): Promise<string | void> {
  const { ctx } = connection.suite.session;
  const word = step.toLowerCase() === "all" ? "" : step;
  if (ctx.mode === "tui" && !step && checkpointsOrNone(found.folder).length === 0) {
    say(ctx, "A review needs checkpoints in a git repository. This goal has none, so here is its report.");
    return showLog(connection, found);
  }
  return refusalOf("There is no diff", async () => {
    if (ctx.mode === "tui") return browse(connection, found, word);
    const patches = await withHistory(connection, found, "read", async (history) => {
      const made: Buffer[] = [];
      for (const entry of word ? findEntries(history, found.status.goal, word) : [undefined]) {
        const change = await (entry ? changeOfEntry(history, entry) : wholeChange(history));
        if (change.skipped.length > 0) say(ctx, `Not covered: ${describeUncovered(change.skipped)}`, "warning");
        made.push(await patchOf(history, change));
      }
      return Buffer.concat(made);
    });
    if (patches.length === 0) say(ctx, "No covered file has changed.");
    else if (ctx.hasUI) say(ctx, patches.toString());
    else await printBytes(patches);
  });
}

export async function reviewOwnGoal(connection: Connection): Promise<{ reason: string } | void> {
  const found = findGoal(connection.runtime.host, connection.runtime.goal?.id ?? "");
  const reason = "problem" in found ? found.problem : await showDiff(connection, found, "");
  return reason ? { reason } : undefined;
}

async function browse(connection: Connection, first: FoundGoal, word: string): Promise<void> {
  const { ctx } = connection.suite.session;
  for (let choice = await openReview(connection, first, word, true); choice;) {
    const found = findGoal(connection.runtime.host, first.status.id);
    if ("problem" in found) return refuse(ctx, found.problem);
    const refusal = await ACTIONS[choice.action](connection, found, choice.name);
    if (refusal) refuse(ctx, refusal);
    choice = await openReview(connection, found, choice.name, false);
  }
}

async function openReview(
  connection: Connection,
  found: FoundGoal,
  word: string,
  opensDiff: boolean,
): Promise<ReviewChoice | undefined> {
  const { suite, runtime } = connection;
  const { scope } = suite.session;
  const history = await withHistory(connection, found, "read", async (lent) => lent);
  const goal = withUndos(found.status.goal, history.checkpoints);
  const selected = opensDiff && word ? findEntries(history, goal, word)[0]?.name : word;
  const unclaimed = await scope.wait(unclaimedWarnings(runtime.host, found.status, history.folders.cwd));
  const review = new Review(history, goal, [...found.status.warnings, ...unclaimed]);
  const notice = undoNotice(goal);
  const verified = createStore<VerifyState | undefined>(notice ? { text: notice, tone: "warning" } : undefined);
  const closed = new AbortController();
  const signal = AbortSignal.any([closed.signal, scope.signal]);

  const verify = async (command: string): Promise<void> => {
    const stopped = new AbortController();
    let lines: string[] = [];
    verified.set({ text: `Running ${command}`, tone: "muted", stop: () => stopped.abort() });
    const failure = await openShell(suite)(`cd ${shellWord(history.folders.cwd)} || exit\n${command}`, {
      seconds: runtime.host.settings.verifyTimeoutSeconds,
      signal: AbortSignal.any([signal, stopped.signal]),
      onLine: (line) => (lines = line.trim() ? [...lines, line].slice(-LAST_LINES) : lines),
    });
    const text = failure
      ? [`Verify ${failure}.`, ...lines].join("\n")
      : "Verify passes with the files as they are now.";
    verified.set({ text, tone: failure ? "error" : "success" });
  };
  const command = found.status.running ? undefined : goal.options.verify;
  scope.task(() => review.count(signal));
  return open<"GoalReview", ReviewChoice>(connection, "GoalReview", (onClose) => ({
    rows: review.rows,
    lines: review.lines,
    verified,
    selected,
    opensDiff: opensDiff && word !== "",
    canRedo: standingUndos(history.checkpoints).length > 0,
    canApply: goal.worktree !== undefined && !found.status.running,
    onVerify: command ? () => scope.task(() => verify(command)) : undefined,
    onClose,
  })).finally(() => closed.abort());
}
