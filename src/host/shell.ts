import type { Suite } from "./suite.ts";

interface ShellWatch {
  /** Whether an Escape pressed now belongs to a `!` command. It says yes once for each command. */
  takesEscape(): boolean;
  stop(): void;
}

/** Pi counts as idle during a `!` command. It reports the command's start, and its end shows only as an entry. */
export function watchShell({ pi, session }: Suite): ShellWatch {
  const finished = (): number =>
    session.ctx.sessionManager
      .getEntries()
      .filter((entry) => entry.type === "message" && entry.message.role === "bashExecution").length;
  let finishedAtLastStart: number | undefined;
  return {
    takesEscape() {
      const runs = finishedAtLastStart === finished();
      finishedAtLastStart = undefined;
      return runs;
    },
    stop: pi.on("user_bash", () => void (finishedAtLastStart = finished())),
  };
}
