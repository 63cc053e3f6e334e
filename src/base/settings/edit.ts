import { findNamed } from "../text/names.ts";
import { isObject, type JsonObject } from "../json.ts";

/** Gives the key at `path` the value that `change` makes of its present one. `undefined` removes the key. */
export interface Edit {
  path: readonly string[];
  change(present: unknown): unknown;
}

/** Edits the text of a settings file, and keeps the rest with its indentation and line ends. It throws on bad JSON. */
export function editSettings(text: string, edits: readonly Edit[]): string {
  const before = text.replace(/^\ufeff/, "").trim() ? text.replace(/^\ufeff/, "") : "{}\n";
  const settings = edits.reduce<unknown>((file, edit) => edited(file, edit, "the file"), JSON.parse(before));
  const after = JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(before)?.[0] ?? 2);
  const lines = before.endsWith("\n") ? `${after}\n` : after;
  return before.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines;
}

/** A key stays as the user spelt it, in another letter case or dotted. */
function edited(holder: unknown, edit: Edit, label: string): JsonObject {
  if (!isObject(holder)) throw new Error(`${label} does not hold an object`);
  const spelt = edit.path.map((_, last) => findNamed(Object.keys(holder), edit.path.slice(0, last + 1).join(".")));
  const last = Math.max(
    0,
    spelt.findLastIndex((found) => found !== undefined),
  );
  const key = spelt[last] ?? edit.path[0] ?? "";
  const present = Object.hasOwn(holder, key) ? holder[key] : undefined;
  const path = edit.path.slice(last + 1);
  return {
    ...holder,
    [key]: path.length > 0 ? edited(present ?? {}, { ...edit, path }, `"${key}"`) : edit.change(present),
  };
}
