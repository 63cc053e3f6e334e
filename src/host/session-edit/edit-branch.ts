// Takes entries off the end of Pi's branch. It is all synchronous, so nothing can be appended halfway.
// Written for the session format of Pi 0.99.1 to 1.10.0.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { ExtensionContext, SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import type { SessionLocks } from "../session/locks.ts";
import type { Entries } from "../session/entries.ts";
import { replaceTail } from "./rewrite-file.ts";

/** An entry with no content. Pi resumes at a file's last line, so one of these fixes where that is. */
export const PIN = "sidekicks:qq-pin";

const SESSION_FORMAT = 3;

type Sessions = ExtensionContext["sessionManager"];
type EditedSession = {
  ctx: Pick<ExtensionContext, "sessionManager">;
  locks: Pick<SessionLocks, "otherPi">;
  entries: Pick<Entries, "attempt">;
};

/** What to take off the branch, from `root` on. */
export interface BranchEdit {
  root: SessionEntry;
  /** The entries after `root` that stay on the branch, in order. */
  carried: readonly SessionEntry[];
  /** Gives what takes the place of the file's entries from `root` on. The last one becomes the leaf. */
  rewrite(tail: readonly SessionEntry[]): SessionEntry[];
  /** Why the file must not be rewritten. */
  obstacle?: string;
}

export type EditResult =
  | { kind: "deleted" }
  /** `obstacle` says why the entries stay in the file, if they were meant to go. */
  | { kind: "rewound"; obstacle?: string }
  | { kind: "failed"; reason: string };

/** Pi types the session manager of a context as read-only. The methods that move its leaf are public on the class. */
function writable(sessions: Sessions): SessionManager {
  return sessions as SessionManager;
}

/** Deletes entries from the session file. Where that is not safe, it rewinds. */
export function deleteEntries(session: EditedSession, edit: BranchEdit): EditResult {
  const manager = writable(session.ctx.sessionManager);
  const file = manager.getSessionFile();
  if (!file || !existsSync(file)) return rewind(session, edit);
  const header = manager.getHeader();
  if (header?.version !== SESSION_FORMAT) return rewind(session, edit, "the session has an unknown format");
  if (edit.obstacle) return rewind(session, edit, edit.obstacle);
  // Its next entry could name a deleted one as its parent, which would cut off all the history before.
  const other = session.locks.otherPi();
  if (other) return rewind(session, edit, `${other.label} has this session open`);

  const entries = manager.getEntries();
  const from = entries.indexOf(edit.root);
  const tail = edit.rewrite(entries.slice(from));
  const rewrite = replaceTail(file, [header, ...entries], from + 1, tail);
  if (rewrite.kind === "unsafe") return rewind(session, edit, rewrite.reason);
  manager.setSessionFile(file);
  return { kind: "deleted" };
}

/** Leaves the entries in the file as a dead branch. */
export function rewind({ ctx, entries }: EditedSession, { root, carried }: BranchEdit, obstacle?: string): EditResult {
  const manager = writable(ctx.sessionManager);
  const leafId = manager.getLeafId();
  const written = entries.attempt(() => {
    moveLeaf(manager, root.parentId);
    for (const entry of carried) appendCopy(manager, entry);
    manager.appendCustomEntry(PIN);
  });
  if (written.ok) return { kind: "rewound", obstacle };
  moveLeaf(manager, leafId);
  return { kind: "failed", reason: written.error };
}

export function moveLeaf(sessions: Sessions, id: string | null): void {
  if (id === null) writable(sessions).resetLeaf();
  else writable(sessions).branch(id);
}

/** The fields that place a new entry in the tree. */
export function childOf(parentId: string | null): Pick<SessionEntry, "id" | "parentId" | "timestamp"> {
  return { id: randomUUID(), parentId, timestamp: new Date().toISOString() };
}

/** Names, labels and usage count wherever they are in the tree, and need no copy. */
function appendCopy(manager: SessionManager, entry: SessionEntry): void {
  if (entry.type === "custom") manager.appendCustomEntry(entry.customType, entry.data);
  else if (entry.type === "model_change") manager.appendModelChange(entry.provider, entry.modelId);
  else if (entry.type === "thinking_level_change") manager.appendThinkingLevelChange(entry.thinkingLevel);
  else if (entry.type === "message" && entry.message.role === "bashExecution") manager.appendMessage(entry.message);
  else if (entry.type === "custom_message") {
    manager.appendCustomMessageEntry(entry.customType, entry.content, entry.display, entry.details);
  } else if (entry.type === "context_edit" && manager.getBranch().some(({ id }) => id === entry.targetId)) {
    manager.appendContextEdit(entry.targetId, entry.replacement);
  }
}
