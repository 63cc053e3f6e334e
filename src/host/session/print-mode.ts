import { renewMessages } from "../session-edit/resync.ts";
import type { Suite } from "../suite.ts";

/** After a command, `pi -p` prints the branch's last answer, even one from before that command. */
export async function withoutOldAnswer(
  suite: Pick<Suite, "pi" | "session">,
  command: () => Promise<void>,
): Promise<void> {
  const { ctx, scope } = suite.session;
  const lastAnswer = (): string | undefined =>
    ctx.sessionManager.getBranch().findLast((entry) => entry.type === "message" && entry.message.role === "assistant")
      ?.id;
  const before = lastAnswer();
  await scope.wait(command());
  if (before !== undefined && lastAnswer() === before) renewMessages(suite);
}
