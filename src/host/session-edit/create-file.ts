// Pi 0.99.1 to 1.10.0 writes a session's file only once the session holds a prompt or a response.
import { existsSync } from "node:fs";
import type { SessionManager } from "@earendil-works/pi-coding-agent";
import { saveFile } from "../../base/save-file.ts";
import type { Session } from "../suite.ts";

/**
 * Writes the file now, for a session whose only content is ours. Pi appends to it from then on. If the session ends
 * without a prompt that Pi could list it by, it is named `title`.
 */
export function createSessionFile({ ctx, entries, scope }: Session, title: string): void {
  const manager = ctx.sessionManager as SessionManager;
  const [file, leaf] = [manager.getSessionFile(), manager.getLeafId()];
  const hasConversation = (): boolean =>
    manager.getEntries().some((entry) => entry.type === "message" && entry.message.role !== "system");
  // The file of a session that has a conversation is only away for a while.
  if (!file || !leaf || hasConversation() || existsSync(file)) return;
  entries.attempt(() => {
    const lines = [manager.getHeader(), ...manager.getEntries()].map((entry) => `${JSON.stringify(entry)}\n`);
    saveFile(file, lines.join(""));
    manager.setSessionFile(file);
    manager.branch(leaf);
  });
  scope.onEnd(() => {
    if (!hasConversation() && !manager.getSessionName()) entries.name(title);
  });
}
