import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Looks in `firstFolders`, then on PATH. A relative PATH entry would run a program from the project, and is skipped. */
export function findProgram(names: readonly string[], firstFolders: readonly string[] = []): string | undefined {
  const folders = [...firstFolders, ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
  const suffix = process.platform === "win32" ? ".exe" : "";
  return folders.flatMap((folder) => names.map((name) => join(folder, name + suffix))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
