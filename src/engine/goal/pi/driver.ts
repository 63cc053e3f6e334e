import { join } from "node:path";
import { getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
import type { Auditor } from "../../shared/auditor.ts";
import { STATE_ENTRY } from "../storage/entry.ts";
import type { GoalHost } from "../runtime/ports.ts";
import type { Proof } from "../checks/proof.ts";
import { GoalRuntime } from "../runtime/runtime.ts";
import { type GoalSettings, readGoalSettings } from "../input/settings.ts";
import { isPhysical, modelId, resolveModel } from "../../../base/models.ts";
import { saveFile } from "../../../base/save-file.ts";
import type { Finding } from "../../../base/systems.ts";
import { handOff } from "../../../host/handoff/hand-off.ts";
import { say } from "../../../host/screen/output.ts";
import { settingsFiles } from "../../../host/settings.ts";
import { invokedSkills } from "../../../host/tools/skills.ts";
import type { Suite } from "../../../host/suite.ts";
import { errorText } from "../../../base/text/plain.ts";
import { compactionFailure } from "./failures.ts";
import { createProof } from "./proof.ts";

/** The goal's runtime, connected to one Pi session. */
export class Driver extends GoalRuntime {
  readonly suite: Suite;
  readonly settings: GoalSettings;
  readonly findings: Finding[];
  readonly proof: Proof;
  /** A panel takes the widget's place. */
  panelOpen = false;

  constructor(suite: Suite, auditor: Auditor) {
    const { settings, findings } = readGoalSettings(suite.pi.getSettings(), settingsFiles(suite.session.ctx));
    super(connect(suite, settings, auditor));
    this.suite = suite;
    this.settings = settings;
    this.findings = findings;
    this.proof = this.host.proof;
  }
}

function connect(suite: Suite, settings: GoalSettings, auditor: Auditor): GoalHost {
  const { pi, session } = suite;
  const { ctx, coordinator, scope, clock, entries, claims } = session;
  const stamped = (data: object): object => ({ ...data, timestamp: clock.now() });
  return {
    settings,
    auditor,
    coordinator,
    scope,
    proof: createProof(suite, settings, auditor),
    cwd: ctx.cwd,
    transcript: ctx.sessionManager,
    canAsk: ctx.mode === "tui",
    // pi-subagents sets this in the processes of its children.
    isSubagent: process.env.PI_SUBAGENT_CHILD === "1",
    context: {
      usage: () => ctx.getContextUsage(),
      window: () => (ctx.model && isPhysical(ctx.model) ? ctx.model.contextWindow : undefined),
      reserve: () => {
        const { compaction } = pi.getSettings();
        const { enabled, reserveTokens } = SettingsManager.inMemory({ compaction }).getCompactionSettings(ctx.model);
        return enabled ? reserveTokens : 0;
      },
    },
    now: () => clock.now(),
    hasTool: (name) => pi.getActiveTools().includes(name),
    skillsIn: (objective) => invokedSkills(pi, objective),
    append: (data) => entries.append(STATE_ENTRY, stamped(data)).ok,
    canWrite: () => entries.canWrite(),
    warn: (text) => say(ctx, text, "warning"),
    abortRun: () => ctx.abort(),
    model: () => ctx.model && { model: modelId(ctx.model), reasoningLevel: pi.getThinkingLevel() },
    selectModel: async ({ model, reasoningLevel }) => {
      const found = resolveModel(model, ctx.modelRegistry);
      if (found.kind === "ready") await scope.wait(pi.setModel(found.model).catch(() => false));
      entries.attempt(() => pi.setThinkingLevel(reasoningLevel));
      return ctx.model !== undefined && modelId(ctx.model) === model;
    },
    saveTranscript: ({ id, sessionIndex }, text) => {
      if (!ctx.sessionManager.getSessionFile()) return undefined;
      const file = join(getAgentDir(), "sidekicks", "goals", encodeURIComponent(id), `session-${sessionIndex}.txt`);
      try {
        saveFile(file, text);
        return file;
      } catch {
        return undefined;
      }
    },
    // Pi has already added the notes for this request, but still takes steering.
    steer: (note) => pi.sendMessage(note, { deliverAs: "steer" }),
    compact: () =>
      new Promise((resolve) => {
        ctx.compact({
          onComplete: () => resolve(undefined),
          onError: (error) => resolve(compactionFailure(errorText(error), clock.now())),
        });
      }),
    handOff: (request) =>
      handOff(suite, {
        ...request,
        next: () => {
          const { data, name } = request.next();
          return { entries: [[STATE_ENTRY, stamped(data)]], name };
        },
      }),
    isBetweenSessions: () => session.handoff.underWay,
    own: (goalId) => {
      const claim = claims.take(goalId);
      return claim.ok ? () => claim.release() : claim.holder.label;
    },
    otherOwner: (goalId) => claims.holder(goalId)?.label,
  };
}
