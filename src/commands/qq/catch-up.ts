// Pi keeps a copy of the branch's messages, and draws another. After a cut both are out of date.
import { PIN } from "../../engine/qq/stored.ts";
import type { Suite } from "../../host/suite.ts";
import { deleteFrom, managerOf, moveLeaf } from "./cut.ts";

/**
 * Lets Pi, its screen and other extensions see the branch as it now is, by navigating the last step to the leaf.
 * Pi refuses while it is busy and inside an input hook; then the result is false.
 */
export async function navigateToLeaf(suite: Suite): Promise<boolean> {
  const { pi, session } = suite;
  if (!session.ctx.isIdle()) return false;
  const manager = managerOf(session);
  const tools = pi.getActiveTools();
  // Navigating to a message would reopen it in the editor.
  if (manager.getLeafEntry()?.type !== "usage" && !endsInPin(suite)) pi.appendEntry(PIN);
  const leaf = manager.getLeafEntry();
  if (!leaf) return false;

  moveLeaf(manager, leaf.parentId);
  const moved = await navigate(suite, leaf.id);
  if (session.closed.aborted) return true;
  if (moved) {
    // A navigation goes back to the tools of the last main turn.
    if (pi.getActiveTools().join() !== tools.join()) pi.setActiveTools(tools);
    return true;
  }
  if (manager.getLeafId() === leaf.parentId) {
    moveLeaf(manager, leaf.id);
    // Another extension can cancel a navigation, but not one that goes nowhere, and that still redraws.
    await navigate(suite, leaf.id);
  }
  return false;
}

/**
 * Renews Pi's copy of the messages without a navigation, by adding a blank message and deleting it again. The blank
 * ends that copy until the next turn, and is in no request.
 */
export function renewMessages({ pi, session }: Pick<Suite, "pi" | "session">): void {
  if (!session.ctx.isIdle()) return;
  const manager = managerOf(session);
  pi.sendMessage({ customType: PIN, content: [], display: false }, { triggerTurn: false });
  const blank = manager.getLeafEntry();
  if (blank?.type === "custom_message" && blank.customType === PIN) deleteFrom(manager, blank);
}

function endsInPin({ session }: Suite): boolean {
  const leaf = session.ctx.sessionManager.getLeafEntry();
  return leaf?.type === "custom" && leaf.customType === PIN;
}

function navigate({ session }: Suite, id: string): Promise<boolean> {
  return session.ctx.navigateTree(id).then(
    ({ cancelled }) => !cancelled,
    () => false,
  );
}
