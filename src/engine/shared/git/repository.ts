import { execFile } from "node:child_process";
import { realpath } from "node:fs/promises";
import { devNull } from "node:os";
import { findProgram } from "../../../base/find-program.ts";

export interface GitOptions {
  signal?: AbortSignal;
  /** Added to the environment, such as `GIT_INDEX_FILE`. */
  env?: Record<string, string>;
  /** Written to standard input. */
  input?: string;
  /** `latin1` keeps every byte of the output. */
  encoding?: "utf8" | "latin1";
  /** Runs the repository's filters of this kind, and fails if one does. Otherwise none runs. */
  filters?: "clean" | "smudge";
}

type GitResult =
  | { kind: "done"; stdout: string }
  /** Git was stopped at the limit of its output, and `stdout` is the start of it. */
  | { kind: "clipped"; stdout: string }
  /** `reason` is one line. `status` is git's exit status, if it ran to its end. */
  | { kind: "failed"; reason: string; status?: number; stdout?: string };

/** A work tree in which git runs no hook, monitor or diff driver, and filters only when asked to. */
export interface Repository {
  /** The real path of the work tree's top folder. */
  readonly root: string;
  /** Runs git in `root`, with literal pathspecs. Never rejects. A command that makes a patch needs `PATCH_OPTIONS`. */
  run(args: readonly string[], options?: GitOptions): Promise<GitResult>;
  /** As `run`, but gives the whole output, or rejects with one line that says why not. */
  output(args: readonly string[], options?: GitOptions): Promise<string>;
}

const MOST_OUTPUT_BYTES = 64 * 2 ** 20;
const MOST_SECONDS = 60;
const SAFE_CONFIG: [string, string][] = [
  ["core.hooksPath", devNull],
  ["core.fsmonitor", ""],
  ["core.quotePath", "false"],
  // `git diff` would otherwise rewrite the user's index.
  ["diff.autoRefreshIndex", "false"],
  ["core.splitIndex", "false"],
  ["core.safecrlf", "false"],
  // A partial clone fetches the objects that it lacks, through ssh or a credential helper.
  ["protocol.allow", "never"],
];

/** The repository that holds `cwd`, or why there is none. */
export async function openRepository(
  cwd: string,
  signal?: AbortSignal,
): Promise<{ kind: "open"; repository: Repository } | { kind: "failed"; reason: string }> {
  const [top, filters] = await Promise.all([
    runGit(cwd, SAFE_CONFIG, ["rev-parse", "--show-toplevel"], { signal }),
    runGit(cwd, [], ["config", "--null", "--name-only", "--get-regexp", "^filter\\."], { signal }),
  ]);
  if (top.kind === "failed") return { kind: "failed", reason: whyNotOpen(top.reason) };
  // Status 1 means that no filter is configured.
  if (filters.kind === "failed" && filters.status !== 1) return filters;
  const filterKeys = filters.kind === "failed" ? [] : nullSeparated(filters.stdout);
  const printed = top.stdout.replace(/\n$/, "");
  const root = await realpath(printed).catch(() => printed);
  const run: Repository["run"] = (args, options = {}) =>
    runGit(root, [...SAFE_CONFIG, ...filterConfig(filterKeys, options.filters)], args, options);
  const output: Repository["output"] = async (args, options) => {
    const result = await run(args, options);
    if (result.kind === "done") return result.stdout;
    throw new Error(result.kind === "failed" ? result.reason : "the changes are too large to list");
  };
  return { kind: "open", repository: { root, run, output } };
}

function whyNotOpen(reason: string): string {
  return reason.includes("dubious ownership")
    ? "the repository belongs to another user, and git's safe.directory does not list it"
    : reason.replace(/ \(or any .*/, "");
}

function filterConfig(keys: string[], kind: GitOptions["filters"]): [string, string][] {
  // Git has no switch for clean filters, which it runs whenever it compares a file. An empty value turns one off.
  if (!kind) return keys.map((key) => [key, ""]);
  // Git passes over the failure of a filter that is not required, and would store a secret as plain text.
  return keys
    .filter((key) => key.endsWith(`.${kind}`) || key.endsWith(".process"))
    .map((key) => [key.replace(/\w+$/, "required"), "true"]);
}

/** The records of output that was asked for with `-z`. */
export function nullSeparated(stdout: string): string[] {
  return stdout.split("\0").slice(0, -1);
}

function runGit(
  cwd: string,
  config: [string, string][],
  args: readonly string[],
  { signal, env, input, encoding = "utf8" }: GitOptions,
): Promise<GitResult> {
  const git = findProgram(["git"]);
  if (!git) return Promise.resolve({ kind: "failed", reason: "git is not installed" });
  // This is how git itself passes `-c` on. Unlike `-c`, it takes a key that holds an equals sign.
  const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const parameters = config.map(([key, value]) =>
    key.includes("=") ? `${quote(key)}=${quote(value)}` : quote(`${key}=${value}`),
  );
  const options = {
    cwd,
    signal,
    encoding,
    env: { ...process.env, LC_ALL: "C", GIT_NO_LAZY_FETCH: "1", GIT_CONFIG_PARAMETERS: parameters.join(" "), ...env },
    maxBuffer: MOST_OUTPUT_BYTES,
    timeout: MOST_SECONDS * 1000,
  };
  return new Promise((resolve) => {
    const all = ["--no-optional-locks", "--literal-pathspecs", ...args];
    const child = execFile(git, all, options, (error, stdout, stderr) => {
      if (!error) return resolve({ kind: "done", stdout });
      if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return resolve({ kind: "clipped", stdout });
      if (error.killed) return resolve({ kind: "failed", reason: `git took over ${MOST_SECONDS} seconds` });
      // Of a filter's failure, only the last line names the file.
      const line = /^fatal: (.* filter .* failed)$/m.exec(stderr) ?? /^(?:fatal|error): (.*)/m.exec(stderr);
      const reason = line?.[1] ?? error.message.split("\n", 1).join("");
      const status = typeof error.code === "number" ? error.code : undefined;
      resolve({ kind: "failed", reason, status, ...(stdout && { stdout }) });
    });
    // Git may exit before it has read its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}
