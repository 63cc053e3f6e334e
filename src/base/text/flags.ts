import { clip } from "./plain.ts";

interface Flag {
  description: string;
  /** An example of the value, such as "5". Without one, the flag takes no value. */
  example?: string;
  /** Whether the value may be left out. It then needs "=", as in `--diff=main`, since the next word is text. */
  optional?: boolean;
  /** Whether a flag with a value may be given more than once. */
  repeatable?: boolean;
  /** Whether `--no-name` is a flag too. */
  negatable?: boolean;
}

/** A command's flags, by their names in lower case, with the dashes. */
export type FlagTable<Name extends string> = Record<Name, Flag>;

export interface TypedFlag<Name extends string> {
  name: Name;
  negated: boolean;
  /** Empty if there is none. */
  value: string;
  quoted: boolean;
  /** Whether "=" joins the value to the name. */
  attached: boolean;
  /** What follows on the line. */
  rest: string;
}

export interface FlagLine<Name extends string> {
  kind: "flags";
  /** In the order typed. */
  flags: TypedFlag<Name>[];
  /** What follows the flags, exactly as typed, which a general option parser cannot offer. */
  text: string;
  /** Whether "--" ended the flags. */
  literal: boolean;
}

export interface FlagProblem {
  kind: "invalid";
  problem: string;
}

/** Also a word with one dash, or with the long dashes that an editor makes of two. */
const FLAG = /^(--(?=[^\s=-])|[-–—]+(?=[a-z]))([^\s=]*)/i;
const VALUE = /^(?:=|\s+)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’|(?!--|["'`“‘])(\S+))(?=\s|$)/s;
const MAX_FLAGS = 100;
const MAX_VALUE_LENGTH = 65_536;

/** The word at the start of `text`, if it looks like a flag. */
export function leadingFlag(text: string): string | undefined {
  return FLAG.exec(text)?.[0];
}

/** Reads the flags at the start of a command's arguments. An unknown one begins the text, unless it is to be refused. */
export function readFlags<Name extends string>(
  typed: string,
  table: FlagTable<Name>,
  unknown: "text" | "refuse" = "text",
): FlagLine<Name> | FlagProblem {
  const flags: TypedFlag<Name>[] = [];
  let rest = typed.trim();
  for (let match; (match = FLAG.exec(rest)); rest = rest.trimStart()) {
    const [word, dashes = "", letters = ""] = match;
    const known = lookUp(letters.toLowerCase(), table);
    if (!known || dashes !== "--") {
      if (unknown === "text" && (!known || dashes === "-")) break;
      return invalid(`${clip(word, 40)} is not a flag.${known ? ` Write --${letters}, with two plain dashes.` : ""}`);
    }
    if (flags.length === MAX_FLAGS) return invalid(`There are more than ${MAX_FLAGS} flags.`);
    const { name, negated } = known;
    const { example, optional, repeatable } = table[name];
    rest = rest.slice(word.length);
    const attached = rest.startsWith("=");
    if (attached && (negated || !example)) return invalid(`${word} takes no value.`);
    if (negated || !example || (optional && !attached)) {
      flags.push({ name, negated, value: "", quoted: false, attached, rest });
      continue;
    }
    const [all = "", escaped, ...others] = VALUE.exec(rest.slice(0, MAX_VALUE_LENGTH)) ?? [];
    const value = (escaped?.replace(/\\(["\\])/g, "$1") ?? others.join("")).trim();
    if (!value || all.length === MAX_VALUE_LENGTH)
      return invalid(`${name} needs a value such as ${example}. Put a value with spaces in quotes.`);
    if (!repeatable && flags.some((flag) => flag.name === name && flag.value))
      return invalid(`${name} can be given only once.`);
    rest = rest.slice(all.length);
    flags.push({ name, negated, value, quoted: others.at(-1) === undefined, attached, rest });
  }
  const literal = /^--(\s|$)/.test(rest);
  return { kind: "flags", flags, text: literal ? rest.slice(2).trimStart() : rest, literal };
}

/** The values of a flag, in order: `[]` if it was not typed or was then negated, and `""` for each use without a value. */
export function valuesOf<Name extends string>({ flags }: FlagLine<Name>, name: NoInfer<Name>): string[] {
  const uses = flags.filter((flag) => flag.name === name);
  return uses.slice(uses.findLastIndex((flag) => flag.negated) + 1).map((flag) => flag.value);
}

/** The lines that `typed` may grow into, if it ends in the start of a flag at a place where one may stand. */
export function flagCompletions<Name extends string>(
  typed: string,
  table: FlagTable<Name>,
): { value: string; label: string; description: string }[] {
  const before = typed.slice(0, typed.search(/(?<!\S)\S*$/));
  if (!typed.startsWith("-", before.length)) return [];
  const line = readFlags(before, table);
  if (line.kind === "invalid" || line.text || line.literal) return [];
  return Object.entries<Flag>(table).map(([label, { description }]) => ({
    value: `${before}${label} `,
    label,
    description,
  }));
}

/** A row of help for each flag: its form, such as `--max-cost 5`, and what it does. */
export function flagHelp(table: FlagTable<string>): [form: string, description: string][] {
  return Object.entries(table).map(([name, { example, optional, description }]) => [
    example ? (optional ? `${name}[=${example}]` : `${name} ${example}`) : name,
    description,
  ]);
}

function lookUp<Name extends string>(
  letters: string,
  table: FlagTable<Name>,
): { name: Name; negated: boolean } | undefined {
  const isName = (name: string): name is Name => Object.hasOwn(table, name);
  const [name, positive] = [`--${letters}`, `--${letters.replace(/^no-/, "")}`];
  if (isName(name)) return { name, negated: false };
  return isName(positive) && table[positive].negatable ? { name: positive, negated: true } : undefined;
}

function invalid(problem: string): FlagProblem {
  return { kind: "invalid", problem };
}
