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
      return await execute(settings, cwd, `exec <${quoted(file)}; ${command}`, run);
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
  // A shell that is killed runs its trap too, but has no code to tell. The subshell keeps the command's own traps apart.
  const trap = `trap 'echo "${marker}\${command_code-killed}"' EXIT`;
  const ending = "command_code=$?; exit $command_code";
  const body = [settings.getShellCommandPrefix(), command].filter(Boolean).join("\n");
  const script = [trap, `(eval ${quoted(body)})`, ending];
  const endingLine = new RegExp(`${marker}(\\d+|killed)`);
  const lingered = new AbortController();
  const decoder = new StringDecoder();
  let printedCode: number | null | undefined;
  let timer: NodeJS.Timeout | undefined;
  let partial = "";
  const onData = (data: Buffer): void => {
    const lines = (partial + decoder.write(data)).split("\n");
    partial = lines.pop() ?? "";
    // A line without end is passed on in pieces. What stays behind is long enough to hold the marker.
    if (partial.length > LONGEST_LINE) {
      lines.push(partial.slice(0, -100));
      partial = partial.slice(-100);
    }
    for (const line of lines) {
      // `ps` shows the marker too, but with no code after it.
      const end = endingLine.exec(line);
      const text = line.slice(0, end?.index);
      if (text || !end) run.onLine(text);
      if (!end) continue;
      printedCode = end[1] === "killed" ? null : Number(end[1]);
      timer ??= setTimeout(() => lingered.abort(), LINGER_MS);
    }
  };
  try {
    const shell = createLocalBashOperations({ shellPath: settings.getShellPath() });
    const signal = AbortSignal.any([lingered.signal, ...(run.signal ? [run.signal] : [])]);
    const options = { onData, signal, timeout: run.seconds };
    return describe((await shell.exec(script.join("\n"), cwd, options)).exitCode);
  } catch (error) {
    const reason = errorText(error);
    if (printedCode !== undefined && !run.signal?.aborted) return describe(printedCode);
    return reason.startsWith("timeout:") ? `timed out after ${run.seconds} s` : `could not run: ${reason}`;
  } finally {
    clearTimeout(timer);
    if (partial) run.onLine(partial);
  }
}

function describe(code: number | null): string | undefined {
  return code === 0 ? undefined : code === null ? "was killed" : `exited with code ${code}`;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
