import { READ_ONLY_TOOLS } from "../../shared/read-only/names.ts";
import type { Author } from "../checks/protect/protection.ts";
import { isLive, isUnfinished } from "../goal.ts";
import type { Connection } from "./connection.ts";

/** Tells the checks what the model's tools did, and whose turn it is to change a protected file. */
export function watchTools({ suite: { pi }, runtime }: Connection): void {
  const { proof } = runtime.host;
  /** The calls that may write. A refused one gets no result, and stays until the turn is over. */
  const running = new Set<string>();
  const liveId = (): string | undefined => (isLive(runtime.goal) ? runtime.goal?.id : undefined);
  let wasLive = liveId();
  let latestLook = Promise.resolve();
  const look = async (author: Author): Promise<void> =>
    runtime.goal && proof.lookAtProtected(runtime.goal, author, running.size > 0);
  const present = (): Author => (running.size > 0 ? "model" : "unknown");

  // What happens once the request is out must not pass for the user's change.
  pi.on("turn_start", () => latestLook);
  pi.on("tool_call", async ({ toolName, toolCallId }) => {
    if (runtime.state.run?.role !== "serving" || READ_ONLY_TOOLS.includes(toolName)) return;
    const author = present();
    running.add(toolCallId);
    await look(author);
  });
  pi.on("tool_result", async (execution) => {
    const { goal, run } = runtime.state;
    if (goal && isUnfinished(goal) && run?.role !== "apart") proof.executed(goal, execution);
    if (running.delete(execution.toolCallId)) await look("model");
  });
  runtime.onEvent(({ type }) => {
    const live = liveId();
    const turnIsOver = (type === "request" || type === "settled") && running.size > 0;
    if (turnIsOver) running.clear();
    const author = live && live !== wasLive ? "user" : (wasLive && !live) || turnIsOver ? present() : undefined;
    wasLive = live;
    if (author) latestLook = look(author);
  });
}
