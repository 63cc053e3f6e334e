import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@earendil-works/pi-coding-agent";
import { CANCELLED, decide, type Decision, INDEXING, shortCircuit, type Turn } from "../../engine/scout/decide.ts";
import { buildReport, SCOUTING, type ScoutReport } from "../../engine/scout/report.ts";
import { unusableModelFindings } from "../../engine/scout/roles.ts";
import type { ModuleName } from "../../engine/scout/settings.ts";
import { createStore, type WritableStore } from "../../engine/store.ts";
import type { SystemReport } from "../../engine/systems.ts";
import { isBilledTo, spendOf } from "../../engine/usage.ts";
import { clip, oneLine } from "../../text/plain.ts";
import { onStop } from "../../host/keys.ts";
import { say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";
import { type Config, readConfig } from "./config.ts";
import { contextMessages, objectiveOf, previousRequest, requestOf } from "./conversation.ts";
import { Journal } from "./journal.ts";
import { ModelRouter } from "./model-router.ts";
import { picksNote } from "./picks-note.ts";
import { SideAgent } from "./side-agent.ts";
import { type Plan, SkillRouter } from "./skill-router.ts";

interface Run {
  event: BeforeAgentStartEvent;
  plan: Plan;
  context: readonly AgentMessage[];
}

const PROMPT_EXCERPT_CHARS = 120;

/** Scout in one Pi session: which runs get a decision, and what becomes of it. */
export class Scout {
  readonly config: Config;
  readonly skills: SkillRouter;
  readonly side: SideAgent;
  readonly journal: Journal;
  readonly report: WritableStore<ScoutReport>;
  readonly #suite: Suite;
  readonly #models: ModelRouter;
  #goal: { objective: string; decision: Decision } | undefined;
  /** Whether Escape ended the wait of a run that Pi has yet to start. */
  #escaped = false;

  constructor(suite: Suite) {
    this.#suite = suite;
    this.config = readConfig(suite);
    this.journal = new Journal(suite.session);
    this.skills = new SkillRouter(suite, this.config);
    this.side = new SideAgent(suite, this.config, (usage) => this.journal.sideCallEnded(usage));
    this.#models = new ModelRouter(suite);
    this.report = createStore(this.#buildReport());
    for (const { problem, fix } of this.config.findings) say(suite.session.ctx, `${problem} ${fix}`, "warning");
  }

  async beforeRun(event: BeforeAgentStartEvent): Promise<BeforeAgentStartEventResult | undefined> {
    const { session } = this.#suite;
    const plan = this.skills.apply(event.systemPromptOptions);
    const idle = plan.kind === "leave" && !this.#routesModels;
    const context = idle ? [] : contextMessages(session.ctx);
    this.journal.runBegins(plan.kind === "route" ? plan.tokensAvoided : undefined, context);
    if (!this.#routesModels) this.#models.forgetPick();
    const decision = idle ? undefined : await this.#decisionFor({ event, plan, context });
    return decision && plan.kind === "route" ? { message: picksNote(decision, plan.skills, context) } : undefined;
  }

  runStarted(): void {
    const { ctx } = this.#suite.session;
    this.skills.applyToStandingOptions();
    // Older hosts forget an abort that comes before the run exists.
    if (this.#escaped && !ctx.signal?.aborted) ctx.abort();
    this.#escaped = false;
  }

  modelSelected(): void {
    // The status would go on naming the model before.
    if (this.#models.modelSelected() && this.#routesModels) this.journal.show(undefined);
  }

  setModule(name: ModuleName, on: boolean): void {
    const { settings } = this.config;
    this.config.settings = { ...settings, modules: { ...settings.modules, [name]: on } };
    this.journal.show(undefined);
    this.refreshReport();
  }

  refreshReport(): void {
    this.report.set(this.#buildReport());
  }

  describe(): SystemReport {
    const { modelRegistry, sessionManager } = this.#suite.session.ctx;
    return {
      state: this.#state,
      spent: spendOf(sessionManager.getEntries().filter((entry) => isBilledTo("scout", entry))),
      findings: [...this.config.findings, ...unusableModelFindings(this.config.roles, modelRegistry)],
    };
  }

  get #routesModels(): boolean {
    return this.config.settings.enabled && this.config.settings.modules.modelRouter;
  }

  get #state(): string {
    if (!this.config.settings.enabled) return "off: scout.enabled is false";
    const plan = this.skills.plan();
    if (plan.kind === "route") return `routing ${plan.skills.length} skills${this.#routesModels ? " and models" : ""}`;
    return this.#routesModels ? `routing models only: ${plan.reason}` : `idle: ${plan.reason}`;
  }

  #buildReport(): ScoutReport {
    return buildReport({
      state: this.#state,
      side: this.side.describe(this.#models.own?.model),
      modules: this.config.settings.modules,
      saving: this.journal.saving,
      outcomes: this.journal.outcomes,
    });
  }

  async #decisionFor(run: Run): Promise<Decision | undefined> {
    const { ctx, coordinator } = this.#suite.session;
    const { event } = run;
    // A run that another extension opens with a message of its own has no prompt.
    if (coordinator.owner === "user" && event.messageType !== "custom") {
      const previous = previousRequest(ctx, this.config.settings.shortCircuit);
      const turn = { prompt: requestOf(event.prompt), previous, hasImages: Boolean(event.images?.length) };
      return this.#route(turn, event.prompt, run);
    }
    if (coordinator.owner !== "goal") return undefined;
    const objective = objectiveOf(event);
    // A goal outlasts compactions, and then needs the same picks again.
    if (objective === undefined || objective === this.#goal?.objective) return this.#goal?.decision;
    const decision = await this.#route({ prompt: objective, previous: "", hasImages: false }, objective, run);
    this.#goal = decision === CANCELLED ? undefined : { objective, decision };
    return decision;
  }

  /** `sent` is the text that the main model will get. */
  async #route(turn: Turn, sent: string, { event, plan, context }: Run): Promise<Decision> {
    const { closed } = this.#suite.session;
    const started = performance.now();
    const decision = shortCircuit(turn, this.config.settings) ?? (await this.#decide(turn, plan));
    if (closed.aborted) return CANCELLED;
    const routing =
      this.#routesModels && decision !== CANCELLED
        ? await this.#models.route(decision.role, {
            context,
            text: event.systemPrompt + sent,
            hasImages: turn.hasImages,
          })
        : undefined;
    if (closed.aborted) return CANCELLED;
    const prompt = oneLine(clip(turn.prompt.trim(), PROMPT_EXCERPT_CHARS));
    const ms = performance.now() - started;
    this.journal.decided({ prompt, decision, routing, routesSkills: plan.kind === "route", ms });
    this.refreshReport();
    return decision;
  }

  /** Pi's own abort waits for this hook and gives it no signal, so the user's stop is heard here. */
  async #decide(turn: Turn, plan: Plan): Promise<Decision> {
    const { session } = this.#suite;
    const { settings, roles } = this.config;
    const wait = new AbortController();
    const stopListening = onStop(session, () => {
      this.#escaped = true;
      wait.abort();
      session.ctx.abort();
      return true;
    });
    try {
      const catalogue = plan.kind === "route" ? await this.skills.catalogue(plan.skills, wait.signal) : undefined;
      if (wait.signal.aborted || session.closed.aborted) return CANCELLED;
      if (plan.kind === "route" && !catalogue) return INDEXING;
      const choices = roles.all.filter(({ hidden }) => !hidden);
      return await decide(turn, {
        settings,
        catalogue,
        roles: this.#routesModels ? { choices, current: this.#models.currentRole(roles) } : undefined,
        ask: this.side.asker(this.#models.own?.model, wait.signal, () => this.journal.show(SCOUTING)),
      });
    } finally {
      stopListening();
    }
  }
}
