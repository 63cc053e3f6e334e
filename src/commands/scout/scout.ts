import type { AgentMessage } from "@earendil-works/pi-agent-core";
import {
  type BeforeAgentStartEvent,
  type BeforeAgentStartEventResult,
  estimateTokens,
} from "@earendil-works/pi-coding-agent";
import { CANCELLED, decide, type Decision, shortCircuit, type Turn } from "../../engine/scout/decide.ts";
import { isObject } from "../../engine/scout/fields.ts";
import {
  buildReport,
  type Outcome,
  SCOUTING,
  type ScoutReport,
  type Status,
  statusOf,
  statusText,
} from "../../engine/scout/report.ts";
import { unusableModelFindings } from "../../engine/scout/roles.ts";
import { NO_SAVING, withMainRequest, withSideCall } from "../../engine/scout/saving.ts";
import type { ModuleName } from "../../engine/scout/settings.ts";
import { createStore, type WritableStore } from "../../engine/store.ts";
import type { SystemReport } from "../../engine/systems.ts";
import { isBilledTo, spendOf } from "../../engine/usage.ts";
import { clip, oneLine } from "../../text/plain.ts";
import { type StatusLine, statusLine } from "../../ui/bridge/show.ts";
import { onEscape } from "../keys.ts";
import { say, type Suite } from "../suite.ts";
import { type Config, readConfig } from "./config.ts";
import { contextMessages, previousRequest, requestOf } from "./conversation.ts";
import { ModelRouter } from "./model-router.ts";
import { isSkillText, picksNote } from "./picks-note.ts";
import { SideAgent } from "./side-agent.ts";
import { type Plan, SkillRouter, unlessAborted } from "./skill-router.ts";

const RECENT_DECISIONS = 20;
const PROMPT_EXCERPT_CHARS = 120;
/** A prompt can arrive before the index is built, as it does under `pi -p`. */
const INDEX_WAIT_MS = 10_000;
const INDEXING: Decision = {
  by: "nobody",
  trouble: "indexing",
  why: "The skills are still being indexed.",
  skills: [],
};

/** Scout in one Pi session: which runs get a decision, and what becomes of it. */
export class Scout {
  readonly config: Config;
  readonly skills: SkillRouter;
  readonly side: SideAgent;
  readonly report: WritableStore<ScoutReport>;
  readonly #suite: Suite;
  readonly #models: ModelRouter;
  readonly #status: StatusLine;
  #outcomes: Outcome[] = [];
  #saving = NO_SAVING;
  /** By how many tokens a main request is now shorter than it would be with Pi's list. */
  #tokensAvoided = 0;
  #goal: { request: string; decision: Decision } | undefined;
  /** Whether Escape ended the wait of a run that Pi has yet to start. */
  #escaped = false;

