import { spawn } from "node:child_process";
import { findProgram } from "../../base/find-program.ts";

const PROGRAMS = {
  caffeinate: ["-i"],
  "systemd-inhibit": ["--what=idle:sleep", "--who=pi-sidekicks", "--why=A goal is at work"],
};

/** Keeps the machine from going to sleep by itself, where a program for that exists. Returns the release. */
export function keepAwake(): () => void {
  for (const [name, options] of Object.entries(PROGRAMS)) {
    const program = findProgram([name]);
    if (!program) continue;
    // `cat` ends with its input, and so with this process, even after kill -9.
    const child = spawn(program, [...options, "cat"], { stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", () => {}).unref();
    return () => void child.stdin.destroy();
  }
  return () => {};
}
