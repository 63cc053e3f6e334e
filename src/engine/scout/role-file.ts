import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { errorText } from "../../text/plain.ts";
import { saveFile } from "../save-file.ts";
import { isObject, type JsonObject } from "./fields.ts";
import type { Role } from "./roles.ts";

export type RoleChoice = Pick<Role, "model" | "thinking">;

/**
 * Changes one role in a settings file, and keeps the rest with its indentation and line ends. It is synchronous, so
 * that none of Pi's own saves falls between the read and the write.
 */
export function saveRole(
  path: string,
  name: string,
  choice: RoleChoice,
): { kind: "saved" } | { kind: "failed"; reason: string } {
  try {
    const exists = existsSync(path);
    // A rename would replace a file that the user has made read-only.
    if (exists) accessSync(path, constants.W_OK);
    const before = (exists && new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))) || "{}\n";
    const settings = withFields(JSON.parse(before), ["modelRoles", "roles", name], choice, "the file");
    const after = JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(before)?.[0] ?? 2);
    const lines = before.endsWith("\n") ? `${after}\n` : after;
    saveFile(path, before.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines);
    return { kind: "saved" };
  } catch (error) {
    return { kind: "failed", reason: errorText(error) };
  }
}

function withFields(holder: unknown, [key, ...rest]: string[], fields: JsonObject, label: string): JsonObject {
  if (!isObject(holder)) throw new Error(`${label} does not hold an object`);
  if (key === undefined) return { ...holder, ...fields };
  const inner = Object.hasOwn(holder, key) ? holder[key] : undefined;
  return { ...holder, [key]: withFields(inner ?? {}, rest, fields, `"${key}"`) };
}