  constructor(suite: Suite) {
    this.#suite = suite;
    this.config = readConfig(suite);
    this.skills = new SkillRouter(suite, this.config);
    this.side = new SideAgent(suite, this.config, (usage) => (this.#saving = withSideCall(this.#saving, usage)));
    this.#models = new ModelRouter(suite);
    this.#status = statusLine(suite.session, "sidekicks:scout");
    this.report = createStore(this.#buildReport());
    for (const { problem, fix } of this.config.findings) say(suite.session.ctx, `${problem} ${fix}`, "warning");
  }

  /** Builds the index ahead of the first prompt. */
  async warmUp(): Promise<void> {
    const plan = this.skills.plan();
    if (plan.kind === "route") await this.skills.catalogue(plan.skills);
  }

  async beforeRun(event: BeforeAgentStartEvent): Promise<BeforeAgentStartEventResult | undefined> {
    const { session } = this.#suite;
    const plan = this.skills.apply(event.systemPromptOptions);
    this.#tokensAvoided = 0;
    if (plan.kind === "leave" && !this.#routesModels) return undefined;
    const context = contextMessages(session.ctx);
    const { owner } = session.coordinator;
    const request = owner === "user" ? promptOf(event) : owner === "goal" ? this.#unroutedObjective(event) : undefined;
    const decision = request === undefined ? undefined : await this.#route(request, event, plan, context);
    if (owner === "goal" && request !== undefined && decision !== CANCELLED && decision !== INDEXING && decision) {
      this.#goal = { request, decision };
    }
    if (plan.kind === "leave" || session.closed.aborted) return undefined;
    this.#tokensAvoided = context
      .filter(isSkillText)
      .reduce((sum, text) => sum - estimateTokens(text), plan.tokensAvoided);
    // A goal outlasts compactions, and then needs its picks again.
    const picks = owner === "goal" ? this.#goal?.decision : decision;
    return { message: picks && picksNote(picks, plan.skills, context) };
  }

  runStarted(): void {
    this.skills.applyToStandingOptions();
    // Older hosts forget an abort that comes before the run exists.
    if (this.#escaped && !this.#suite.session.ctx.signal?.aborted) this.#suite.session.ctx.abort();
    this.#escaped = false;
  }

  messageEnded(message: AgentMessage): void {
    if (this.#tokensAvoided === 0) return;
    if (isSkillText(message)) this.#tokensAvoided -= estimateTokens(message);
    if (message.role === "assistant") this.#saving = withMainRequest(this.#saving, this.#tokensAvoided, message.usage);
  }

  modelSelected(): void {
    // The status would go on naming the model before.
    if (this.#models.modelSelected() && this.#routesModels) this.#status.clear();
  }

  setModule(name: ModuleName, on: boolean): void {
    const { settings } = this.config;
    this.config.settings = { ...settings, modules: { ...settings.modules, [name]: on } };
    this.#status.clear();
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
      saving: this.#saving,
      outcomes: this.#outcomes,
    });
  }

  #unroutedObjective(event: BeforeAgentStartEvent): string | undefined {
    if (event.messageType !== "custom") return this.#goal ? undefined : event.prompt;
    const { details } = event.message;
    if (!isObject(details) || typeof details.objective !== "string") return undefined;
    return this.#goal?.request.includes(details.objective) ? undefined : details.objective;
  }

  async #route(request: string, event: BeforeAgentStartEvent, plan: Plan, context: AgentMessage[]): Promise<Decision> {
    const { session } = this.#suite;
    const { settings } = this.config;
    const started = performance.now();
    const turn: Turn = {
      prompt: requestOf(request),
      previous: session.coordinator.owner === "goal" ? "" : previousRequest(session.ctx, settings.shortCircuit),
      hasImages: event.messageType !== "custom" && Boolean(event.images?.length),
    };
    const decision = shortCircuit(turn, settings) ?? (await this.#decide(turn, plan));
    if (session.closed.aborted) return CANCELLED;
    const load = { context, prompt: request, systemPrompt: event.systemPrompt, hasImages: turn.hasImages };
    const routing =
      this.#routesModels && decision !== CANCELLED ? await this.#models.route(decision.role, load) : undefined;
    if (session.closed.aborted) return CANCELLED;
    const outcome: Outcome = {
      prompt: oneLine(clip(turn.prompt.trim(), PROMPT_EXCERPT_CHARS)),
      decision,
      routing,
      routesSkills: plan.kind === "route",
      ms: performance.now() - started,
    };
    this.#outcomes = [outcome, ...this.#outcomes].slice(0, RECENT_DECISIONS);
    this.#show(statusOf(outcome));
    this.refreshReport();
    return decision;
  }

  /** Pi's own abort waits for this hook and gives it no signal, so Escape is heard here. */
  async #decide(turn: Turn, plan: Plan): Promise<Decision> {
    const { session } = this.#suite;
    const { settings, roles } = this.config;
    const wait = new AbortController();
    const stopListening = onEscape(session, () => {
      this.#escaped = true;
      wait.abort();
      session.ctx.abort();
      return true;
    });
    try {
      const patience = AbortSignal.any([wait.signal, AbortSignal.timeout(INDEX_WAIT_MS)]);
      const catalogue =
        plan.kind === "route" ? await unlessAborted(this.skills.catalogue(plan.skills), patience) : undefined;
      if (wait.signal.aborted || session.closed.aborted) return CANCELLED;
      if (plan.kind === "route" && !catalogue) return INDEXING;
      const choices = roles.all.filter(({ hidden }) => !hidden);
      return await decide(turn, {
        settings,
        catalogue,
        roles: this.#routesModels ? { choices, current: this.#models.currentRole(roles) } : undefined,
        ask: this.side.asker(this.#models.own?.model, wait.signal, () => this.#show(SCOUTING)),
      });
    } finally {
      stopListening();
    }
  }

  #show(status: Status): void {
    this.#status.show("ScoutStatus", status, statusText(status));
  }
}

/** A run that another extension opens with a message of its own has no prompt. */
function promptOf(event: BeforeAgentStartEvent): string | undefined {
  return event.messageType === "custom" ? undefined : event.prompt;
}
