// Takes a thread off Pi's branch. It is all synchronous, so nothing can be appended halfway.
import { existsSync } from "node:fs";
import type { FileEntry, SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { planRemoval, type Removal, withoutThread } from "../../engine/qq/removal.ts";
import { replaceTail } from "../../engine/qq/session-file.ts";
import { PIN } from "../../engine/qq/stored.ts";
import { errorText } from "../../text/plain.ts";
import type { Session } from "../../host/suite.ts";

export type Cut =
  | { kind: "deleted" }
  /** `obstacle` says why the thread was not deleted, if it was meant to be. */
  | { kind: "rewound"; obstacle?: string }
  | { kind: "failed"; reason: string };

const SESSION_FORMAT = 3;

/** Pi types the session manager of a context as read-only. The methods that move its leaf are public on the class. */
export function managerOf(session: Session): SessionManager {
  return session.ctx.sessionManager as SessionManager;
}

export function deleteFrom(manager: SessionManager, root: SessionEntry): Cut {
  const entries = manager.getEntries();
  const removal = planRemoval(entries, root, manager.getLeafId());
  const file = manager.getSessionFile();
  if (!file || !existsSync(file)) return rewind(manager, removal);
  const header = manager.getHeader();
  if (header?.version !== SESSION_FORMAT || typeof manager.setSessionFile !== "function") {
    return rewind(manager, removal, "the session has an unknown format");
  }
  if (removal.obstacle) return rewind(manager, removal, removal.obstacle);

  const from = entries.indexOf(root);
  const tail = withoutThread(entries.slice(from), removal);
  const rewrite = replaceTail(file, [header, ...entries], from + 1, tail);
  if (rewrite.kind === "unsafe") return rewind(manager, removal, rewrite.reason);
  reopen(manager, file, [header, ...entries.slice(0, from), ...tail]);
  return { kind: "deleted" };
}

/**
 * `setSessionFile` parses the whole file again, which is over half the time of a dismissal. The method behind it takes
 * entries that are already parsed. It is private, so it is used only where it exists.
 */
function reopen(manager: SessionManager, file: string, entries: FileEntry[]): void {
  const inner = manager as unknown as { _setSessionFile?(file: string, entries: FileEntry[]): void };
  if (inner._setSessionFile) inner._setSessionFile(file, entries);
  else manager.setSessionFile(file);
}

export function rewindFrom(manager: SessionManager, root: SessionEntry): Cut {
  return rewind(manager, planRemoval(manager.getEntries(), root, manager.getLeafId()));
}

export function moveLeaf(manager: SessionManager, id: string | null): void {
  if (id === null) manager.resetLeaf();
  else manager.branch(id);
}

function rewind(manager: SessionManager, { homeId, carried }: Removal, obstacle?: string): Cut {
  const leafId = manager.getLeafId();
  try {
    moveLeaf(manager, homeId);
    for (const entry of carried) appendCopy(manager, entry);
    manager.appendCustomEntry(PIN);
    return { kind: "rewound", obstacle };
  } catch (error) {
    moveLeaf(manager, leafId);
    return { kind: "failed", reason: errorText(error) };
  }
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
