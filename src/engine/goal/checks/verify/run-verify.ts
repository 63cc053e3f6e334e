import { closeSync, openSync, writeFileSync } from "node:fs";
import { plainText, withoutEscapes } from "../../../../base/text/plain.ts";
import type { TestCounts } from "../../evidence.ts";
import { changesDuring } from "../baseline.ts";
import type { ProofDeps } from "../check.ts";
import { isChecked } from "../flags/file-kinds.ts";
import { OutputDigest } from "./output-digest.ts";
import { watchPipes } from "./pipes.ts";
import { TestCounter } from "./test-counts.ts";

export interface VerifyRun {
  /** Such as "exited with code 1". */
  failure?: string;
  /** The code of a command whose failure a later one has hidden. */
  hiddenCode?: number;
  counts?: TestCounts;
  digest: OutputDigest;
  /** Says where the whole output is, unless there was none or the disk failed. */
  whereLogged: string;
  /** Sources, tests and configuration that changed while it ran. */
  disturbed: string[];
  /** The other files that changed, such as a coverage report. */
  wrote: string[];
}

const MOST_WRITTEN = 500;
const LOG_BUFFER = 2 ** 16;
/** No summary is longer. */
const LONGEST_COUNTED_LINE = 400;

/** `logFile` gives the path for the whole output, and throws if the disk fails. */
export async function runVerify(
  command: string,
  deps: Pick<ProofDeps, "folders" | "runCommand">,
  logFile: () => string,
  signal: AbortSignal,
): Promise<VerifyRun> {
  const [digest, counter, log, pipes] = [new OutputDigest(), new TestCounter(), openLog(logFile), watchPipes(command)];
  const onLine = (printed: string): void => {
    const kept = pipes.read(printed);
    if (printed && !kept) return;
    const line = withoutEscapes(kept);
    log.add(line);
    counter.add(line.slice(0, LONGEST_COUNTED_LINE));
    digest.add(line.includes("\t") ? plainText(line) : line);
  };
  const { result, changed } = await changesDuring(deps.folders, () => deps.runCommand(pipes.script, onLine, signal));
  const path = log.close();
  const { checked = [], other = [] } = Object.groupBy(changed, (file) => (isChecked(file.path) ? "checked" : "other"));
  return {
    failure: result ?? pipes.failure,
    hiddenCode: pipes.hiddenCode,
    counts: counter.counts,
    digest,
    whereLogged: path && digest.lastLines ? `\nThe whole output of the latest run is in ${path}` : "",
    disturbed: checked.filter(({ kind }) => kind !== "added").map((file) => file.path),
    wrote: other.slice(0, MOST_WRITTEN).map((file) => file.path),
  };
}

/** Writes as it goes, since the output may not fit in memory. `close` returns the path, unless the disk failed. */
function openLog(logFile: () => string): { add(line: string): void; close(): string | undefined } {
  let file: { path: string; descriptor: number } | undefined;
  let failed = false;
  let buffer = "";
  const flush = (): void => {
    try {
      const path = file?.path ?? logFile();
      file ??= { path, descriptor: openSync(path, "w", 0o600) };
      if (!failed) writeFileSync(file.descriptor, buffer);
    } catch {
      failed = true;
    }
    buffer = "";
  };
  return {
    add(line) {
      buffer += `${line}\n`;
      if (buffer.length > LOG_BUFFER) flush();
    },
    close() {
      flush();
      if (file) closeSync(file.descriptor);
      return failed ? undefined : file?.path;
    },
  };
}
