// The flags of /goal, and what they mean.
import {
  type FlagLine,
  type FlagProblem,
  type FlagTable,
  readFlags,
  type TypedFlag,
} from "../../../base/text/flags.ts";
import { BUDGETS } from "../budget.ts";
import type { Totals } from "../schema.ts";
import { isCutShort, mayBeCutShort } from "./unquoted-command.ts";

/** What is missing was not given. */
export interface Flags {
  limits: Partial<Totals>;
  retry?: boolean;
  audit?: boolean;
  strict?: boolean;
  firstVerify?: boolean;
  plan?: boolean;
  background?: boolean;
  worktree?: boolean;
  /** Empty after `--no-setup`. */
  setup?: string;
  /** The path of a task file, as written. */
  tasks?: string;
  /** Empty after `--no-verify`. */
  verify?: string;
  consult?: number;
  /** Models as `provider/model`, in the order to try them. Empty after `--no-fallback`. */
  fallback?: string[];
  /** Added to the earlier patterns. */
  protect?: string[];
  /** Whether the earlier patterns go. */
  unprotect?: boolean;
}

const valued = (example: string, description: string): FlagTable<string>[string] => ({
  example,
  description,
  repeatable: true,
  negatable: true,
});

export const FLAGS = {
  "--background": { description: "Work in a detached Pi and a worktree of its own", negatable: true },
  "--setup": valued('"npm ci"', "With --background: a command, in quotes, to run there first"),
  "--no-worktree": { description: "With --background: work in this folder" },
  "--max-cost": valued("5", "Pause at this many dollars"),
  "--max-tokens": valued("2m", "Pause at this many tokens"),
  "--max-turns": valued("50", "Pause after this many responses; 0 lifts the cap"),
  "--max-time": valued("2h", "Pause after this long"),
  "--verify": valued('"npm test"', "A command, in quotes, that must pass"),
  "--first-verify": { description: "Run that command before the first step, whatever it is", negatable: true },
  "--strict": { description: "Pause for you when a claim is flagged", negatable: true },
  "--protect": valued('"tests/**"', "Files that must stay as they are; can be repeated"),
  "--audit": { description: "Have the oracle check the result", negatable: true },
  "--consult": valued("2", "Ask the oracle, up to this many times, when the model is stuck"),
  "--retry": { description: "Wait out rate limits and server errors", negatable: true },
  "--fallback": valued("provider/a,provider/b", "Go on with these models when the goal's is out of quota or failing"),
  "--tasks": { example: "tasks.md", description: "Make this file's open tasks the steps, and tick them" },
  "--no-plan": { description: "Keep no list of steps" },
  "--plan": { description: "Keep a list of steps, despite a standing --no-plan" },
};

type Name = keyof typeof FLAGS;

const MAX_AMOUNT_LENGTH = 24;
const MOST_CONSULTATIONS = 20;
/** What is more likely the rest of a value, as in `2 m` or `1h 30m`, than the start of the objective. */
const REST_OF_AMOUNT =
  /^\s+(?:\d+ ?[smhd]|[kmb]|cents?|dollars?|usd|thousand|million|tokens|turns|(?:\d+ ?)?min(?:ute)?s?)(?:\s|$)/i;
/** A second path after `--protect` would go unprotected. */
const SECOND_PATTERN = /^\s+(?:["'“‘`]?[^\s*]*\*[^\s*]*[./]|\S*\/\*|[\w.-]+\/(?:\s|$))/;

interface GoalLine extends Omit<FlagLine<Name>, "flags"> {
  flags: Flags;
  warning?: string;
}

export function readGoalFlags(typed: string): GoalLine | FlagProblem {
  const line = readFlags(typed, FLAGS, "refuse");
  if (line.kind === "invalid") {
    // In `--verify node --test`, the stranger belongs to the command.
    const before = readFlags(typed, FLAGS);
    const last = before.kind === "flags" ? before.flags.at(-1) : undefined;
    return last?.name === "--verify" && last.value && !last.quoted ? { kind: "invalid", problem: UNQUOTED } : line;
  }
  const flags: Flags = { limits: {} };
  for (const flag of line.flags) {
    const problem = addFlag(flags, flag, line.literal);
    if (problem) return { kind: "invalid", problem };
  }
  const verify = line.flags.findLast(({ name }) => name === "--verify");
  if (!verify?.value || !mayBeCutShort(verify)) return { ...line, flags };
  const warning = `The check will run \`${verify.value}\`. For a longer command, use /goal resume --verify "…".`;
  return { ...line, flags, warning };
}

export function startsWithGoalFlag(typed: string): boolean {
  const line = readFlags(typed, FLAGS);
  return line.kind === "invalid" || line.flags.length > 0;
}

/** `later` wins, flag by flag. */
export function mergeFlags(earlier: Flags, later: Flags): Flags {
  const protect = [...(later.unprotect ? [] : (earlier.protect ?? [])), ...(later.protect ?? [])];
  return { ...earlier, ...later, limits: { ...earlier.limits, ...later.limits }, protect };
}

const UNQUOTED = '--verify needs a command in quotes, such as "npm test". Put all of it in one pair of quotes.';

/** Returns what is wrong with the flag, if anything is. */
function addFlag(flags: Flags, flag: TypedFlag<Name>, literal: boolean): string | void {
  const { name, negated, value, rest } = flag;
  const budget = BUDGETS.find((candidate) => candidate.flag === name);
  if (budget) {
    const amount = negated ? 0 : value.length <= MAX_AMOUNT_LENGTH ? budget.read(value.toLowerCase()) : NaN;
    if (Number.isNaN(amount) || (!negated && REST_OF_AMOUNT.test(rest)))
      return `${name} needs a value such as ${budget.example}, in one word.`;
    flags.limits[budget.key] = amount;
  } else if (name === "--verify") {
    if (!negated && isCutShort(flag, literal)) return UNQUOTED;
    if (!negated && flags.verify) return "--verify takes one command. Join several with &&.";
    flags.verify = value;
  } else if (name === "--setup") {
    if (!negated && isCutShort(flag, literal)) return '--setup needs a command in quotes, such as "npm ci".';
    if (!negated && flags.setup) return "--setup takes one command. Join several with &&.";
    flags.setup = value;
  } else if (name === "--protect") {
    if (!negated && SECOND_PATTERN.test(rest)) return "--protect takes one pattern. Repeat the flag for each.";
    Object.assign(flags, negated ? { protect: [], unprotect: true } : { protect: [...(flags.protect ?? []), value] });
  } else if (name === "--consult") {
    if (!/^\d*$/.test(value) || Number(value) > MOST_CONSULTATIONS)
      return `--consult needs a number up to ${MOST_CONSULTATIONS}, such as 2.`;
    flags.consult = Number(value);
  } else if (name === "--fallback") {
    const models = negated ? [] : value.split(",").map((model) => model.trim());
    if (!models.every((model) => /^[^/]+\/./.test(model)) || /^\s*,/.test(rest))
      return "--fallback needs models such as provider/a,provider/b, with no space between them.";
    flags.fallback = negated ? [] : [...new Set([...(flags.fallback ?? []), ...models])];
  } else if (name === "--retry") flags.retry = !negated;
  else if (name === "--tasks") flags.tasks = value;
  else if (name === "--background") flags.background = !negated;
  else if (name === "--no-worktree") flags.worktree = false;
  else if (name === "--audit") flags.audit = !negated;
  else if (name === "--strict") flags.strict = !negated;
  else if (name === "--first-verify") flags.firstVerify = !negated;
  else flags.plan = name === "--plan";
}
