import type { Auditor } from "../../shared/auditor.ts";
import { prepareResume, prepareStart } from "../input/options.ts";
import type { Proof } from "../checks/proof.ts";
import { changesSince } from "../checks/baseline.ts";
import { ChangeTracker } from "../progress/change-tracker.ts";
import { judgeClaim, reviewClaim } from "../checks/judge.ts";
import type { GoalSettings } from "../input/settings.ts";
import { openShell } from "../../../host/tools/shell-command.ts";
import type { Suite } from "../../../host/suite.ts";

export function createProof(suite: Suite, settings: GoalSettings, auditor: Auditor): Proof {
  const { cwd, sessionManager, modelRegistry } = suite.session.ctx;
  const folders = { cwd, sessions: sessionManager.getSessionDir() };
  const tracker = new ChangeTracker(folders);
  const deps = {
    folders,
    auditor,
    models: modelRegistry,
    runCommand: (command: string, onLine: (line: string) => void, signal?: AbortSignal) =>
      openShell(suite)(command, { seconds: settings.verifyTimeoutSeconds, signal, onLine }),
  };
  return {
    prepareStart: (objective, options, flags = { limits: {} }) =>
      prepareStart({ objective, options }, flags, settings.standingFlags, deps),
    prepareResume: (goal, flags) => prepareResume(goal, flags, deps),
    fingerprint: async (goal) => (goal.baseline?.tree ? tracker.fingerprint(suite.session.scope.signal) : undefined),
    check: (goal, run) => judgeClaim(goal, run, deps),
    review: (goal) => reviewClaim(goal, folders, suite.session.scope.signal),
    changes: async (goal) => goal.claims.at(-1)?.changes ?? changesSince(folders, goal.baseline),
  };
}
