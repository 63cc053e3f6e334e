// The kinds of single value. Each takes its default first, which may be `undefined`.
import { findNamed, foldName } from "../text/names.ts";
import { type Setting, value } from "./schema.ts";

const FLAGS = new Map([
  ["true", true],
  ["false", false],
]);

export function flag<D extends boolean | undefined>(initial: D): Setting<boolean | D> {
  const parse = (given: unknown): boolean | undefined =>
    typeof given === "boolean" ? given : typeof given === "string" ? FLAGS.get(foldName(given)) : undefined;
  return value("true or false", parse, initial);
}

export function number<D extends number | undefined>(
  initial: D,
  { min = -Infinity, max = Infinity, whole = false } = {},
): Setting<number | D> {
  const [least, most] = [min, max].map((limit) => (Number.isFinite(limit) ? limit.toLocaleString("en") : ""));
  const range = least && most ? ` from ${least} to ${most}` : least ? `, ${least} or more` : most && ` up to ${most}`;
  const parse = (given: unknown): number | undefined => {
    const read = typeof given === "string" && /^-?\d+(\.\d+)?$/.test(given.trim()) ? Number(given) : given;
    return typeof read === "number" && read >= min && read <= max && (!whole || Number.isInteger(read))
      ? read
      : undefined;
  };
  return value(`a ${whole ? "whole " : ""}number${range}`, parse, initial);
}

/** A string, without the spaces around it. An empty one stands for the default. */
export function text<D extends string | undefined>(initial: D): Setting<string | D> {
  const read = value("a string", (given) => (typeof given === "string" ? given.trim() : undefined), initial);
  return (...args) => read(...args) || initial;
}

/** A list of strings, empty by default. A lone string is a list of one. */
export function strings(): Setting<readonly string[]> {
  const parse = (given: unknown): string[] | undefined => {
    const items: unknown[] = Array.isArray(given) ? given : [given];
    return items.every((item) => typeof item === "string") ? items : undefined;
  };
  return value("a list of strings", parse, []);
}

export function oneOf<const T extends string, D extends T | undefined>(
  initial: D,
  choices: readonly T[],
): Setting<T | D> {
  const parse = (given: unknown): T | undefined => (typeof given === "string" ? findNamed(choices, given) : undefined);
  return value(`one of ${choices.join(", ")}`, parse, initial);
}
