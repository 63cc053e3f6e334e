// Pi keeps a copy of the branch's messages, and draws another. After an edit both are out of date.
// Written for Pi 0.99.1 to 1.10.0.
import type { Suite } from "../suite.ts";
import { childOf, deleteEntries, moveLeaf, PIN } from "./edit-branch.ts";

/**
 * Lets Pi, its screen and other extensions see the branch as it now is, by navigating the last step to the leaf.
 * Pi refuses while it is busy and inside an input hook; then the result is false.
 */
export async function navigateToLeaf(suite: Suite): Promise<boolean> {
  const { pi, session } = suite;
  if (!session.ctx.isIdle()) return false;
  const manager = session.ctx.sessionManager;
  const tools = pi.getActiveTools();
  // Navigating to a message would reopen it in the editor.
  if (manager.getLeafEntry()?.type !== "usage" && !endsInPin(suite) && !session.entries.append(PIN, undefined).ok)
    return false;
  const leaf = manager.getLeafEntry();
  if (!leaf) return false;

  moveLeaf(manager, leaf.parentId);
  const moved = await navigate(suite, leaf.id);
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
  const manager = session.ctx.sessionManager;
  pi.sendMessage({ customType: PIN, content: [], display: false }, { triggerTurn: false });
  const blank = manager.getLeafEntry();
  if (blank?.type !== "custom_message" || blank.customType !== PIN) return;
  const pin = { type: "custom" as const, customType: PIN, ...childOf(blank.parentId) };
  deleteEntries(session, { root: blank, carried: [], rewrite: () => [pin] });
}

function endsInPin({ session }: Suite): boolean {
  const leaf = session.ctx.sessionManager.getLeafEntry();
  return leaf?.type === "custom" && leaf.customType === PIN;
}

async function navigate({ session }: Suite, id: string): Promise<boolean> {
  const navigation = session.ctx.navigateTree(id).catch(() => ({ cancelled: true }));
  return !(await session.scope.wait(navigation)).cancelled;
}
