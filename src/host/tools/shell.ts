import type { ExtensionAPI, SessionEntry, SessionMessageEntry } from "@earendil-works/pi-coding-agent";
import type { SessionBase } from "../session/base.ts";

type ShellMessage = Extract<SessionMessageEntry["message"], { role: "bashExecution" }>;

export interface ShellWatch {
  /** Whether one of the user's `!` commands is under way. True only of an idle Pi: a run delays the sign of its end. */
  isRunning(): boolean;
  /** The user has stopped the command. One that failed to start leaves no other sign. */
  forget(): void;
}

/** Pi counts as idle during a `!` command. It reports the command's start, and its end shows only as an entry. */
export function watchShell(pi: ExtensionAPI, session: SessionBase): ShellWatch {
  let startedAt: number | undefined;
  pi.on("user_bash", () => void (startedAt = Date.now()));
  const hasEnded = (since: number): boolean =>
    session.ctx.sessionManager
      .getEntries()
      .some(
        (entry) =>
          entry.type === "message" && entry.message.role === "bashExecution" && entry.message.timestamp >= since,
      );
  return {
    isRunning() {
      if (startedAt !== undefined && hasEnded(startedAt)) startedAt = undefined;
      return startedAt !== undefined;
    },
    forget: () => void (startedAt = undefined),
  };
}

/** The `!` commands that ended after the model's last response. Neither it nor the user has had time to read them. */
export function unreadShellCommands(branch: readonly SessionEntry[]): ShellMessage[] {
  const messages = branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  return messages
    .slice(messages.findLastIndex((message) => message.role === "assistant" && message.content.length > 0) + 1)
    .filter((message) => message.role === "bashExecution");
}
