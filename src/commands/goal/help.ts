import { SUBCOMMANDS } from "../../engine/goal/input/arguments.ts";
import { GOALS_VERBS } from "../../engine/goal/input/goals-verbs.ts";
import { FLAGS } from "../../engine/goal/input/flags.ts";
import type { SystemHelp } from "../../base/systems.ts";
import { flagHelp } from "../../base/text/flags.ts";

export const HELP: SystemHelp = {
  goal: {
    forms: [
      ["/goal [flags] <objective>", "Work until it is done. Numbered items become its steps"],
      ...Object.entries(SUBCOMMANDS).map(([name, meaning]) => [`/goal ${name}`, meaning] as const),
    ],
    flags: [
      ...flagHelp(FLAGS),
      ["--no-<flag>", "Undo a flag of goal.defaultFlags, or an earlier one on resume"],
      ["--", "End the flags: the rest is the objective"],
    ],
  },
  goals: {
    forms: [
      ["/goals", "List every goal. An <id> is one from there, or last"],
      ["/goals --json", "Print them as JSON, newest first"],
      ...Object.entries(GOALS_VERBS).map(([verb, [form, meaning]]) => [`/goals ${verb} ${form}`, meaning] as const),
    ],
  },
};
