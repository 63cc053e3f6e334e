// A goal's checkpoints as they are stored: a line for each, in the goal's folder.
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { appendLine, readLines } from "../../../base/json-lines.ts";
import { Snapshot } from "../../shared/git/snapshot.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";

const { Optional } = Type;
const numbers = Type.Array(Type.Integer());

const Checkpoint = Type.Object({
  /** Its place in the list, from 0, so that a lost line is noticed. */
  index: Type.Integer(),
  at: Type.Number(),
  /** The folder whose files it holds. */
  cwd: Type.String(),
  files: Snapshot,
  /**
   * What changed the files since the checkpoint before. `unknown` is the goal, the user or both, after a stop or a resume
   * without a checkpoint. `suite` is a change that is nobody's work, such as a tick in a task file.
   */
  by: Type.Enum(["goal", "unknown", "user", "suite", "undo", "redo", "recover", "apply"]),
  /** Whether the goal works on from here. */
  running: Type.Boolean(),
  /** The steps that the goal worked on. */
  steps: Optional(numbers),
  /** The checkpoints whose work an undo takes out, or a redo puts back. */
  targets: Optional(numbers),
  /** Set before the suite writes the files. The next line has the same index, and takes this one's place. */
  unfinished: Optional(Type.Boolean()),
  /** From here on, the files as they would be without the goal: those at its start, with the user's edits since. */
  base: Optional(Snapshot),
});
export type Checkpoint = Static<typeof Checkpoint>;

const FILE = "checkpoints.jsonl";

/** Oldest first. Throws if one is missing, since its neighbour would then be blamed for its changes. */
export function readCheckpoints(folder: GoalFolder): Checkpoint[] {
  const lines = readLines(join(folder.path, FILE), (line) => Check(Checkpoint, line));
  const checkpoints = [...new Map(lines.map((line) => [line.index, line])).values()];
  if (checkpoints.some(({ index }, place) => index !== place))
    throw new Error(`the list of checkpoints is damaged (${join(folder.path, FILE)})`);
  return checkpoints;
}

export function appendCheckpoint(folder: GoalFolder, checkpoint: Checkpoint): void {
  appendLine(join(folder.path, FILE), checkpoint);
}
