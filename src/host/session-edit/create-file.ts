// Pi 0.99.1 to 1.10.0 writes a session's file only once the session holds a prompt or a response.
import { existsSync } from "node:fs";
import type { SessionManager } from "@earendil-works/pi-coding-agent";
import { saveFile } from "../../engine/save-file.ts";
import type { Session } from "../suite.ts";

/** Writes the file now, for a session whose only content is ours. Pi appends to it from then on. */
export function createSessionFile({ ctx, entries }: Session): void {
  const manager = ctx.sessionManager as SessionManager;
  const [file, leaf] = [manager.getSessionFile(), manager.getLeafId()];
  const stored = manager.getEntries();
  // The file of a session that has a conversation is only away for a while.
  const hasConversation = stored.some((entry) => entry.type === "message" && entry.message.role !== "system");
  if (!file || !leaf || hasConversation || existsSync(file)) return;
  entries.attempt(() => {
    saveFile(file, [manager.getHeader(), ...stored].map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    manager.setSessionFile(file);
    manager.branch(leaf);
  });
}
