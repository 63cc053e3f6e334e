// What a tool call has to do with the files, as far as the progress of a goal is concerned.
import { statSync } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { GENERATED, inBatches } from "../../shared/git/files.ts";

const MOST_WORDS = 60;
const MOST_ENTRIES = 10_000;

/** The existing files that the words of a command name, from the working directory or a folder that it changes to. */
export function filesNamedIn(command: string, cwd: string): string[] {
  const words = (command.match(/"[^"\n]*"|'[^'\n]*'|[^\s"'<>|;&()=]+/g) ?? [])
    .slice(0, MOST_WORDS)
    .map((word) => word.replace(/^["']|["']$/g, "").replace(/^~(?=\/)/, homedir()));
  let folder = cwd;
  return words.flatMap((word, index) => {
    const path = resolve(folder, word);
    if (words[index - 1] === "cd") folder = path;
    return isFile(path) ? [path] : [];
  });
}

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    return false;
  }
}

/** When anything near the top of a folder last changed. It stands in for git, and so skips hidden and installed files. */
export async function newestChange(cwd: string): Promise<number> {
  const folders = [cwd];
  const paths = [cwd];
  for (const folder of folders) {
    if (paths.length >= MOST_ENTRIES) break;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith(".") || GENERATED.test(entry.name)) continue;
      paths.push(join(folder, entry.name));
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  const stats = await inBatches(paths.slice(0, MOST_ENTRIES), (path) => lstat(path).catch(() => undefined));
  return Math.max(...stats.map((stat) => stat?.ctimeMs ?? 0));
}
