import { clip } from "../../text/plain.ts";
import { isOneTypoFrom } from "../../text/typo.ts";
import { BUDGETS } from "./budget.ts";
import { MAX_OBJECTIVE_BYTES, objectiveProblem, type Totals } from "./goal.ts";

export interface Flags {
  limits: Partial<Totals>;
  retry?: true;
  audit?: true;
  verify?: string;
}

export const SUBCOMMANDS = {
  status: "Show the goal",
  pause: "Stop after the current step",
  resume: "Go on, with new budgets if flags follow",
  handoff: "Continue in a linked new session",
  edit: "Change the objective",
  clear: "Drop the goal",
};

export const FLAGS = {
  "--max-cost": "Pause at this many dollars, such as 5",
  "--max-tokens": "Pause at this many tokens, such as 2m",
  "--max-turns": "Pause after this many responses; 0 lifts the cap",
  "--max-time": "Pause after this long, such as 2h",
  "--verify": 'A command that must pass, such as "npm test"',
  "--audit": "Have the oracle check the result",
  "--retry": "Wait out rate limits and server errors",
};

type Subcommand = keyof typeof SUBCOMMANDS;
type Invalid = { kind: "invalid"; problem: string };

export type Request =
  | { kind: "start"; objective: string; flags: Flags }
  | { kind: "resume"; flags: Flags }
  | { kind: Exclude<Subcommand, "resume"> }
  | Invalid;

const USAGE =
  'Usage: /goal [--max-cost 5] [--max-tokens 2m] [--max-turns 50] [--max-time 2h] [--verify "npm test"] [--audit] ' +
  "[--retry] [--] <objective>, or /goal status | pause | resume [flags] | handoff | edit | clear";

