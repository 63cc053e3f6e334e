// The goal's data. Each schema is both the type and the stored form, so a field that is added here is stored and read.
import { type Static, Type } from "typebox";
import { THINKING_LEVELS } from "../../base/models.ts";
import { Baseline, Checks } from "./evidence.ts";
import { NamedFile, TaskFile } from "./task-files/task.ts";
import { PlanStep } from "./plan.ts";

const { Optional } = Type;
const text = Type.String();
const amount = Type.Number({ minimum: 0 });

/** What a goal has used, or may use, with the cost in dollars. As a limit, 0 means none. */
export const Totals = Type.Object({ turns: amount, tokens: amount, cost: amount, ms: amount });
export type Totals = Static<typeof Totals>;

export const ModelSetting = Type.Object({ model: text, reasoningLevel: Type.Enum([...THINKING_LEVELS]) });
export type ModelSetting = Static<typeof ModelSetting>;

/** What the user's flags set. */
export const GoalOptions = Type.Object({
  limits: Totals,
  /** Whether the limit on turns is the settings' cap, which the user did not ask for. */
  defaultTurns: Optional(Type.Boolean()),
  retry: Type.Boolean(),
  /** The models to go on with when the goal's own fails, in order. */
  fallback: Optional(Type.Array(text)),
  verify: Optional(text),
  /** Globs of files that must not differ from the start. */
  protect: Optional(Type.Array(text)),
  /** Whether a flagged claim pauses the goal for the user. */
  strict: Optional(Type.Boolean()),
  /** The auditor. */
  oracle: Optional(ModelSetting),
  /** Who advises a model that is stuck, and how often at most. */
  consult: Optional(Type.Object({ oracle: ModelSetting, times: amount })),
  noPlan: Optional(Type.Boolean()),
});
export type GoalOptions = Static<typeof GoalOptions>;

/** A session that has handed the goal on. Version 0.1 and pi-goal recorded only its file. */
export const EarlierSession = Type.Object({
  index: Type.Integer(),
  file: Optional(text),
  /** The file that holds its transcript as plain text. */
  transcript: Optional(text),
  /** The goal's totals when the session ended, those of the sessions before it included. */
  totals: Optional(Totals),
  /** The start of the handoff notes that it wrote. */
  notes: Optional(text),
});
export type EarlierSession = Static<typeof EarlierSession>;

/** A background goal's own git worktree, and the user's that it was made from. Both paths are real. */
const GoalWorktree = Type.Object({
  root: text,
  checkout: text,
  branch: text,
  /** Some of what the checkout has and the worktree lacks, such as `node_modules/`. */
  missing: Type.Array(text),
});
export type GoalWorktree = Static<typeof GoalWorktree>;

/** The fields of a goal that are stored whole, whenever they change. Times are in epoch milliseconds. */
export const GoalFields = Type.Object({
  startedAt: amount,
  /** The results of the latest claim. */
  checks: Checks,
  baseline: Optional(Baseline),
  /** How often the oracle has been consulted. */
  consulted: amount,
  /** Set while another model answers in the place of the user's. A failed model without `until` needs the user. */
  fallback: Optional(
    Type.Object({ own: ModelSetting, failed: Type.Array(Type.Object({ model: text, until: Optional(amount) })) }),
  ),
  /** The latest changes of model that the goal made, oldest first. */
  modelChanges: Optional(Type.Array(Type.Object({ at: amount, to: text, why: text }))),
  /** The files that the earlier sessions changed. */
  changedFiles: Optional(Type.Array(text)),
  /** Whether a model wrote the objective, which then invokes no skill, and opens no file with secrets to the oracle. */
  objectiveByModel: Optional(Type.Boolean()),
  taskFile: Optional(TaskFile),
  namedFiles: Optional(Type.Array(NamedFile)),
  /** Set from the first undo on: the undone `work`, and its `steps` as they were, as of the checkpoint `seen`. */
  undone: Optional(Type.Object({ seen: amount, at: amount, work: Type.Array(text), steps: Type.Array(PlanStep) })),
  /** Whether the goal was typed in another session than its first, which then lacks the exchange before it. */
  startedElsewhere: Optional(Type.Boolean()),
  worktree: Optional(GoalWorktree),
  /** What the model said last, once the goal was complete. */
  closingMessage: Optional(text),
});
export type GoalFields = Static<typeof GoalFields>;
