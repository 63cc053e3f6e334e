import { clip } from "../../text/plain.ts";
import type { Finding } from "../systems.ts";

export type JsonObject = Record<string, unknown>;

/** What a setting may hold. `read` gives `undefined` for anything else. */
export interface Kind<T> {
  expected: string;
  read(value: unknown): T | undefined;
}

export const FLAG: Kind<boolean> = {
  expected: "true or false",
  read: (value) => (typeof value === "boolean" ? value : undefined),
};

export const TEXT: Kind<string> = {
  expected: "a string",
  read: (value) => (typeof value === "string" ? value.trim() : undefined),
};

const OBJECT: Kind<JsonObject> = { expected: "an object", read: (value) => (isObject(value) ? value : undefined) };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Finds by name, whatever the letter case and the spaces around it. An exact match comes first. */
export function findNamed<T>(items: readonly T[], name: string, nameOf: (item: T) => string): T | undefined {
  const loose = name.trim().toLowerCase();
  return (
    items.find((item) => nameOf(item) === name) ?? items.find((item) => nameOf(item).trim().toLowerCase() === loose)
  );
}

/** Reads one object of settings.json. A wrong or unknown key becomes a finding, and never an exception. */
export class Fields {
  readonly #values: JsonObject;
  readonly #prefix: string;
  readonly #findings: Finding[];

  constructor(values: JsonObject, findings: Finding[], prefix = "") {
    this.#values = values;
    this.#findings = findings;
    this.#prefix = prefix;
  }

  get keys(): string[] {
    return Object.keys(this.#values);
  }

  get<T>(key: string, kind: Kind<T>): T | undefined {
    const value = Object.hasOwn(this.#values, key) ? this.#values[key] : undefined;
    if (value === undefined) return undefined;
    const read = kind.read(value);
    if (read === undefined) {
      this.#findings.push({
        problem: `The setting "${this.#prefix}${key}" is ${clip(JSON.stringify(value), 40)}, so its default applies.`,
        fix: `Use ${kind.expected}, then /reload.`,
      });
    }
    return read;
  }

  /** A nested object. Without `known`, it may have any key. */
  block(key: string, known?: readonly string[]): Fields {
    const prefix = `${this.#prefix}${key}.`;
    const block = new Fields(this.get(key, OBJECT) ?? {}, this.#findings, prefix);
    for (const name of block.keys) {
      if (!known || known.includes(name)) continue;
      const meant = findNamed(known, name, String);
      this.#findings.push({
        problem: `The setting "${prefix}${name}" is unknown, and is ignored.`,
        fix: meant ? `Spell it "${meant}", then /reload.` : `The keys there are ${known.join(", ")}.`,
      });
    }
    return block;
  }
}
