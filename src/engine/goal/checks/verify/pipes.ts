// A pipeline exits with the code of its last command, so `npm test | tail` passes whatever the tests do,
// and so does `npm test || true`.
// `pipefail` would not do: it fails a passing `cmd | head`, where the first command only lost its reader.
import { randomUUID } from "node:crypto";
import { isPlainCheck } from "./plain-checks.ts";
import { simpleCommands } from "./shell-words.ts";

const KILLED_BY_SIGPIPE = 141;
/** The codes of a command that timed out under `timeout`, could not be started, or was killed by a signal. */
const NEVER_ENDED = /^1(?:2[4679]|[345]\d)$/;
const STOPS_READING = /^(?:head|e?grep|rg|sed|awk|cmp|read)$/;
const ALWAYS_PASSES = /^(?:true|echo|cat|tail)$/;
/** A test run ends by itself, so these can read it to its end, and it exits as it would without them. */
const READ_TO_THE_END = ["head", "grep"]
  .map((name) => `${name}() { command ${name} "$@"; local code=$?; cat >/dev/null; return $code; }`)
  .join("\n");

interface PipeWatch {
  /** The command, which now ends by printing what its pipelines exited with. */
  script: string;
  /** Returns the line without what the script has added to it. */
  read(line: string): string;
  /** The code of a command whose failure a later one has hidden. */
  hiddenCode?: number;
  /** Set if that command never ran to its end, so that the check cannot pass. */
  failure?: string;
}

export function watchPipes(command: string): PipeWatch {
  const commands = simpleCommands(command);
  const readers = commands.filter((_, at) => commands[at - 1]?.piped).map(({ words: [program = ""] }) => program);
  const ends = isPlainCheck(command);
  const hidesAll = ends && !commands.at(-2)?.piped && ALWAYS_PASSES.test(commands.at(-1)?.words[0] ?? "");
  if ((readers.length === 0 && !hidesAll) || (!ends && readers.some((reader) => STOPS_READING.test(reader))))
    return { script: command, read: (line) => line };
  const marker = `${randomUUID()}:`;
  const note = `[ -z "\${BASH_VERSION-}" ] || trap 'pipe_codes="\${pipe_codes-},\${PIPESTATUS[*]}"' DEBUG`;
  const report = `last_code=$?; echo "${marker}\${pipe_codes-}"; exit $last_code`;
  const watch: PipeWatch = {
    script: [ends ? READ_TO_THE_END : "", note, command, "", report].join("\n"),
    read(line) {
      const [text = "", printed] = line.split(marker);
      if (!printed || !/^[\d, ]+$/.test(printed)) return line;
      const pipelines = printed.split(",").map((codes) => codes.split(" ").map(Number));
      const hidden = pipelines
        .flatMap((codes) => (hidesAll || codes.at(-1) === 0 ? codes : []))
        .filter((code) => code !== 0 && code !== KILLED_BY_SIGPIPE);
      const fatal = hidden.find((code) => NEVER_ENDED.test(String(code)));
      watch.hiddenCode = hidden[0];
      if (fatal) watch.failure = `exited with code ${fatal} before its end`;
      return text;
    },
  };
  return watch;
}
