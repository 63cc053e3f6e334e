// A failed run, as the goal's machine takes it.
import type { RunEnd } from "../../../host/coordinator.ts";
import { asReason } from "../goal.ts";
import type { Failure } from "../machine/retry.ts";
import { canRetry, describeFailure, readFailure } from "../../../host/provider/failure.ts";
import type { Session } from "../../../host/suite.ts";

export function runFailure({ outcome, response, error }: RunEnd, session: Session): Failure | undefined {
  if (outcome !== "error") return undefined;
  const now = session.clock.now();
  if (!response)
    return { kind: "permanent", cause: "error", description: asReason(error ?? "the request failed"), local: true };
  const failure = readFailure(response, now, session.mainResponse);
  return {
    kind: canRetry(failure) ? "passing" : failure.kind === "overflow" ? "overflow" : "permanent",
    cause: failure.cause,
    description: describeFailure(failure, now),
    until: failure.kind === "limited" ? failure.until : undefined,
    local: failure.cause === "file error",
  };
}
