// Runs a command of the user's in Pi's own shell, for Pi 0.99.1 to 1.10.0.
import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { createLocalBashOperations, SettingsManager } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../base/text/plain.ts";
import type { Suite } from "../suite.ts";

interface ShellRun {
  /** For standard input. */
  input?: string;
  seconds: number;
  signal?: AbortSignal;
  /** Hears each line of standard output and standard error. */
  onLine(line: string): void;
}

const LONGEST_LINE = 16_384;
/** How long a background process may go on printing after the command has ended. */
const LINGER_MS = 1000;

/**
 * Runs a command as Pi's bash tool would. A time-out or an abort ends its whole process tree. Resolves with why it
 * failed, such as "exited with code 1", or with nothing.
 */
type Shell = (command: string, run: ShellRun) => Promise<string | undefined>;

/** The shell as it is set up now. It still works when the session has ended. */
export function openShell({ pi, session }: Suite): Shell {
  const settings = SettingsManager.inMemory(pi.getSettings());
  const { cwd } = session.ctx;
  return async (command, run) => {
    if (run.input === undefined) return execute(settings, cwd, command, run);
    // Pi's shell takes no standard input.
    const file = join(tmpdir(), `pi-input-${randomUUID()}`);
    try {
      await writeFile(file, run.input, { mode: 0o600, flag: "wx" });
      return await execute(settings, cwd, `exec <'${file.replaceAll("'", "'\\''")}'; ${command}`, run);
    } catch (error) {
      return `could not run: ${errorText(error)}`;
    } finally {
      await rm(file, { force: true });
    }
  };
}

async function execute(
  settings: SettingsManager,
  cwd: string,
  command: string,
  run: ShellRun,
): Promise<string | undefined> {
  // Pi waits for as long as a daemon prints, and tells the exit code only then. So the shell prints its own.
  const marker = `${randomUUID()}:`;
  const script = [settings.getShellCommandPrefix(), `trap 'echo "${marker}$?"' EXIT`, command];
  const endingLine = new RegExp(`${marker}(\\d+)`);
  const lingered = new AbortController();
  const decoder = new StringDecoder();
  let printedCode: number | undefined;
  let timer: NodeJS.Timeout | undefined;
  let partial = "";
  const onData = (data: Buffer): void => {
    const lines = (partial + decoder.write(data)).split("\n");
    partial = (lines.pop() ?? "").slice(-LONGEST_LINE);
    for (const line of lines) {
      // `ps` shows the marker too, but with no code after it.
      const ending = endingLine.exec(line);
      const text = line.slice(0, ending?.index);
      if (text || !ending) run.onLine(text.slice(-LONGEST_LINE));
      if (!ending) continue;
      printedCode = Number(ending[1]);
      timer ??= setTimeout(() => lingered.abort(), LINGER_MS);
    }
  };
  const describe = (code: number | null): string | undefined => (code === 0 ? undefined : `exited with code ${code}`);
  try {
    const shell = createLocalBashOperations({ shellPath: settings.getShellPath() });
    const signal = AbortSignal.any([lingered.signal, ...(run.signal ? [run.signal] : [])]);
    const options = { onData, signal, timeout: run.seconds };
    return describe((await shell.exec(script.filter(Boolean).join("\n"), cwd, options)).exitCode);
  } catch (error) {
    if (printedCode !== undefined && !run.signal?.aborted) return describe(printedCode);
    const reason = errorText(error);
    return reason.startsWith("timeout:") ? `timed out after ${run.seconds} s` : `could not run: ${reason}`;
  } finally {
    clearTimeout(timer);
    if (partial) run.onLine(partial);
  }
}
