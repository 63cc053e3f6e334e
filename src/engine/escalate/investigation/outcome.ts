import { canRetry, describeFailure, type ProviderFailure } from "../../../host/provider/failure.ts";
import type { OracleFailure } from "../../shared/auditor.ts";
import { modelId } from "../../../base/models.ts";
import type { Oracle } from "../settings.ts";

export interface Takeover {
  from: Oracle;
  failure: ProviderFailure;
}

export interface OracleAnswer {
  kind: "answer";
  text: string;
  /** Who wrote it. */
  oracle: Oracle;
  /** Set if it took over from another: the fallback from the oracle, or the oracle from a fallback that failed. */
  takeover?: Takeover;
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
export type InvestigationEnd = OracleAnswer | Unanswered;

export function failed(reason: string): Failed {
  return { kind: "failed", reason };
}

/** After a takeover it names both failures, and counts as passing if either model can be tried again. */
export function requestFailed(oracle: Oracle, last: ProviderFailure, now: number, takeover?: Takeover): Failed {
  const describe = (failure: ProviderFailure): string =>
    describeFailure({ ...failure, detail: "" }, now) +
    (failure.status === 404 ? " It may not offer this model, or not at this address." : "");
  const causes = takeover
    ? `${modelId(takeover.from.model)}: ${describe(takeover.failure)} Then ${modelId(oracle.model)}: ${describe(last)}`
    : describe(last);
  const failure = {
    ...(takeover && !canRetry(last) && canRetry(takeover.failure) ? takeover.failure : last),
    detail: "",
  };
  return { kind: "failed", reason: `The oracle's request failed. ${causes}`, transient: canRetry(failure), failure };
}
