import { flagCompletions, leadingFlag } from "../../../base/text/flags.ts";
import { isOneTypoFrom } from "../../../base/text/typo.ts";
import { FLAGS, type Flags, readGoalFlags } from "./flags.ts";
import { MAX_OBJECTIVE_BYTES, objectiveProblem } from "../goal.ts";
import { meantGoalsLine } from "./goals-verbs.ts";
import { doubtfulFlag, lostFlag } from "./stray-flags.ts";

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

/** `isGoalId` knows the ids that /goals takes. */
export function parseArguments(typed: string, isGoalId: (word: string) => boolean = () => false): Request {
  const text = typed.trim().replace(/^(?:\/goal(?:\s+|$)){1,9}/i, "");
  // No flags make up for this much, so the line is not worth reading.
  const oversized = text.length > 2 * MAX_OBJECTIVE_BYTES && objectiveProblem(text);
  if (oversized) return { kind: "invalid", problem: oversized };
  const word = /^\S*/.exec(text)?.[0] ?? "";
  const name = word.toLowerCase() || "status";
  const after = text.slice(word.length).trimStart();
  // As a verb, "log" can have a flag for its object: "log --json output to a file".
  const isVerb = name === "log" && /\s\p{L}/u.test(after);
  if (isSubcommand(name) && !isVerb && (!after || leadingFlag(after))) return parseSubcommand(name, after);

  const line = readGoalFlags(text);
  if (line.kind === "invalid") return misuse(line.problem);
  const { text: objective, literal, flags, warning } = line;
  if (flags.tasks && flags.plan === false) return misuse("--tasks makes steps, so leave out --no-plan.");
  if (!objective)
    return flags.tasks ? { kind: "start", objective, flags, warning } : misuse("The objective is missing.");
  const problem = objectiveProblem(objective);
  if (problem) return { kind: "invalid", problem };
  if (literal) return { kind: "start", objective, flags, warning };
  const goalsLine = meantGoalsLine(objective, isGoalId);
  if (goalsLine) return misuse(`Did you mean ${goalsLine}? To make "${objective}" the objective, put "--" before it.`);
  if (isSubcommand(objective.toLowerCase())) return misuse(`Put "${objective}" first.`);
  const meant = meantSubcommand(objective.toLowerCase().replace(/[.?!]{1,3}$/, ""));
  if (meant) return misuse(`Did you mean /goal ${meant}? To make "${objective}" the objective, put "--" before it.`);
  const lost = lostFlag(objective);
  if (lost) return misuse(`Put ${lost} before the objective, or start the objective with "--" to keep it as text.`);
  const doubtful = doubtfulFlag(objective, flags);
  const asText =
    doubtful && `${doubtful} is part of the objective here, and sets nothing. Flags go before the objective.`;
  return {
    kind: "start",
    objective,
    flags,
    warning: warning && asText ? `${warning}\n${asText}` : (warning ?? asText),
  };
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

function parseSubcommand(name: Subcommand, text: string): Request {
  if (name !== "resume") return text ? misuse(`/goal ${name} takes no flags.`) : { kind: name };
  const line = readGoalFlags(text);
  if (line.kind === "invalid") return misuse(line.problem);
  if (line.flags.tasks) return misuse("--tasks starts a goal. A resumed goal reads its own task file again.");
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