/** Also a flag with one dash, or with the long dash that an editor makes of two. Those are refused, not sent. */
const FLAG = /^(?:--[^\s=-][^\s=]*|[-–—][a-z][^\s=]*)/i;
const VALUE = /^(?:=|\s+)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’|(?!--|["'`“‘])(\S+))(?=\s|$)/s;
/** A flag typed after the objective would otherwise be read as prose, and the goal would run without it. */
const LATE_FLAG =
  /\s((?:--|[–—])(?:max-(?:cost|tokens|turns|time)(?=[\s=]+\$?[\d.])|verify(?=[\s=]+(?:["'“‘`]|\.?\/))|(?:audit|retry)$))/i;
/** What is more likely the rest of a value, as in `2 m` or `1h 30m`, than the start of the objective. */
const REST_OF_AMOUNT =
  /^\s+(?:\d+ ?[smhd]|[kmb]|cents?|dollars?|usd|thousand|million|tokens|turns|(?:\d+ ?)?min(?:ute)?s?)(?:\s|$)/i;
/** The same for a command without quotes: `--verify make test` would run only `make`, and that may well pass. */
const REST_OF_COMMAND =
  /^\s+(?:tests?|check|run|build|lint|ci|vet|clippy|exec|verify|\S+\.(?:sh|py|[cm]?[jt]s))(?:\s|$)/;
const MAX_AMOUNT_LENGTH = 24;

export function parseArguments(typed: string): Request {
  const text = typed.trim();
  // No flags make up for this much, so the line is not worth reading.
  const oversized = text.length > 2 * MAX_OBJECTIVE_BYTES && objectiveProblem(text);
  if (oversized) return { kind: "invalid", problem: oversized };
  const word = /^\S*/.exec(text)?.[0] ?? "";
  const name = word.toLowerCase() || "status";
  const after = text.slice(word.length).trimStart();
  if (isSubcommand(name) && (!after || FLAG.test(after))) return parseSubcommand(name, after);

  const read = readFlags(text);
  if (read.kind === "invalid") return read;
  const literal = /^--(\s|$)/.test(read.rest);
  const objective = literal ? read.rest.slice(2).trimStart() : read.rest;
  if (!objective) return misuse("The objective is missing.");
  const problem = objectiveProblem(objective);
  if (problem) return { kind: "invalid", problem };
  if (!literal && isSubcommand(objective.toLowerCase())) return misuse(`Put "${objective}" first.`);
  const meant = literal ? undefined : meantSubcommand(objective.toLowerCase());
  if (meant) return misuse(`Did you mean /goal ${meant}? To make "${objective}" the objective, put "--" before it.`);
  const late = literal ? undefined : LATE_FLAG.exec(objective)?.[1];
  if (late) return misuse(`Put ${late} before the objective, or start the objective with "--" to keep it as text.`);
  return { kind: "start", objective, flags: read.flags };
}

function isSubcommand(word: string): word is Subcommand {
  return Object.hasOwn(SUBCOMMANDS, word);
}

/** A mistyped "pause" must not start a goal. The short names are left out, since real words are close to them. */
function meantSubcommand(word: string): Subcommand | undefined {
  if (["stop", "cancel", "abort"].includes(word)) return "pause";
  if (["help", "?"].includes(word)) return "status";
  return (["status", "pause", "resume", "handoff"] as const).find(
    (name) => word !== "parse" && isOneTypoFrom(word, name),
  );
}

function parseSubcommand(name: Subcommand, text: string): Request {
  if (name !== "resume") return text ? misuse(`/goal ${name} takes no flags.`) : { kind: name };
  const read = readFlags(text);
  if (read.kind === "invalid") return read;
  return read.rest ? misuse("/goal resume takes only flags.") : { kind: "resume", flags: read.flags };
}

/** Reads the flags at the start. What follows stays exactly as typed, which a general option parser cannot offer. */
function readFlags(text: string): { kind: "flags"; flags: Flags; rest: string } | Invalid {
  const flags: Flags = { limits: {} };
  let rest = text;
  for (let typed; (typed = FLAG.exec(rest)?.[0]); rest = rest.trimStart()) {
    const flag = typed.toLowerCase();
    rest = rest.slice(typed.length);
    if (!Object.hasOwn(FLAGS, flag)) return misuse(`${clip(typed, 40)} is not a flag of /goal.`);
    if (flag === "--retry" || flag === "--audit") {
      if (rest.startsWith("=")) return misuse(`${flag} takes no value.`);
      flags[flag === "--retry" ? "retry" : "audit"] = true;
      continue;
    }
    const [all = "", escaped, ...plain] = VALUE.exec(rest) ?? [];
    const value = (escaped?.replace(/\\(["\\])/g, "$1") ?? plain.join("")).trim();
    rest = rest.slice(all.length);
    const budget = BUDGETS.find((candidate) => candidate.flag === flag);
    if (budget) {
      const amount = value.length <= MAX_AMOUNT_LENGTH ? budget.read(value.toLowerCase()) : NaN;
      if (Number.isNaN(amount) || REST_OF_AMOUNT.test(rest))
        return misuse(`${flag} needs a value such as ${budget.example}, in one word.`);
      flags.limits[budget.key] = amount;
    } else {
      const cutShort = /^\s+[\w-]+$/.test(all) && (REST_OF_COMMAND.test(rest) || startsWithForeignFlag(rest));
      if (!value || cutShort) return misuse('--verify needs a command in quotes, such as "npm test".');
      if (flags.verify) return misuse("--verify takes one command. Join several with &&.");
      flags.verify = value;
    }
  }
  return { kind: "flags", flags, rest };
}

function startsWithForeignFlag(text: string): boolean {
  const flag = FLAG.exec(text.trimStart())?.[0].toLowerCase();
  return flag !== undefined && !Object.hasOwn(FLAGS, flag);
}

function misuse(problem: string): Invalid {
  return { kind: "invalid", problem: `${problem}\n${USAGE}` };
}

/** The lines that `typed` may grow into: a subcommand at the start, or a flag wherever one may stand. */
export function completions(typed: string): { value: string; label: string; description: string }[] {
  const before = typed.slice(0, typed.search(/(?<!\S)\S*$/));
  if (!before && !typed.startsWith("-")) {
    return Object.entries(SUBCOMMANDS).map(([label, description]) => ({ value: label, label, description }));
  }
  const read = readFlags(before.trim().replace(/^resume\b\s*/i, ""));
  if (!typed.startsWith("-", before.length) || read.kind === "invalid" || read.rest) return [];
  return Object.entries(FLAGS).map(([label, description]) => ({ value: `${before}${label} `, label, description }));
}
