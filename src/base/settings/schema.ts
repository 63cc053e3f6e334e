// Describes settings, and reads them as they were meant. What cannot be read becomes a finding, never an exception.
import { findNamed, foldName } from "../text/names.ts";
import { clip, oneLine } from "../text/plain.ts";
import { isObject, type JsonObject } from "../json.ts";
import type { Finding } from "../systems.ts";

interface SettingFinding extends Finding {
  /** The fault alone, as a clause, for a file in which no default takes the place of a wrong value. */
  cause: string;
}

/** Reads the values that were given for one key: none, one, or one for each way in which the key was spelt. */
export type Setting<T> = (given: readonly unknown[], path: string, findings: SettingFinding[]) => T;

export type ValueOf<S> = S extends Setting<infer T> ? T : never;

export interface Read<T> {
  settings: T;
  findings: SettingFinding[];
}

export interface SettingsFiles {
  global: object;
  project: object;
  /** Set if Pi could not read the global file, which then counts as empty. */
  unreadable?: { path: string; cause: string; mayHold(key: string): boolean };
}

/** Reads the key `name` of a settings file. */
export function readBlock<T>(file: unknown, name: string, setting: Setting<T>): Read<T> {
  const findings: SettingFinding[] = [];
  return { settings: setting(valuesOf(isObject(file) ? [file] : [], name), name, findings), findings };
}

/** Reads a file that holds nothing but `setting`. */
export function readWhole<T>(file: unknown, setting: Setting<T>): Read<T> {
  const findings: SettingFinding[] = [];
  return { settings: setting([file], "", findings), findings };
}

export function hasBlock(file: object, name: string): boolean {
  return valuesOf([file as JsonObject], name).length > 0;
}

/** A single value. `parse` gives `undefined` for anything but what `expected` describes. */
export function value<T, D>(expected: string, parse: (given: unknown) => T | undefined, initial: D): Setting<T | D> {
  return (given, path, findings) => {
    const [first] = given;
    if (first === undefined) return initial;
    const parsed = parse(first);
    if (parsed === undefined) findings.push(wrongValue(path, first, expected, initial));
    else if (given.some((other) => JSON.stringify(parse(other)) !== JSON.stringify(parsed))) {
      const cause = `${quote(path)} is given twice`;
      findings.push({ cause, problem: `The setting ${cause}, and ${quote(parsed)} applies.`, fix: "Remove one." });
    }
    return parsed === undefined ? initial : parsed;
  };
}

/** An object with these keys, and no others. */
export function block<S extends Record<string, Setting<unknown>>>(keys: S): Setting<{ [K in keyof S]: ValueOf<S[K]> }> {
  const known = Object.keys(keys);
  return (given, path, findings) => {
    const objects = objectsAmong(given, path, findings);
    for (const key of objects.flatMap((object) => Object.keys(object))) {
      if (findNamed(known, firstPart(key)) !== undefined) continue;
      const cause = `${quote(join(path, key))} is unknown`;
      const fix = `The keys there are ${known.join(", ")}.`;
      findings.push({ cause, problem: `The setting ${cause}, and is ignored.`, fix });
    }
    const read = Object.entries(keys).map(([key, inner]) => [
      key,
      inner(valuesOf(objects, key), join(path, key), findings),
    ]);
    return Object.fromEntries(read) as { [K in keyof S]: ValueOf<S[K]> };
  };
}

/** An object whose keys the user names, each of which holds `inner`. */
export function named<T>(inner: Setting<T>): Setting<Map<string, T>> {
  return (given, path, findings) => {
    const values = new Map<string, unknown[]>();
    for (const [key, held] of objectsAmong(given, path, findings).flatMap((object) => Object.entries(object))) {
      // A name may have a dot of its own, so only the last part of a key that holds no object is a field.
      const dot = isObject(held) ? -1 : key.lastIndexOf(".");
      const [name, part] = dot < 0 ? [key, held] : [key.slice(0, dot), { [key.slice(dot + 1)]: held }];
      values.set(name, [...(values.get(name) ?? []), part]);
    }
    return new Map([...values].map(([name, parts]) => [name, inner(parts, join(path, name), findings)]));
  };
}

/** What `objects` hold under `name`, in any letter case and under dotted keys. The exact spelling comes first. */
function valuesOf(objects: readonly JsonObject[], name: string): unknown[] {
  return objects
    .flatMap((object) => Object.entries(object))
    .filter(([key, held]) => held !== undefined && foldName(firstPart(key)) === foldName(name))
    .sort(([a], [b]) => Number(b === name) - Number(a === name))
    .map(([key, held]) => (key.includes(".") ? { [key.slice(key.indexOf(".") + 1)]: held } : held));
}

function objectsAmong(given: readonly unknown[], path: string, findings: SettingFinding[]): JsonObject[] {
  for (const other of given) if (!isObject(other)) findings.push(wrongValue(path, other, "an object"));
  return given.filter(isObject);
}

function wrongValue(path: string, given: unknown, expected: string, initial?: unknown): SettingFinding {
  const fault = `${path ? quote(path) : "it"} is ${quote(given)}`;
  const instead = initial === undefined || typeof initial === "object" ? "its default" : quote(initial);
  return {
    cause: `${fault}, which is not ${expected}`,
    problem: `The setting ${fault}, so ${instead} applies.`,
    fix: `Use ${expected}, then /reload.`,
  };
}

function firstPart(key: string): string {
  return key.split(".", 1)[0] ?? "";
}

function join(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

function quote(given: unknown): string {
  return oneLine(clip(JSON.stringify(given), 80));
}
