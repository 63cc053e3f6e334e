import { createLocalBashOperations, SettingsManager } from "@earendil-works/pi-coding-agent";
import { type CommandResult, EVIDENCE_LENGTH } from "../../engine/goal/checks.ts";
import { errorText } from "../../text/plain.ts";
import type { Suite } from "../../host/suite.ts";

/** Enough for the evidence even where most of the output is colour codes. */
const KEPT_BYTES = EVIDENCE_LENGTH * 16;

/** Runs the verify command as Pi's bash tool would. A time-out or an abort ends its whole process tree. */
export async function runVerify(
  { pi, session }: Suite,
  command: string,
  seconds: number,
  signal: AbortSignal,
): Promise<CommandResult> {
  const settings = SettingsManager.inMemory(pi.getSettings());
  const [shellPath, shellCommandPrefix] = [settings.getShellPath(), settings.getShellCommandPrefix()];
  let output = Buffer.alloc(0);
  let failure: string | undefined;
  try {
    const script = shellCommandPrefix ? `${shellCommandPrefix}\n${command}` : command;
    const { exitCode } = await createLocalBashOperations({ shellPath }).exec(script, session.ctx.cwd, {
      onData: (data) => (output = Buffer.concat([output, data]).subarray(-KEPT_BYTES)),
      signal,
      timeout: seconds,
    });
    if (exitCode !== 0) failure = `exited with code ${exitCode}`;
  } catch (error) {
    const reason = errorText(error);
    failure = reason.startsWith("timeout:") ? `timed out after ${seconds} s` : `could not run: ${reason}`;
  }
  return { failure, output: output.toString() };
}
