// A flag that is typed after the objective, or without its dashes, is read as prose. An objective may also be about
// such a flag, so a line is refused only where it would plainly lose a limit or a check.
import type { Flags } from "./flags.ts";
import { isCommand } from "./unquoted-command.ts";

const LOST = [
  /(?<!\S)(?:--|[–—]{1,2})max-(?:cost|tokens|turns|time)(?=[\s=]+\$?\.?\d)/i,
  /(?<!\S)(?:--|[–—]{1,2})(?:(?:verify|protect)(?=[\s=]+["'“‘`]|=\S+$)|(?:audit|retry)$)/i,
  /(?<!\S)(?:--|[–—]{1,2})protect(?= +(?:tests?|[\w-]*[*/.]\S+|\S+\/)$)/i,
  /(?<=^|^resume )(?:max-(?:cost|tokens|turns|time)(?=[\s=]+\$?\.?\d)|(?:verify|protect)(?==["'“‘`]))/i,
  // Other programs have limits on tokens and time, but hardly on money.
  /(?<!\S)(?:[-–—]{1,4}max[-_]?|max-(?=\w+=))cost(?=[ =]\$?\.?\d\S*$)/i,
];
const LAST_VERIFY = /(?<!\S)(?:--|[–—]{1,2})verify +(.{1,200})$/i;
const DOUBTFUL = [
  /(?<!\S)(?:[-–—]{1,4}max[-_]?|max-(?=\w+[=:]))(?:cost|tokens|turns|time)(?=[ =:]+\$?\.?\d)/i,
  /(?<!\S)(?:--|[–—]{1,2})(?:(?:consult|fallback)(?=[ =]\S+$)|no-plan$)/i,
  /^(?:verify|protect|consult)(?==)/i,
];

/** The flag that the goal would run without, spelt as it should be. */
export function lostFlag(objective: string): string | undefined {
  const prose = withoutCode(objective);
  if (isCommand(LAST_VERIFY.exec(prose)?.[1] ?? "")) return "--verify";
  return firstMatch(LOST, prose)
    ?.replace(/^[-–—]*/, "--")
    .replace(/^--max[-_]?/i, "--max-");
}

/** A word that may have been meant as a flag, as it was typed. */
export function doubtfulFlag(objective: string, given: Flags): string | undefined {
  const checks = (["verify", "protect", "audit"] as const)
    .filter((name) => !given[name])
    .map((name) => new RegExp(String.raw`(?<!\S)(?:--|[–—]{1,2})${name}(?=[\s=])`, "i"));
  return firstMatch([...checks, ...DOUBTFUL], withoutCode(objective));
}

/** What stands in backticks is quoted code. */
function withoutCode(objective: string): string {
  return objective.replace(/`[^`]+`/g, "`code`");
}

function firstMatch(patterns: RegExp[], text: string): string | undefined {
  return patterns.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
}
