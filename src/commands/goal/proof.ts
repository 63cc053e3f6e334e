import type { Auditor } from "../../engine/audit.ts";
import { judgeClaim } from "../../engine/goal/checks.ts";
import type { Proof } from "../../engine/goal/proof.ts";
import type { GoalSettings } from "../../engine/goal/settings.ts";
import type { Suite } from "../../host/suite.ts";
import { runVerify } from "./verify.ts";

export function createProof(suite: Suite, settings: GoalSettings, auditor: Auditor): Proof {
  return {
    baseline: async () => undefined,
    fingerprint: async () => undefined,
    check: (goal, run) =>
      judgeClaim(goal, run, auditor, (command) => runVerify(suite, command, settings.verifyTimeoutSeconds, run.signal)),
  };
}
