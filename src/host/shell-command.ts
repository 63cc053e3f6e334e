// Runs a command of the user's in Pi's own shell, for Pi 0.99.1 to 1.10.0.
import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import { createLocalBashOperations, SettingsManager } from "@earendil-works/pi-coding-agent";
import { errorText } from "../text/plain.ts";
import type { Suite } from "./suite.ts";

export interface ShellRun {
  seconds: number;
  signal?: AbortSignal;
  /** Hears each line of standard output and standard error. */
  onLine(line: string): void;
}

const LONGEST_LINE = 16_384;
/** How long a background process may go on printing after the command has ended. */
const LINGER_MS = 1000;

/**
 * Runs `command` as Pi's bash tool would. A time-out or an abort ends its whole process tree. Resolves with why it
 * failed, such as "exited with code 1", or with nothing.
 */
export async function runShell({ pi, session }: Suite, command: string, run: ShellRun): Promise<string | undefined> {
  const settings = SettingsManager.inMemory(pi.getSettings());
  // Pi waits for as long as a daemon prints, and tells the exit code only then. So the shell prints its own.
  const marker = `${randomUUID()}:`;
  const script = [settings.getShellCommandPrefix(), `trap 'echo "${marker}$?"' EXIT; ${command}`];
  const lingered = new AbortController();
  const decoder = new StringDecoder();
  let printedCode: number | undefined;
  let timer: NodeJS.Timeout | undefined;
  let partial = "";
  const onData = (data: Buffer): void => {
    const lines = (partial + decoder.write(data)).split("\n");
    partial = (lines.pop() ?? "").slice(-LONGEST_LINE);
    for (const line of lines) {
      const [text = "", code] = line.split(marker);
      if (text || code === undefined) run.onLine(text.slice(-LONGEST_LINE));
      if (code === undefined) continue;
      printedCode = Number.parseInt(code);
      timer ??= setTimeout(() => lingered.abort(), LINGER_MS);
    }
  };
  const describe = (code: number | null): string | undefined => (code === 0 ? undefined : `exited with code ${code}`);
  try {
    const shell = createLocalBashOperations({ shellPath: settings.getShellPath() });
    const signal = AbortSignal.any([lingered.signal, ...(run.signal ? [run.signal] : [])]);
    const options = { onData, signal, timeout: run.seconds };
    return describe((await shell.exec(script.filter(Boolean).join("\n"), session.ctx.cwd, options)).exitCode);
  } catch (error) {
    if (printedCode !== undefined && !run.signal?.aborted) return describe(printedCode);
    const reason = errorText(error);
    return reason.startsWith("timeout:") ? `timed out after ${run.seconds} s` : `could not run: ${reason}`;
  } finally {
    clearTimeout(timer);
    if (partial) run.onLine(partial);
  }
}
