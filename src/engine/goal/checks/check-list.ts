import type { CheckResult } from "../evidence.ts";
import type { Goal } from "../goal.ts";
import { audit } from "./audit.ts";
import type { Check, CheckDescription } from "./check.ts";
import { flags } from "./flags/flags.ts";
import { openBoxes } from "./open-boxes.ts";
import { protect, protectAgain } from "./protect/protect.ts";
import { verify } from "./verify/verify.ts";

/** In the order in which they are prepared and run. The cheap ones come first, and the audit, which costs money, last. */
export const CHECKS: readonly Check[] = [openBoxes, protect, verify, protectAgain, flags, audit];

export type DescribedCheck = CheckDescription & { id: string; result?: CheckResult };

/** The checks that the goal has asked for, each with its latest result. */
export function describeChecks(goal: Goal): DescribedCheck[] {
  return CHECKS.flatMap((check) => {
    const description = check.describe?.(goal);
    return description ? [{ ...description, id: check.id, result: goal.checks[check.id] }] : [];
  });
}
