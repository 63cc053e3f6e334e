// A failed run or compaction, as the goal's machine takes it.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { RunEnd } from "../../../host/coordinator.ts";
import { asReason } from "../goal.ts";
import type { Failure } from "../machine/retry.ts";
import { canRetry, describeFailure, type ProviderFailure, readFailure } from "../../../host/provider/failure.ts";
import type { Session } from "../../../host/suite.ts";

export function runFailure({ outcome, response, error }: RunEnd, session: Session): Failure | undefined {
  if (outcome !== "error") return undefined;
  const now = session.clock.now();
  if (!response) return permanent(error ?? "the request failed");
  return fromProvider(readFailure(response, now, session.mainResponse), now);
}

/** Of a compaction's failed request, Pi keeps only the text, as in "Summarization failed: 429 …". */
export function compactionFailure(error: string, now: number): Failure {
  const errorMessage = /summarization failed: (.*)/is.exec(error)?.[1];
  if (errorMessage === undefined) return permanent(error);
  const failure = readFailure({ stopReason: "error", errorMessage } as AssistantMessage, now);
  return failure.status || canRetry(failure) ? fromProvider(failure, now) : permanent(error);
}

function permanent(error: string): Failure {
  return { kind: "permanent", cause: "error", description: asReason(error), local: true };
}

function fromProvider(failure: ProviderFailure, now: number): Failure {
  return {
    kind: canRetry(failure) ? "passing" : failure.kind === "overflow" ? "overflow" : "permanent",
    cause: failure.cause,
    description: describeFailure(failure, now),
    until: failure.kind === "limited" ? failure.until : undefined,
    local: failure.cause === "file error",
  };
}
