import { execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { devNull } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

export const UTILITIES = {
  rg: { binaries: ["rg"], env: {}, tool: "grep", install: "ripgrep" },
  // fd 8.6 reads its global ignore file even under --no-global-ignore-file.
  fd: {
    binaries: ["fd", "fdfind"],
    env: { XDG_CONFIG_HOME: devNull },
    tool: "find",
    install: "fd (fd-find on Debian and Ubuntu)",
  },
} as const;

export type Utility = keyof typeof UTILITIES;

export interface UtilityRun {
  stdout: string;
  stderr: string;
  /** The exit status, or the bound at which the run was stopped. */
  end: number | "output" | "time";
}

export const MOST_OUTPUT_MIB = 2;
/** An ignore file that is a FIFO blocks a search for ever. */
export const MOST_SECONDS = 60;

/** Looks in Pi's bin folder, then on PATH. A relative PATH entry would run a program from the searched project. */
export function findUtility(utility: Utility): string | undefined {
  const folders = [join(getAgentDir(), "bin"), ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
  const suffix = process.platform === "win32" ? ".exe" : "";
  return folders
    .flatMap((folder) => UTILITIES[utility].binaries.map((binary) => join(folder, binary + suffix)))
    .find(isExecutable);
}

export function runUtility(utility: Utility, args: string[], cwd: string, signal: AbortSignal): Promise<UtilityRun> {
  const binary = findUtility(utility);
  return new Promise((resolve, reject) => {
    if (!binary) return reject(new Error(`${utility} is not installed, so this tool cannot run. Use read and ls.`));
    const env = { ...process.env, ...UTILITIES[utility].env };
    const bounds = { maxBuffer: MOST_OUTPUT_MIB * 2 ** 20, timeout: MOST_SECONDS * 1000 };
    execFile(binary, args, { cwd, env, signal, killSignal: "SIGKILL", ...bounds }, (error, stdout, stderr) => {
      if (!error || typeof error.code === "number") resolve({ stdout, stderr, end: Number(error?.code ?? 0) });
      else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") resolve({ stdout, stderr, end: "output" });
      else if (error.killed) resolve({ stdout, stderr, end: "time" });
      else reject(error);
    });
  });
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
