import { getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
import { isPhysical, modelId, resolveModel } from "../../../base/models.ts";
import { DAY_MS, SpendLedger } from "../../../base/spend-ledger.ts";
import { createStore, type WritableStore } from "../../../base/store.ts";
import type { Finding } from "../../../base/systems.ts";
import { handOff } from "../../../host/handoff/hand-off.ts";
import { say } from "../../../host/screen/output.ts";
import { compactTo } from "../../../host/session/compact.ts";
import { settingsFiles } from "../../../host/settings.ts";
import type { Suite } from "../../../host/suite.ts";
import { invokedSkills } from "../../../host/tools/skills.ts";
import type { Auditor } from "../../shared/auditor.ts";
import { CheckpointKeeper } from "../checkpoints/keeper.ts";
import { type GoalSettings, readGoalSettings } from "../input/settings.ts";
import type { GoalHost } from "../runtime/ports.ts";
import { GoalRuntime } from "../runtime/runtime.ts";
import { STATE_ENTRY } from "../storage/entry.ts";
import { GoalStore } from "../storage/goal-store.ts";
import { createProof } from "./proof.ts";
import { Succession } from "./succession.ts";

/** The goal's runtime, and the Pi session that it is connected to. */
export interface Connection {
  readonly suite: Suite;
  readonly runtime: GoalRuntime;
  readonly succession: Succession<Connection>;
  /** What is wrong with the goal's settings. */
  readonly findings: Finding[];
  /** A panel takes the widget's place. */
  readonly panelOpen: WritableStore<boolean>;
}

export function connect(suite: Suite, auditor: Auditor): Connection {
  const { settings, findings } = readGoalSettings(suite.pi.getSettings(), settingsFiles(suite.session.ctx));
  const runtime = new GoalRuntime(hostOf(suite, settings, auditor));
  const succession = new Succession(runtime, () => connection);
  const connection: Connection = { suite, runtime, succession, findings, panelOpen: createStore(false) };
  return connection;
}

function hostOf(suite: Suite, settings: GoalSettings, auditor: Auditor): GoalHost {
  const { pi, session } = suite;
  const { ctx, coordinator, scope, clock, entries, project } = session;
  const ledger = new SpendLedger(getAgentDir());
  const stamped = (data: object): object => ({ ...data, timestamp: clock.now() });
  const store = new GoalStore(getAgentDir());
  const now = (): number => clock.now();
  const warn = (text: string): void => scope.task(() => say(ctx, text, "warning"));
  const folders = { cwd: ctx.cwd, sessions: ctx.sessionManager.getSessionDir() };
  const checkpoints = new CheckpointKeeper({ store, folders, now, warn });
  return {
    settings,
    auditor,
    coordinator,
    scope,
    project,
    store,
    checkpoints,
    proof: createProof(suite, settings, { auditor, store, checkpoints }),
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
    now,
    sessionFile: () => ctx.sessionManager.getSessionFile(),
    dailyCost: () =>
      ledger
        .between(clock.now() - DAY_MS, clock.now())
        .reduce((sum, { system, cost }) => (system === "goal" ? sum + cost : sum), 0),
    hasTool: (name) => pi.getActiveTools().includes(name),
    skillsIn: (objective) => invokedSkills(pi, objective),
    append: (data) => entries.append(STATE_ENTRY, stamped(data)).ok,
    canWrite: () => entries.canWrite(),
    warn,
    abortRun: () => ctx.abort(),
    model: () => ctx.model && { model: modelId(ctx.model), reasoningLevel: pi.getThinkingLevel() },
    selectModel: async ({ model, reasoningLevel }) => {
      const found = resolveModel(model, ctx.modelRegistry);
      const selecting = found.kind === "ready" ? pi.setModel(found.model).catch(() => false) : Promise.resolve();
      // Inside the wait, which throws if the session has begun to close.
      await scope.wait(selecting.then(() => entries.attempt(() => pi.setThinkingLevel(reasoningLevel))));
      return ctx.model !== undefined && modelId(ctx.model) === model;
    },
    // Pi has already added the notes for this request, but still takes steering.
    steer: (note) => pi.sendMessage(note, { deliverAs: "steer" }),
    compact: (summary) => compactTo(suite, summary),
    handOff: (next, onWait, signal) =>
      handOff(suite, {
        onWait,
        signal,
        next: () => {
          const { data, name } = next();
          return { entries: [[STATE_ENTRY, stamped(data)]], name };
        },
      }),
    isBetweenSessions: () => session.handoff.underWay,
  };
}
