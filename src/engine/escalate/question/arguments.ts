import { type FlagProblem, type FlagTable, readFlags, valuesOf } from "../../../base/text/flags.ts";

export const ORACLE_FLAGS = {
  "--continue": { description: "Follow up on the last investigation, with what it has read" },
  "--diff": { description: "Attach the uncommitted changes, or those since a base", example: "main", optional: true },
  "--model": { description: "Ask up to three other models, side by side", example: "a,b", repeatable: true },
  "--read": { description: "Let the oracle read another folder", example: "../lib", repeatable: true },
  "--max-cost": { description: "Have the report written at about this many dollars", example: "0.50" },
} satisfies FlagTable<string>;

/** Followed by other words, these begin a question, as they did before they were flags. */
export const REVIEW_FLAGS = {
  "--fix": { description: "Start a goal that fixes the last review's findings" },
  "--recheck": { description: "Say which of the last review's findings are fixed" },
} satisfies FlagTable<string>;

export interface FixLine {
  /** Empty for all. */
  numbers: number[];
  /** The rest of the line, which is for the goal if it starts with one of its flags. */
  flags: string;
}

export interface OracleLine {
  kind: "line";
  question: string;
  continues: boolean;
  rechecks: boolean;
  diff: string | undefined;
  models: string[];
  folders: string[];
  maxCost: number | undefined;
  strayFlag: string | undefined;
}

const MOST_MODELS = 3;

const FIX = /^--fix(?:[=\s]\s*\[?(\d{1,3}(?:(?:\s*[,-]\s*|\s+)\d{1,3}){0,99}),?\]?|\s+all)?(?:\s+(--.*))?$/is;

/** `--fix`, perhaps with numbers as in `1,3-5`, and then nothing but flags. */
export function readFixLine(args: string): FixLine | undefined {
  const [matched, list = "", flags = ""] = FIX.exec(args) ?? [];
  const numbers = [...list.matchAll(/(\d+)(?:\s*-\s*(\d+))?/g)].flatMap(([, first, last = first]) => {
    const ends = [Number(first), Number(last)];
    return Array.from({ length: Math.max(...ends) - Math.min(...ends) + 1 }, (_, step) => Math.min(...ends) + step);
  });
  return matched ? { numbers, flags } : undefined;
}

export function readOracleLine(args: string): OracleLine | FlagProblem {
  const asRecheck = readFlags(args, { ...ORACLE_FLAGS, "--recheck": REVIEW_FLAGS["--recheck"] });
  const line = asRecheck.kind === "flags" && !asRecheck.text ? asRecheck : readFlags(args, ORACLE_FLAGS);
  if (line.kind === "invalid") return line;
  const lists = valuesOf(line, "--model");
  const models = lists.flatMap((list) => list.split(",").map((name) => name.trim()));
  if (models.includes("")) return invalid("Write --model a,b with no space after a comma.");
  if (models.length > MOST_MODELS) return invalid(`--model takes at most ${MOST_MODELS} models.`);
  const [amount] = valuesOf(line, "--max-cost");
  const maxCost = amount === undefined ? undefined : Number(/^\$?(\d*\.?\d+)$/.exec(amount)?.[1]);
  if (maxCost !== undefined && !(maxCost > 0)) return invalid("--max-cost needs an amount in dollars, such as 0.50.");
  return {
    kind: "line",
    question: line.text,
    continues: valuesOf(line, "--continue").length > 0,
    rechecks: valuesOf(line, "--recheck").length > 0,
    diff: valuesOf(line, "--diff").at(-1),
    models,
    folders: valuesOf(line, "--read"),
    maxCost,
    strayFlag: line.literal ? undefined : strayFlagIn(line.text),
  };
}

/** An unknown flag that begins the question, or one of ours that ends it. */
function strayFlagIn(question: string): string | undefined {
  const words = question.split(/\s+/);
  if (/^--\w/.test(question)) return words[0];
  return words.slice(-2).find((word) => Object.hasOwn(ORACLE_FLAGS, word.replace(/=.*/, "")));
}

function invalid(problem: string): FlagProblem {
  return { kind: "invalid", problem };
}
