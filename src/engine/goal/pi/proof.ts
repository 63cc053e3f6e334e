import { contentText } from "@earendil-works/pi-ai";
import { duration } from "../../../base/text/format.ts";
import { clip } from "../../../base/text/plain.ts";
import { say } from "../../../host/screen/output.ts";
import { onStop } from "../../../host/screen/stop.ts";
import type { Suite } from "../../../host/suite.ts";
import { openShell } from "../../../host/tools/shell-command.ts";
import { invokedSkills } from "../../../host/tools/skills.ts";
import { inspectChanges } from "../checks/baseline.ts";
import type { ProofDeps } from "../checks/check.ts";
import { logCommand } from "../checks/command-log.ts";
import { judgeClaim, reviewClaim } from "../checks/judge.ts";
import type { Proof } from "../checks/proof.ts";
import { Protection } from "../checks/protect/protection.ts";
import { prepareResume, prepareStart } from "../input/options.ts";
import type { GoalSettings } from "../input/settings.ts";
import { ChangeTracker } from "../progress/change-tracker.ts";

const PROGRESS_WIDGET = "sidekicks:goal-start";
const LONGEST_LAST_MESSAGE = 4000;

export function createProof(
  suite: Suite,
  settings: GoalSettings,
  parts: Pick<ProofDeps, "auditor" | "store" | "checkpoints">,
): Proof {
  const { store, checkpoints } = parts;
  const { ctx, scope } = suite.session;
  const folders = { cwd: ctx.cwd, sessions: ctx.sessionManager.getSessionDir() };
  const tracker = new ChangeTracker(folders);
  const deps: ProofDeps = {
    folders,
    ...parts,
    protection: new Protection(ctx.cwd, store),
    models: ctx.modelRegistry,
    runCommand: (command, onLine, signal) =>
      openShell(suite)(command, { seconds: settings.verifyTimeoutSeconds, signal, onLine }),
    withProgress: (label, work) => withProgress(suite, label, work),
    conversation: (objective) => conversation(suite, objective),
  };
  return {
    prepareStart: (goal, flags = { limits: {} }) => prepareStart(goal, flags, settings.standingFlags, deps),
    prepareResume: (goal, flags) => prepareResume(goal, flags, deps),
    fingerprint: async (goal) => (goal.baseline?.tree ? tracker.fingerprint(scope.signal) : undefined),
    lookAtProtected: (...look) => deps.protection.look(...look),
    amendProtected: (goal, amendment) => deps.protection.amend(goal, amendment),
    executed: (goal, execution) => goal.options.oracle && logCommand(store.folder(goal.id), execution),
    check: (goal, run) => judgeClaim(goal, run, deps),
    review: (goal) => reviewClaim(goal, deps, scope.signal),
    changes: async (goal) =>
      (goal.phase.kind === "complete" && goal.claims.at(-1)?.changes) ||
      (await inspectChanges(checkpoints, goal)).changes,
  };
}

async function withProgress<T>(
  { session }: Suite,
  label: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { ctx, scope, clock } = session;
  const stopped = new AbortController();
  const began = clock.now();
  const show = (): void =>
    ctx.ui.setWidget(PROGRESS_WIDGET, [`● ${label} · ${duration(clock.now() - began)} · esc cancel`]);
  // During a run, Pi needs the key too.
  const stopListening = onStop(session, () => (stopped.abort(), ctx.isIdle()));
  const stopTicking = ctx.mode === "tui" ? scope.every(1000, show) : undefined;
  if (ctx.hasUI) show();
  else say(ctx, `${label}.`);
  try {
    return await work(AbortSignal.any([stopped.signal, scope.signal, ...(ctx.signal ? [ctx.signal] : [])]));
  } finally {
    stopListening();
    stopTicking?.();
    scope.task(() => ctx.ui.setWidget(PROGRESS_WIDGET, undefined));
  }
}

function conversation({ pi, session: { ctx } }: Suite, objective: string): ReturnType<ProofDeps["conversation"]> {
  const { contextFiles = [] } = ctx.getSystemPromptOptions();
  const said = ctx.sessionManager
    .getBranch()
    .slice(-10)
    .map((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? contentText(entry.message.content) : "",
    );
  return {
    instructions: contextFiles.map(({ path, content }) => `${path}:\n${content}`).join("\n\n"),
    skills: invokedSkills(pi, objective)
      .flatMap(({ block }) => block ?? [])
      .join("\n\n"),
    lastMessage: clip(said.findLast(Boolean) ?? "", LONGEST_LAST_MESSAGE),
  };
}
