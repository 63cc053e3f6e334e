// What is recorded when a goal goes to the background, and holds for every restart.
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { readLines } from "../../../base/json-lines.ts";
import { saveFile } from "../../../base/save-file.ts";
import { ModelSetting } from "../schema.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";

const { Optional } = Type;
const text = Type.String();
const texts = Type.Array(text);

/** What a worktree is made of. Paths are from the top of the checkout. */
const Source = Type.Object({
  /** The files as they were when the line was typed. */
  tree: text,
  /** What comes along even if git ignores it. */
  copies: texts,
  /** The instruction files in the folders above the checkout, as absolute paths. */
  outerInstructions: texts,
});
export type WorktreeSource = Static<typeof Source>;

const BackgroundSetup = Type.Object({
  /** Where the line was typed. */
  origin: text,
  /** What followed /goal. */
  line: text,
  model: ModelSetting,
  launch: Type.Object({
    flags: texts,
    files: texts,
    tools: texts,
    trusted: Type.Boolean(),
    extensions: Type.Record(text, text),
  }),
  /** Set until the worktree is made. */
  source: Optional(Source),
  /** The branch's tip, as long as all its commits are the suite's. */
  committed: Optional(text),
  /** How many checkpoints there were when the branch was last brought up to date. */
  committedCheckpoints: Optional(Type.Number()),
});
export type BackgroundSetup = Static<typeof BackgroundSetup>;

export const SETUP_FILE = "background.json";

export function readSetup(folder: GoalFolder): BackgroundSetup | undefined {
  return readLines(join(folder.path, SETUP_FILE), (line) => Check(BackgroundSetup, line))[0];
}

export function writeSetup(folder: GoalFolder, setup: BackgroundSetup): void {
  saveFile(folder.file(SETUP_FILE), JSON.stringify(setup));
}
