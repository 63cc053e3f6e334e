import { errorText } from "../../base/text/plain.ts";
import type { Suite } from "../suite.ts";

/** Has Pi put `summary` in the place of the older messages, with no request. Resolves with why it could not. */
export function compactTo({ pi, session }: Suite, summary: string): Promise<string | undefined> {
  const withdraw = pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) => ({
    compaction: { summary, firstKeptEntryId, tokensBefore },
  }));
  return new Promise<string | undefined>((resolve) => {
    session.ctx.compact({ onComplete: () => resolve(undefined), onError: (error) => resolve(errorText(error)) });
  }).finally(withdraw);
}
