// The real Pi as a child process, in print, JSON or RPC mode.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { until } from "./until.ts";
import { PI_CLI, ROOT, type Workspace } from "./workspace.ts";

export interface ProcessOptions {
  /** Leaves the suite off the command line. */
  bare?: boolean;
  env?: Record<string, string>;
}

export function piArguments(args: string[], { bare }: ProcessOptions = {}) {
  return [PI_CLI, ...(bare ? [] : ["-e", ROOT]), ...args];
}

export function spawnPi(workspace: Workspace, args: string[], options: ProcessOptions = {}) {
  const child = spawn(process.execPath, piArguments(args, options), {
    cwd: workspace.cwd,
    env: { ...workspace.env, ...options.env },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  workspace.onClose(kill);
  return { child, output, exited, kill };
}

/** Runs Pi to its end, as in `runPi(workspace, ["-p", "/goal …"])`. */
export function runPi(workspace: Workspace, args: string[], options?: ProcessOptions) {
  const { child, exited } = spawnPi(workspace, args, options);
  child.stdin.end();
  return exited;
}

export async function startRpc(workspace: Workspace, args: string[] = [], options?: ProcessOptions) {
  const process = spawnPi(workspace, ["--mode", "rpc", ...args], options);
  const events: any[] = [];
  const waiting = new Map();
  let partial = "";
  process.child.stdout.on("data", (text) => {
    const lines = (partial + text).split("\n");
    partial = lines.pop()!;
    for (const event of lines.map((line) => JSON.parse(line))) {
      events.push(event);
      if (event.type === "response") waiting.get(event.id)?.(event);
    }
  });
  const request = (command: object): Promise<any> =>
    new Promise((resolve, reject) => {
      const id = String(waiting.size);
      waiting.set(id, resolve);
      process.child.stdin.write(`${JSON.stringify({ id, ...command })}\n`);
      void process.exited.then(({ stderr }) => reject(new Error(`Pi exited: ${stderr}`)));
    });
  await request({ type: "get_state" });
  const settles = () => events.filter(({ type }) => type === "agent_settled").length;
  return {
    ...process,
    events,
    request,
    prompt: (message: string) => request({ type: "prompt", message }),
    /** Sends a line, and waits until `runs` more runs have settled. */
    async run(message: string, runs = 1) {
      const target = settles() + runs;
      await request({ type: "prompt", message });
      await until(
        () => settles() >= target,
        () => `${runs} run(s) after "${message}". Last events: ${JSON.stringify(events.slice(-3))}`,
      );
    },
    notices: (): string[] => events.filter(({ method }) => method === "notify").map(({ message }) => message),
    errors: () => events.filter(({ type }) => type === "extension_error"),
  };
}
