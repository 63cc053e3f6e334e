import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { relative, sep } from "node:path";

/** Folders that tools fill by themselves. They are often missing from .gitignore, and never the goal's work. */
export const GENERATED = /(?:^|[/\\])(?:\.git|node_modules|__pycache__|\.pytest_cache|\.mypy_cache|\.venv)(?:[/\\]|$)/;

const BATCH = 64;

export function hashText(text: string | Buffer): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** The hash of a regular file's content. Nothing for anything else, since reading a FIFO can block for ever. */
export async function hashFile(path: string): Promise<string | undefined> {
  try {
    if (!(await stat(path)).isFile()) return undefined;
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
    return hash.digest("base64url").slice(0, 22);
  } catch {
    return undefined;
  }
}

/** Maps a few items at a time, so that thousands of files use up neither the descriptors nor a frame. */
export async function inBatches<T, R>(items: readonly T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH)
    results.push(...(await Promise.all(items.slice(at, at + BATCH).map(map))));
  return results;
}

/** A path as the goal shows and stores it: from the working directory, with forward slashes. */
export function nameFrom(cwd: string, path: string): string {
  return relative(cwd, path).replaceAll(sep, "/");
}
