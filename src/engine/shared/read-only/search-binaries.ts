import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { findProgram } from "../../../base/find-program.ts";

export const SEARCH_BINARIES = {
  rg: { binaries: ["rg"], env: {}, tool: "grep", install: "ripgrep" },
  // fd 8.6 reads its global ignore file even under --no-global-ignore-file.
  fd: {
    binaries: ["fd", "fdfind"],
    env: { XDG_CONFIG_HOME: devNull },
    tool: "find",
    install: "fd (fd-find on Debian and Ubuntu)",
  },
} as const;

export type SearchBinary = keyof typeof SEARCH_BINARIES;

export interface SearchRun {
  stdout: string;
  stderr: string;
  /** The exit status, or the bound at which the run was stopped. */
  end: number | "output" | "time";
}

export const MOST_OUTPUT_MIB = 2;
/** An ignore file that is a FIFO blocks a search for ever. */
export const MOST_SECONDS = 60;

/** Looks in Pi's bin folder, then on PATH. */
export function findSearchBinary(program: SearchBinary): string | undefined {
  return findProgram(SEARCH_BINARIES[program].binaries, [join(getAgentDir(), "bin")]);
}

export function runSearch(program: SearchBinary, args: string[], cwd: string, signal: AbortSignal): Promise<SearchRun> {
  const binary = findSearchBinary(program);
  return new Promise((resolve, reject) => {
    if (!binary) return reject(new Error(`${program} is not installed, so this tool cannot run. Use read and ls.`));
    const env = { ...process.env, ...SEARCH_BINARIES[program].env };
    const bounds = { maxBuffer: MOST_OUTPUT_MIB * 2 ** 20, timeout: MOST_SECONDS * 1000 };
    execFile(binary, args, { cwd, env, signal, killSignal: "SIGKILL", ...bounds }, (error, stdout, stderr) => {
      if (!error || typeof error.code === "number") resolve({ stdout, stderr, end: Number(error?.code ?? 0) });
      else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") resolve({ stdout, stderr, end: "output" });
      else if (error.killed) resolve({ stdout, stderr, end: "time" });
      else reject(error);
    });
  });
}
