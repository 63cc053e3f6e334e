import { canRetry, type ProviderFailure } from "../../../host/provider/failure.ts";

export interface FailureContext {
  now: number;
  /** When the investigation's time is up. */
  endsAt: number;
  /** Failed requests in a row, this one included. */
  failures: number;
  /** Whether the model has read anything, which giving up would waste. */
  hasRead: boolean;
  /** Whether the fallback has yet to take over. */
  hasFallback: boolean;
  /** While the fallback is at work: the failure at which it took over. */
  oracleFailure: ProviderFailure | undefined;
  /** Whether a last request with a condensed transcript is still open. */
  canSalvage: boolean;
}

export type Recovery = { kind: "retry" | "hand back"; waitMs: number } | { kind: "fall back" | "salvage" | "give up" };

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
/** With a fallback at hand, or nothing to lose, it is not worth waiting long. */
const FEW_RETRIES = 2;
const SHORT_WAIT_MS = 10_000;
/** About three minutes of retries. A server can fail for ever on one transcript. */
const MANY_RETRIES = 8;
const LEAST_REQUEST_MS = 30_000;

/** What an investigation does after a failed request. */
export function recoveryFrom(failure: ProviderFailure, situation: FailureContext): Recovery {
  const { now, endsAt, failures, hasRead, hasFallback, oracleFailure, canSalvage } = situation;
  const salvage: Recovery = { kind: hasRead && canSalvage ? "salvage" : "give up" };
  if (failure.kind === "overflow") return salvage;
  const waitMs =
    failure.kind === "limited"
      ? Math.max(0, failure.until - now)
      : Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS);
  const canWait = canRetry(failure) && now + waitMs + LEAST_REQUEST_MS <= endsAt;
  const isEarly = failures <= FEW_RETRIES;
  if (hasFallback && !(canWait && isEarly && waitMs <= SHORT_WAIT_MS)) return { kind: "fall back" };
  if (oracleFailure && !canWait) {
    // A fallback that cannot work must not cost the retries that the oracle would have had without it.
    const alone = recoveryFrom(oracleFailure, { ...situation, oracleFailure: undefined });
    if (alone.kind === "retry") return { ...alone, kind: "hand back" };
  }
  if (failure.kind === "permanent") return salvage;
  if (!canWait || !(hasRead || isEarly)) return { kind: "give up" };
  return failure.kind === "passing" && failures > MANY_RETRIES && canSalvage ? salvage : { kind: "retry", waitMs };
}
