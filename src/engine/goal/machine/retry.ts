import { duration } from "../../../base/text/format.ts";

/** A failed request, as far as retrying it is concerned. */
export interface Failure {
  /** A `stalled` request never ended, and the goal aborted it. */
  kind: "passing" | "stalled" | "overflow" | "permanent";
  /** A few words, such as "usage limit". */
  cause: string;
  /** All of it, in plain words. */
  description: string;
  /** When the provider says to try again. */
  until?: number;
  /** Set where the fault is this machine's, so that another model would fail too. */
  local?: boolean;
}

/** The failures since the last response. */
export interface Outage {
  failures: number;
  since: number;
}

const HOUR_MS = 3_600_000;
const LONGEST_DELAY_MS = 16 * 60_000;
const LONGEST_STATED_WAIT_MS = 24 * HOUR_MS;
/** The goal gives up only when it has tried both this often and this long. */
const LEAST_RETRIES = 12;
const LEAST_OUTAGE_MS = 6 * HOUR_MS;
/** A stated time that has proved wrong this often is no longer a reason to try early. */
const TRUSTED_TIMES = 3;

export interface RetryFacts {
  now: number;
  /** The first delay, which then doubles. */
  retryDelayMs: number;
  /** What `--max-time` leaves. */
  timeLeftMs: number;
}

export function withFailure(outage: Outage | undefined, now: number): Outage {
  return { failures: (outage?.failures ?? 0) + 1, since: outage?.since ?? now };
}

/** When to send a failed request again, or why not to. `outage` includes this failure. */
export function nextRetry(
  stated: number | undefined,
  { failures, since }: Outage,
  { now, retryDelayMs, timeLeftMs }: RetryFacts,
): { at: number } | { refusal: string } {
  if (failures > LEAST_RETRIES && now - since >= LEAST_OUTAGE_MS) {
    return { refusal: `still failing after ${failures - 1} retries in ${duration(now - since)}` };
  }
  const backOff = now + Math.min(retryDelayMs * 2 ** (failures - 1), Math.max(retryDelayMs, LONGEST_DELAY_MS));
  if (stated === undefined) return { at: backOff };
  if (stated - now > LONGEST_STATED_WAIT_MS) return { refusal: "the wait would last over 24 hours" };
  if (stated - now > timeLeftMs) return { refusal: "the wait would outlast --max-time" };
  return { at: failures > TRUSTED_TIMES ? Math.max(stated, backOff) : stated };
}
