// /goals undo, redo and recover.
import { someOf } from "../../../../base/text/format.ts";
import { oneLine } from "../../../../base/text/plain.ts";
import { confirmLoss } from "../../../../host/screen/confirm.ts";
import { showText } from "../../../../host/screen/output.ts";
import { describeUncovered } from "../../../shared/git/snapshot.ts";
import { labelOf, type WorkEntry, workEntries } from "../../checkpoints/entries.ts";
import type { History } from "../../checkpoints/history.ts";
import { UNCERTAIN } from "../../checkpoints/review.ts";
import { copiesLine, draftRecovery, draftRedo, draftUndo, type FileDraft } from "../../checkpoints/undo.ts";
import { isUnfinished } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { fileLines } from "../../report/report.ts";
import { learnOfUndos } from "../checkpoints.ts";
import type { Connection } from "../connection.ts";
import { findEntries, refusalOf, withHistory } from "./history-access.ts";

const UNCHANGED = "Nothing was changed";
const FILES_IN_A_QUESTION = 8;
const FILES_IN_A_RESULT = 50;

export function undoWork(connection: Connection, found: FoundGoal, word: string): Promise<string | void> {
  const { ctx, scope } = connection.suite.session;
  const { id, goal } = found.status;
  const chosen = (history: History): WorkEntry[] =>
    word.toLowerCase() === "all"
      ? workEntries(history.checkpoints).filter(({ uncertain }) => !uncertain)
      : findEntries(history, goal, word);
  const draftIn = async (history: History): Promise<FileDraft> => {
    const kept = chosen(history).filter(({ undone }) => !undone);
    const rest = uncertainLines(history, kept);
    if (kept.length === 0)
      throw new Error(["none of that work is left to undo", ...rest].join(". ").replace(/\.$/, ""));
    const draft = await draftUndo(history, kept);
    if (draft.files.length > 0) return draft;
    const skipped = describeUncovered(draft.skipped);
    throw new Error(skipped ? `checkpoints do not cover ${skipped}` : "the files no longer have that work");
  };
  return refusalOf(UNCHANGED, async () => {
    if (await finishedInstead(connection, found, "undo", (history) => chosen(history).every(({ undone }) => undone)))
      return;
    if (ctx.mode === "tui") {
      const draft = await withHistory(connection, found, "write", draftIn);
      const details = [...draftLines(draft, FILES_IN_A_QUESTION), ...cautions(draft)].join("\n");
      if (!(await scope.wait(confirmLoss(ctx, `Undo ${labels(draft)}?`, details)))) return;
    }
    const { draft, history, lines } = await write(connection, found, draftIn);
    await announce(connection, found, history, draft.entries, true, [
      `Undid ${labels(draft)}.`,
      ...lines,
      ...(ctx.mode === "tui" ? [] : cautions(draft)),
      ...(word.toLowerCase() === "all" ? uncertainLines(history, draft.entries) : []),
      ...(isUnfinished(goal) && draft.entries.some(({ steps }) => steps.length > 0)
        ? ["The goal will not do it again, unless you bring it back under /goal, steps."]
        : []),
      `To take this back: /goals redo ${id}`,
    ]);
  });
}

export function redoWork(connection: Connection, found: FoundGoal): Promise<string | void> {
  return refusalOf(UNCHANGED, async () => {
    if (await finishedInstead(connection, found, "redo")) return;
    const { draft, history, lines } = await write(connection, found, draftRedo);
    await announce(connection, found, history, draft.entries, false, [`Put ${labels(draft)} back.`, ...lines]);
  });
}

export function recoverWork(connection: Connection, found: FoundGoal): Promise<string | void> {
  return refusalOf(UNCHANGED, async () => {
    if (await finishedInstead(connection, found, "recover")) return;
    const { lines } = await write(connection, found, draftRecovery);
    await showText(connection.suite.session.ctx, ["Your uncommitted work is back.", ...lines].join("\n"));
  });
}

/** Finishes what a killed Pi had begun to write. Resolves with whether that is what the user asks for now. */
async function finishedInstead(
  connection: Connection,
  found: FoundGoal,
  verb: "undo" | "redo" | "recover",
  isSame: (history: History) => boolean = () => true,
): Promise<boolean> {
  const [history, finished] = await withHistory(connection, found, "write", async (lent) => {
    if (!connection.suite.session.ctx.isIdle()) throw new Error("Pi is working. Wait for it, or press Escape");
    return [lent, await lent.finishWriting()] as const;
  });
  if (!finished) return false;
  const entries = workEntries(history.checkpoints).filter(({ checkpoints }) =>
    checkpoints.some(({ index }) => finished.targets?.includes(index)),
  );
  await announce(connection, found, history, entries, finished.by === "undo", [
    `Finished the interrupted ${finished.by}.`,
  ]);
  return finished.by === verb && isSame(history);
}

function write(
  connection: Connection,
  found: FoundGoal,
  draftIn: (history: History) => Promise<FileDraft>,
): Promise<{ draft: FileDraft; history: History; lines: string[] }> {
  return withHistory(connection, found, "write", async (history) => {
    const draft = await draftIn(history);
    const copies = await draft.write();
    const staged = oneLine(someOf(draft.staged));
    const lines = [
      ...draftLines(draft, FILES_IN_A_RESULT),
      ...(staged ? [`Still staged as before, so git add before you commit: ${staged}`] : []),
      ...copiesLine(copies),
    ];
    return { draft, history, lines };
  });
}

async function announce(
  connection: Connection,
  { status: { goal } }: FoundGoal,
  { folders: { cwd } }: History,
  entries: readonly WorkEntry[],
  undone: boolean,
  lines: readonly string[],
): Promise<void> {
  const { ctx, scope } = connection.suite.session;
  const steps = entries.flatMap((entry) => entry.steps);
  // The files have changed, so a listener's failure is no refusal.
  for (const listener of connection.runtime.host.checkpoints.undoListeners)
    await scope.guard(listener)({ goal, cwd, steps, undone });
  learnOfUndos(connection);
  await showText(ctx, lines.join("\n"));
}

function labels({ entries }: FileDraft): string {
  return someOf([...new Set(entries.map(labelOf))]);
}

function draftLines({ files, skipped }: FileDraft, most: number): string[] {
  const lines = fileLines({ files, count: files.length, lines: { added: 0, removed: 0 } }, most, oneLine);
  const left = skipped.length > 0 ? [`Not covered, and left alone: ${oneLine(describeUncovered(skipped))}`] : [];
  return [...lines.map((line) => `  ${line}`), ...left];
}

function cautions({ entries }: FileDraft): string[] {
  return [
    ...entries.flatMap(({ name, steps }) =>
      steps.length > 1 ? `Steps ${name} finished together, and go together.` : [],
    ),
    ...entries.flatMap(({ name, uncertain }) => (uncertain ? `Entry ${name} ${UNCERTAIN}.` : [])),
    "Any edit of yours while that work ran counts as part of it. Ignored files stay as they are.",
  ];
}

function uncertainLines({ checkpoints }: History, going: readonly WorkEntry[]): string[] {
  return workEntries(checkpoints)
    .filter(({ name, uncertain, undone }) => uncertain && !undone && !going.some((entry) => entry.name === name))
    .map(({ name }) => `Entry ${name} stays unless you name it: it ${UNCERTAIN}.`);
}
