// The ways in which Pi's process ends that Pi does not turn into an orderly shutdown.
import type { SessionBase } from "./base.ts";

const SIGINT_EXIT_CODE = 130;

const ignore = (): void => {};

/** Makes a Pi without a screen take SIGINT as it takes SIGTERM, and outlive the reader of its standard error. */
export function endInOrder({ ctx, scope }: SessionBase): void {
  if (ctx.hasUI) return;
  if (!process.stderr.listeners("error").includes(ignore)) process.stderr.on("error", ignore);
  const interrupt = (): void => {
    process.once("exit", () => (process.exitCode = SIGINT_EXIT_CODE));
    process.kill(process.pid, "SIGTERM");
  };
  process.on("SIGINT", interrupt);
  scope.onEnd(() => process.off("SIGINT", interrupt));
}

/** Pi's shutdown waits for the run, and so never comes while the run waits for an answer of the client's. */
export function onClientLeft({ ctx, scope }: SessionBase, listener: () => void): void {
  if (ctx.mode !== "rpc") return;
  const guarded = scope.guard(listener);
  process.stdin.on("end", guarded);
  scope.onEnd(() => process.stdin.off("end", guarded));
}
