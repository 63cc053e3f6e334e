import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** A terminal cannot open `a.ts:12` or `a.ts#L12`. */
const LINE = /(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** The URL that a Markdown link opens, or nothing if it names no file. Pi does not export its own rule for this. */
export function linkTarget(href: string, cwd: string): string | undefined {
  if (/^(?:https?|mailto|file):/i.test(href)) return href;
  const written = href.replace(LINE, "").replace(/^~(?=\/)/, homedir);
  const path = resolve(cwd, written);
  return written && existsSync(path) ? pathToFileURL(path).href : undefined;
}
