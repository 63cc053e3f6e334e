import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { UserMessage } from "@earendil-works/pi-ai";
import { type BeforeAgentStartEvent, formatSkillsForPrompt } from "@earendil-works/pi-coding-agent";
import { say } from "../../host/screen/output.ts";
import { noteBeforeQueuedPrompt, textOf } from "../../host/session/queued-prompts.ts";
import type { Saved } from "../../host/settings.ts";
import { onStop } from "../../host/screen/stop.ts";
import type { Lazy, Suite } from "../../host/suite.ts";
import { clip, oneLine } from "../../base/text/plain.ts";
import type { Note } from "../../host/coordinator.ts";
import type { SkillCard } from "./search/catalogue.ts";
import { type Config, readConfig } from "./config.ts";
import { contextMessages, holdsImage, loadedSkill, requestOf, requestsOn, skillsRead } from "./offer/conversation.ts";
import { saveCorrection, worthPinning } from "./offer/corrections.ts";
import { refusedSkills } from "./offer/refusals.ts";
import { isAck } from "./decide/ack.ts";
import {
  CANCELLED,
  decide,
  type Decision,
  INDEXING,
  shortCircuit,
  type PromptTurn,
  withSkillsRead,
} from "./decide/decide.ts";
import { DecisionLog } from "./decide/decision-log.ts";
import type { MeaningSearch } from "./meaning/meaning-search.ts";
import { ModelRouter, type Routed } from "./roles/model-router.ts";
import { passedOverOn, picksNote, skillTextIn, wasLost } from "./offer/picks-note.ts";
import { buildReport, type Saving, SCOUTING, type ScoutReport, type Status } from "./report.ts";
import { correctionOf, type Corrections, type ModuleName, type Modules } from "./settings.ts";
import { SideAgent } from "./decide/side-agent.ts";
import { type Registration, SkillRouter } from "./offer/skill-router.ts";
import { foundSkills } from "./offer/skill-text.ts";

/** One text that is about to go to the main model. */
interface OutgoingText {
  /** As the model will get it. */
  text: string;
  hasImages: boolean;
  context: readonly AgentMessage[];
  /** Absent when skills are not routed. */
  skills: readonly SkillCard[] | undefined;
  /** Absent when the model is not routed. */
  systemPrompt: string | undefined;
}

interface RoutedObjective {
  objective: string;
  decision: Decision;
}

/** What scout takes from a session to the next, in a handoff. */
export interface CarriedState {
  modules: Modules;
  route: Routed | undefined;
  goal: RoutedObjective | undefined;
}

const PROMPT_EXCERPT_CHARS = 200;

/** Scout in one Pi session: which prompts get a decision, and what becomes of it. */
export class Scout {
  readonly config: Config;
  readonly skills: SkillRouter;
  readonly side: SideAgent;
  /** Absent without `scout.embeddingModel`. */
  readonly meaning: Lazy<MeaningSearch> | undefined;
  readonly #suite: Suite;
  readonly #tool: Registration["tool"];
  readonly #log: DecisionLog;
  readonly #models: ModelRouter;
  readonly #watchers = new Set<() => void>();
  #goal: RoutedObjective | undefined;
  /** Whether the next user message is the one that opens the run, and so has had its decision. */
  #awaitsOpening = false;
  /** Whether Escape ended the wait of a run that Pi has yet to start. */
  #escaped = false;

  constructor(suite: Suite, registration: Registration) {
    this.#suite = suite;
    this.#tool = registration.tool;
    this.config = readConfig(suite);
    this.#log = new DecisionLog(suite.session);
    this.skills = new SkillRouter(suite, this.config, registration);
    this.side = new SideAgent(suite, this.config);
    const { embeddingModel } = this.config.settings;
    this.meaning = embeddingModel
      ? suite.session.lazy(
          async () => new (await import("./meaning/meaning-search.ts")).MeaningSearch(suite.session, embeddingModel),
        )
      : undefined;
    this.#models = new ModelRouter(suite);
    for (const { problem, fix } of this.config.findings) say(suite.session.ctx, `${problem} ${fix}`, "warning");
  }

  get state(): string {
    if (!this.config.settings.enabled) return "off: scout.enabled is false";
    const plan = this.skills.plan();
    if (plan.kind === "route") return `routing ${plan.skills.length} skills${this.#routesModels ? " and models" : ""}`;
    return this.#routesModels ? `routing models only: ${plan.reason}` : `idle: ${plan.reason}`;
  }

  /** Builds the index ahead of the first prompt. */
  async warmUp(): Promise<void> {
    this.skills.applyToStandingOptions();
    if (!this.skills.isRouting) return;
    const { skills } = await this.skills.index(this.skills.offerable);
    (await this.meaning?.get())?.prepare(skills);
  }

