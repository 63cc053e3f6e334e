import { flagCompletions, leadingFlag } from "../../text/flags.ts";
import { isOneTypoFrom } from "../../text/typo.ts";
import { FLAGS, type Flags, isProgram, readGoalFlags } from "./flags.ts";
import { MAX_OBJECTIVE_BYTES, objectiveProblem } from "./goal.ts";

export const SUBCOMMANDS = {
  status: "Show the goal and its plan",
  log: "Show the report: steps, changed files, checks and costs",
  pause: "Stop after the current step",
  resume: "Go on, with new budgets if flags follow",
  handoff: "Continue in a linked new session",
  edit: "Change the objective",
  clear: "Drop the goal",
};

type Subcommand = keyof typeof SUBCOMMANDS;
type Invalid = { kind: "invalid"; problem: string };

export type Request =
  | { kind: "start"; objective: string; flags: Flags; warning?: string }
  | { kind: "resume"; flags: Flags }
  | { kind: Exclude<Subcommand, "resume"> }
  | Invalid;

const USAGE = "Usage: /goal [flags] [--] <objective>. /goal help lists the flags and the other forms.";

/** Words that people try as subcommands. Alone, none of them is an objective that a night should be spent on. */
const SYNONYMS: [meant: string, words: RegExp][] = [
  ["pause", /^(?:stop|cancel|abort|halt|off)$/],
  ["resume", /^(?:continue|next|start|restart|unpause)$/],
  ["log", /^(?:(?:show|view) )?(?:history|reports?|logs?|diff|changes|summary|results?)$/],
  ["status", /^(?:(?:show|view) )?(?:list|ls|show|view|get|info|state|status|plan|steps|progress)$/],
  ["clear", /^(?:reset|delete|remove|drop|done|end)$/],
  ["help", /^(?:help|usage|flags|)$/],
];

/**
 * A flag typed after the objective, or without its dashes, would be read as prose, and the goal would run without it.
 * An objective may also be about such a flag, so a misspelt one counts only at either end.
 */
const STRAY_FLAGS = [
  /(?<!\S)[-–—]{1,4}max-(?:cost|tokens|turns|time)(?=[\s=]+\$?\.?\d)/i,
  /(?<=^|^resume )max-(?:cost|tokens|turns|time)(?=[\s=:]+\$?\.?\d)/i,
  /(?<!\S)(?:max-(?=\w+=)|[-–—]{1,4}max_?)(?:cost|tokens|turns|time)(?=[ =]\$?\.?\d\S*$)/i,
  /(?<!\S)(?:--|[–—]{1,2})(?:verify|protect)(?==\S|\s+(?:["'“‘`]|\.?\/))/i,
  /(?<!\S)(?:--|[–—]{1,2})protect(?= +(?:tests?\b|\S*[*/]|[\w-]*\.\w))/i,
  /(?<!\S)(?:--|[–—]{1,2})(?:consult(?=[ =]\d+$)|(?:audit|retry|no-plan)$)/i,
  /^(?:verify|protect|consult)(?==)/i,
];
const LATE_VERIFY = /(?<!\S)(?:--|[–—]{1,2})verify +(\S{1,200})/gi;

export function parseArguments(typed: string): Request {
  const text = typed.trim();
  // No flags make up for this much, so the line is not worth reading.
  const oversized = text.length > 2 * MAX_OBJECTIVE_BYTES && objectiveProblem(text);
  if (oversized) return { kind: "invalid", problem: oversized };
  const word = /^\S*/.exec(text)?.[0] ?? "";
  const name = word.toLowerCase() || "status";
  const after = text.slice(word.length).trimStart();
  if (isSubcommand(name) && (!after || leadingFlag(after))) return parseSubcommand(name, after);

  const line = readGoalFlags(text);
  if (line.kind === "invalid") return misuse(line.problem);
  const { text: objective, literal, flags } = line;
  if (!objective) return misuse("The objective is missing.");
  const problem = objectiveProblem(objective);
  if (problem) return { kind: "invalid", problem };
  if (literal) return { kind: "start", objective, flags };
  if (isSubcommand(objective.toLowerCase())) return misuse(`Put "${objective}" first.`);
  const meant = meantSubcommand(objective.toLowerCase().replace(/[.?!]{1,3}$/, ""));
  if (meant) return misuse(`Did you mean /goal ${meant}? To make "${objective}" the objective, put "--" before it.`);
  // What stands in backticks is quoted code.
  const prose = objective.replace(/`[^`]+`/g, "`code`");
  const stray = strayFlag(prose);
  if (stray) return misuse(`Put --${stray} before the objective, or start the objective with "--" to keep it as text.`);
  const check = (["verify", "protect", "audit"] as const).find(
    (key) => !flags[key] && new RegExp(String.raw`\s--${key}\s`).test(prose),
  );
  const warning =
    check && `--${check} is part of the objective here, and checks nothing. Flags go before the objective.`;
  return { kind: "start", objective, flags, warning };
}

function isSubcommand(word: string): word is Subcommand {
  return Object.hasOwn(SUBCOMMANDS, word);
}

/** A mistyped "pause" must not start a goal. The short names are left out, since real words are close to them. */
function meantSubcommand(word: string): string | undefined {
  if (isSubcommand(word)) return word;
  const synonym = SYNONYMS.find(([, words]) => words.test(word))?.[0];
  return (
    synonym ?? ["status", "pause", "resume", "handoff"].find((name) => word !== "parse" && isOneTypoFrom(word, name))
  );
}

/** The flag's name, without dashes. */
function strayFlag(prose: string): string | undefined {
  if ([...prose.matchAll(LATE_VERIFY)].some(([, word = ""]) => isProgram(word))) return "verify";
  const found = STRAY_FLAGS.map((pattern) => pattern.exec(prose)?.[0]).find(Boolean);
  return found?.replace(/^[-–—]+/, "").replace(/^max[-_]?/i, "max-");
}

function parseSubcommand(name: Subcommand, text: string): Request {
  if (name !== "resume") return text ? misuse(`/goal ${name} takes no flags.`) : { kind: name };
  const line = readGoalFlags(text);
  if (line.kind === "invalid") return misuse(line.problem);
  return line.text ? misuse("/goal resume takes only flags.") : { kind: "resume", flags: line.flags };
}

function misuse(problem: string): Invalid {
  return { kind: "invalid", problem: `${problem}\n${USAGE}` };
}

/** The lines that `typed` may grow into: a subcommand at the start, or a flag wherever one may stand. */
export function completions(typed: string): { value: string; label: string; description: string }[] {
  if (!/^-|\s/.test(typed)) {
    const words = Object.entries({ ...SUBCOMMANDS, help: "List the forms and flags" });
    return words.map(([label, description]) => ({ value: label, label, description }));
  }
  const resume = /^resume\s+/i.exec(typed)?.[0] ?? "";
  return flagCompletions(typed.slice(resume.length), FLAGS).map((item) => ({ ...item, value: resume + item.value }));
}
