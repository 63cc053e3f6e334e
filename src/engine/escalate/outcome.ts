import { canRetry, describeFailure, type ProviderFailure } from "../../host/provider/failure.ts";
import type { OracleFailure } from "../audit.ts";
import type { Oracle } from "./settings.ts";

export interface Answer {
  kind: "answer";
  text: string;
  /** Who wrote it. */
  oracle: Oracle;
  /** Set if that is the fallback. */
  takeover?: { from: Oracle; cause: string };
  /** The limit that cut the work short, in words. */
  limit?: string;
  /** The failure that cut the work short. */
  interruption?: Failed;
  /** In dollars. */
  cost: number;
  filesRead: number;
}

/** Its reason never quotes the provider, whose errors can echo the request or a key. */
export type Failed = OracleFailure;
export type Unanswered = Failed | { kind: "cancelled" };
export type Outcome = Answer | Unanswered;

export function failed(reason: string): Failed {
  return { kind: "failed", reason };
}

export function requestFailed(failure: ProviderFailure, now: number): Failed {
  const quiet = { ...failure, detail: "" };
  const reason = `The oracle's request failed. ${describeFailure(quiet, now)}`;
  return { kind: "failed", reason, transient: canRetry(failure), failure: quiet };
}