  async beforeRun(event: BeforeAgentStartEvent): Promise<Note | undefined> {
    const { ctx, coordinator } = this.#suite.session;
    const plan = this.skills.apply(event.systemPromptOptions);
    const traits = coordinator.current;
    const prompt = event.messageType === "custom" ? undefined : event;
    this.#awaitsOpening = prompt !== undefined;
    if (!this.#routesModels) this.#models.forgetPick();
    const text = traits?.objective ?? prompt?.prompt;
    // A run that another extension opens with a message of its own has no prompt.
    if ((plan.kind === "leave" && !this.#routesModels) || !traits?.routesSkills || text === undefined) return undefined;
    const request: OutgoingText = {
      text,
      hasImages: Boolean(prompt?.images?.length),
      context: contextMessages(ctx),
      skills: plan.kind === "route" ? plan.skills : undefined,
      systemPrompt: this.#routesModels ? event.systemPrompt : undefined,
    };
    return this.#noteFor(
      await (traits.objective ? this.#routeObjective(request) : this.#routePrompt(request)),
      request,
    );
  }

  runStarted(): void {
    const { ctx } = this.#suite.session;
    this.skills.applyToStandingOptions();
    // Pi 1.0.3 and earlier forget an abort that comes before the run exists.
    if (this.#escaped && !ctx.signal?.aborted) ctx.abort();
    this.#escaped = false;
  }

  /** A prompt that was queued into a running turn gets skills. The model stays, as the turn is under way on it. */
  async userMessageStarted(message: UserMessage): Promise<void> {
    const { session } = this.#suite;
    const isOpening = this.#awaitsOpening;
    this.#awaitsOpening = false;
    if (isOpening || !this.skills.isRouting || session.coordinator.current?.routesSkills === false) return;
    const request: OutgoingText = {
      text: textOf(message),
      hasImages: holdsImage(message),
      context: contextMessages(session.ctx),
      skills: this.skills.offerable,
      systemPrompt: undefined,
    };
    const note = this.#noteFor(await this.#routePrompt(request), request);
    this.#escaped = false;
    if (note) noteBeforeQueuedPrompt(session, note);
  }

  /** The model may have read a skill, which an open report shows. */
  turnEnded(): void {
    this.#publish();
  }

  modelSelected(): void {
    // The status would go on naming the model before.
    if (this.#models.modelSelected() && this.#routesModels) this.#log.show(undefined);
  }

  /** The result of the search tool. */
  async find(query: string, signal: AbortSignal | undefined): Promise<string> {
    const catalogue = await this.skills.catalogue(this.skills.offerable, signal);
    if (!catalogue) throw new Error("The skills are still being indexed. Try again.");
    const closeness = await (
      await this.meaning?.get()
    )?.compare(catalogue.skills, query.replace(/^\s*\*\s*$/, ""), signal);
    return foundSkills(catalogue, query, closeness);
  }

  /** It stays in the footer until the next decision. */
  showStatus(status: Status): void {
    this.#log.show(status);
  }

  setModule(name: ModuleName, on: boolean): void {
    const { settings } = this.config;
    this.config.settings = { ...settings, modules: { ...settings.modules, [name]: on } };
    this.#log.show(undefined);
    this.#publish();
  }

  async correct(name: string, list: keyof Corrections | undefined): Promise<Saved> {
    this.skills.keepList();
    const saved = await this.#suite.session.scope.wait(saveCorrection(this.config, name, list));
    this.#publish();
    return saved;
  }

  leave(): CarriedState {
    const goal = this.#goal && { ...this.#goal, decision: withSkillsRead(this.#goal.decision, this.#skillsRead()) };
    return { modules: this.config.settings.modules, route: this.#models.route, goal };
  }

  arrive({ modules, route, goal }: CarriedState, sameModel: boolean): void {
    this.config.settings = { ...this.config.settings, modules };
    this.#goal = goal;
    this.skills.apply(this.#suite.session.ctx.getSystemPromptOptions());
    if (sameModel && (route || this.#routesModels)) this.#models.resume(route);
  }

  /** Reads the whole conversation, so call it only for a report that is shown. */
  report(): ScoutReport {
    const { settings } = this.config;
    return buildReport({
      state: this.state,
      side: this.side.describe(this.#models.own?.model),
      embeddings: this.meaning?.loaded?.describe(),
      modules: settings.modules,
      saving: this.#saving(),
      corrections: settings,
      worthPinning: this.skills.plan().kind === "route" ? worthPinning(this.skills.offerable, settings) : [],
      outcomes: this.#log.outcomes,
      read: new Set(this.#skillsRead().map(({ filePath }) => filePath)),
    });
  }

  /** Calls `watcher` whenever the report may have changed. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  get #routesModels(): boolean {
    return this.config.settings.enabled && this.config.settings.modules.modelRouter;
  }

  #publish(): void {
    for (const watcher of this.#watchers) watcher();
  }

  #skillsRead(): SkillCard[] {
    const { sessionManager, cwd } = this.#suite.session.ctx;
    return skillsRead(this.skills.offerable, sessionManager.getBranch(), cwd);
  }

  #earlierRequests(): string[] {
    const requests = requestsOn(this.#suite.session.ctx.sessionManager.getBranch());
    return requests.filter((text) => !isAck(text, this.config.settings.shortCircuit));
  }

  /** The names of the skills that the user has told the model not to use, in this text or before it. */
  #refused({ text, skills = [] }: OutgoingText): Set<string> {
    return refusedSkills([...this.#earlierRequests(), requestOf(text)], skills);
  }

  #saving(): Saving | undefined {
    const plan = this.skills.plan();
    if (plan.kind === "leave") return undefined;
    const { name, description, parameters } = this.#tool;
    const inContext = skillTextIn(contextMessages(this.#suite.session.ctx), name);
    return {
      sent: Buffer.byteLength(plan.section + JSON.stringify({ name, description, parameters }) + inContext),
      piList: Buffer.byteLength(formatSkillsForPrompt(this.skills.all()).trim()),
    };
  }

  #routePrompt(request: OutgoingText): Promise<Decision> {
    const earlier = this.#earlierRequests();
    return this.#route({ prompt: requestOf(request.text), earlier, hasImages: request.hasImages }, request);
  }

  /** A goal outlasts compactions and sessions, and then needs the same picks again. */
  async #routeObjective(request: OutgoingText): Promise<Decision> {
    const { text: objective, hasImages } = request;
    if (objective === this.#goal?.objective) return this.#goal.decision;
    const decision = await this.#route({ prompt: requestOf(objective), earlier: [], hasImages }, request);
    this.#goal = decision.trouble === CANCELLED.trouble ? undefined : { objective, decision };
    return decision;
  }

  async #route(turn: PromptTurn, request: OutgoingText): Promise<Decision> {
    const { text, context, skills, systemPrompt } = request;
    const refused = this.#refused(request);
    const found = shortCircuit(turn, this.config.settings) ?? (await this.#decide(turn, request, refused));
    const routing =
      systemPrompt !== undefined && found !== CANCELLED
        ? await this.#models.follow(found.role, { context, text: systemPrompt + text, hasImages: turn.hasImages })
        : undefined;
    // A follow-up needs the previous prompt's picks, and the model has those unless a compaction came between.
    const { sessionManager } = this.#suite.session.ctx;
    const loaded = loadedSkill(text);
    const picks = found.picks
      .filter(({ skill }) => skill.filePath !== loaded && !refused.has(skill.name))
      .filter((pick) => !pick.inherited || wasLost(pick, sessionManager.getBranch(), context));
    const decision = { ...found, picks };
    const prompt = oneLine(clip(turn.prompt.trim(), PROMPT_EXCERPT_CHARS));
    this.#log.decided({ prompt, decision, routing, routesSkills: skills !== undefined });
    this.#publish();
    return decision;
  }

  #noteFor({ picks, wholeList }: Decision, request: OutgoingText): Note | undefined {
    const { text, skills, context } = request;
    if (!skills) return undefined;
    const loaded = loadedSkill(text);
    const refused = this.#refused(request);
    const offerable = new Set(
      skills.flatMap(({ name, filePath }) => (filePath === loaded || refused.has(name) ? [] : filePath)),
    );
    const pinned = skills.filter(({ name }) => correctionOf(name, this.config.settings) === "pinned");
    const offers = [
      ...picks.filter(({ skill }) => !pinned.some(({ name }) => name === skill.name)),
      ...pinned.map((skill) => ({ skill, sure: true })),
    ];
    return picksNote(
      offers.filter(({ skill }) => offerable.has(skill.filePath)),
      skills,
      wholeList === true,
      context,
    );
  }

  /** Pi's own abort waits for this hook, and before a run gives it no signal, so the user's stop is heard here. */
  async #decide(turn: PromptTurn, { skills, systemPrompt }: OutgoingText, refused: Set<string>): Promise<Decision> {
    const { session } = this.#suite;
    const { settings, roles } = this.config;
    const stop = new AbortController();
    const run = session.ctx.signal;
    const signal = run ?? stop.signal;
    const stopListening = run
      ? undefined
      : onStop(session, () => {
          this.#escaped = true;
          stop.abort();
          session.ctx.abort();
          return true;
        });
    try {
      const catalogue = skills && (await session.scope.wait(this.skills.catalogue(skills, signal)));
      const meaning = catalogue && (await this.meaning?.get());
      const closeness = meaning && (await session.scope.wait(meaning.compare(catalogue.skills, turn.prompt, signal)));
      if (signal.aborted) return CANCELLED;
      if (skills && !catalogue) return INDEXING;
      const choices = roles.all.filter(({ hidden }) => !hidden);
      const passedOver = passedOverOn(session.ctx.sessionManager.getBranch(), skills ?? [], session.ctx.cwd);
      const decision = await session.scope.wait(
        decide(turn, {
          settings,
          catalogue,
          closeness,
          refused,
          isPassedOver: ({ filePath }) => passedOver.has(filePath),
          roles: systemPrompt === undefined ? undefined : { choices, current: this.#models.currentRole(roles) },
          ask: this.side.asker(this.#models.own?.model, signal, () => this.#log.show(SCOUTING)),
        }),
      );
      return meaning?.isFailing && !decision.trouble ? { ...decision, trouble: "no embeddings" } : decision;
    } finally {
      stopListening?.();
    }
  }
}
