import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { duration } from "../../../base/text/format.ts";
import type { Note, RunTraits } from "../../../host/coordinator.ts";
import { createStore } from "../../../base/store.ts";
import { blindBudgetWarning } from "./blind-budget.ts";
import { BudgetTotals } from "../storage/budget-totals.ts";
import { ContextTracker } from "./context-tracker.ts";
import { fullness } from "../context.ts";
import { lastExchange } from "../prompts/exchange.ts";
import { type Goal, type GoalOptions, isLive, NOTHING, type Phase, standingPhase, type Totals } from "../goal.ts";
import { unreadNotes } from "../prompts/handoff-notes.ts";
import { Journal } from "../storage/journal.ts";
import { listItems, MOST_ITEMS } from "../input/list-items.ts";
import { INITIAL, STOP, transition } from "../machine/machine.ts";
import { type Plan, stepsForItems } from "../plan.ts";
import type { GoalHost } from "./ports.ts";
import { type Memory, ProgressTracker } from "../progress/progress.ts";
import { briefingIn, note, opening, revocation, type Surroundings } from "../prompts/prompts.ts";
import type { Judgement } from "../checks/proof.ts";
import { asOpened, readGoal, type Stored } from "../storage/restore.ts";
import { TURN_CAPS } from "../input/settings.ts";
import { SlipWatch } from "../progress/slips.ts";
import {
  type Effect,
  type Event,
  type Facts,
  isSpending,
  type Message,
  type State,
  type Streaks,
} from "../machine/state.ts";
import { type GoalStatus, headline, type Hold, standingOf } from "../report/status.ts";
import { doWork } from "./work.ts";

export const TREE_MOVE = "you moved in the session tree";

const DISK_WAIT_MS = 16 * 60_000;
const DISK_POLL_MS = 5000;

/** What the next session needs besides its first entry. */
export interface HandoffPayload {
  from: GoalRuntime;
  streaks: Streaks;
  memory: Memory;
  unread: Note[];
  warnings: Set<string>;
}

/** Runs the goal's state machine in one Pi session: feeds it the facts, stores its state and performs its effects. */
export class GoalRuntime {
  readonly host: GoalHost;
  readonly context: ContextTracker;
  /** For views. Renewed after every event. */
  readonly status = createStore<GoalStatus | undefined>(undefined);
  progress: ProgressTracker;
  /** When the response that is awaited last brought something. */
  heardAt: number | undefined;
  /** Whether a command keeps Pi open until the goal stops. */
  awaited = false;
  /** Whether the change of model that Pi reports is the goal's own. */
  selectsModel = false;
  readonly slips: SlipWatch;
  readonly surroundings: Surroundings;
  readonly #totals: BudgetTotals;
  readonly #journal: Journal;
  readonly #listeners = new Set<() => void>();
  #state = INITIAL;
  #traits: RunTraits | undefined;
  /** Whether the exchange before the goal has yet to be read. A side thread may hide it when the goal is typed. */
  #lacksExchange = false;
  #ownership: { goalId: string; release(): void } | undefined;
  #cancelTick: (() => void) | undefined;
  #cancelDue: (() => void) | undefined;
  /** Since when a run has been due that the disk could not record. */
  #diskFailedAt: number | undefined;
  #work: { cancel: AbortController; result: Promise<Judgement | void> } | undefined;
  #warnings = new Set<string>();
  #left = false;
  #runsElsewhere = false;
  #successor: GoalRuntime | undefined;

  constructor(host: GoalHost) {
    this.host = host;
    this.context = new ContextTracker(host.context, host.settings.handoffPercent);
    this.progress = this.#newTracker();
    this.slips = new SlipWatch((name) => host.hasTool(name));
    this.surroundings = { ...host, totals: () => this.totals() };
    this.#totals = new BudgetTotals(host.transcript);
    this.#journal = new Journal((data) => host.append(data));
  }

  get state(): State {
    return this.#state;
  }

  get goal(): Goal | undefined {
    return this.#state.goal;
  }

  /** The totals up to this moment. */
  totals(): Totals {
    this.#totals.readClock(this.host.now());
    // A side thread may yet be deleted and its cost entered again, so it is read when it has closed.
    if (!this.host.coordinator.held) this.#totals.readEntries(isSpending(this.#state));
    return this.#totals.sum;
  }

  defaultOptions(turns = this.host.settings.maxTurns): GoalOptions {
    return { limits: { ...NOTHING, turns }, retry: false, defaultTurns: Object.values(TURN_CAPS).includes(turns) };
  }

  /** Whether the goal's steps are kept up. */
  plans(goal: Goal): boolean {
    return !goal.options.noPlan && this.host.hasTool("goal_plan");
  }

  /** Whether the session is being replaced for this goal's sake. */
  get handsOff(): boolean {
    return this.#left && this.host.isBetweenSessions();
  }

  /** Whether the current run is one that the goal opened. */
  ownsRun(): boolean {
    return this.#traits !== undefined && this.host.coordinator.current === this.#traits;
  }

  facts(): Facts {
    const { host } = this;
    const now = host.now();
    return {
      now,
      totals: this.totals(),
      context: fullness(this.context.use),
      retryDelayMs: host.settings.retryDelaySeconds * 1000,
      silentMs: now - (this.heardAt ?? now),
      canAsk: host.canAsk,
      held: host.coordinator.held,
      model: host.model(),
      ownsGoal: !host.isBetweenSessions() && !this.#runsElsewhere,
    };
  }

  dispatch(event: Event): void {
    const facts = this.facts();
    const { state, effects } = transition(this.#state, event, facts);
    const rival = this.#own(state);
    if (rival) return this.host.warn(`The goal is running in ${rival}.`);
    if (["resume", "user-spoke", "hand-off"].includes(event.type)) this.progress.renew();
    this.#state = state;
    if (isLive(state.goal)) this.#runsElsewhere = false;
    this.#totals.runClock(isLive(state.goal) && !facts.held);
    this.save(event.type === "settled");
    for (const effect of effects) this.#perform(effect);
    this.publish();
    for (const listener of this.#listeners) listener();
  }

  /** Writes what the session file lacks. With `totals`, a stopped goal also stores what it has used. */
  save(totals: boolean): void {
    this.#journal.record(this.goal, this.#totals.sum);
    if (totals) this.#journal.recordTotals(this.#totals.sum);
  }

  /** Hears of every event, once its effects have been performed. */
  onEvent(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      const stop = this.onEvent(() => resolve(stop()));
    });
  }

  /** Hears once of each stop, wait and move to a later session. */
  onStop(listener: (status: GoalStatus) => void): void {
    let announced: Phase | undefined = this.goal?.phase;
    this.onEvent(() => {
      const status = this.status.get();
      const phase = status && standingPhase(status.goal);
      const { run, beforeAbort } = this.#state;
      if (!phase || announced === phase) return;
      // An abort may yet turn out to be /compact, and the model's summary still adds to a completed goal's totals.
      if (beforeAbort || (run && phase.kind === "complete")) return;
      announced = phase;
      if (!isLive(status.goal) || phase.kind === "waiting") listener(status);
    });
  }

  /** Waits until the goal has stopped and Pi is at rest. Resolves with the runtime that has it then, if Pi stays open. */
  async outcome(): Promise<this | undefined> {
    this.awaited = true;
    const { coordinator, scope } = this.host;
    let handoff = this.#work?.result;
    while (isLive(this.goal) || this.#state.beforeAbort) {
      handoff = this.#work?.result;
      await this.nextEvent();
    }
    if (this.goal?.phase.kind !== "moved") return scope.wait(coordinator.atRest().then(() => this));
    await handoff;
    return (this.#successor as this | undefined)?.outcome();
  }

  /** Puts a new goal in the place of any other, with its totals at zero. */
  begin(type: "start" | "create", given: Goal): Goal {
    const goal = { ...given, plan: this.#stepsFor(given, given.objective) };
    this.#totals.reset(NOTHING, this.host.now());
    this.progress = this.#newTracker();
    this.context.measure();
    this.#lacksExchange = true;
    this.#warnings.clear();
    for (const { name, block } of this.host.skillsIn(goal.objective)) {
      if (!block) this.host.warn(`Pi has no skill named "${name}", so the model gets /skill:${name} as plain text.`);
    }
    this.dispatch({ type, goal });
    if (type === "create") this.#readExchange();
    return goal;
  }

  /** Changes the objective, and the user's steps with it. */
  edit(objective: string): void {
    if (this.goal) this.dispatch({ type: "edit", objective, steps: this.#stepsFor(this.goal, objective) });
  }

  /** Reads the goal from the branch. One that was running there is interrupted, for the given reason. */
  restore(reason: string): void {
    const stored = this.stored();
    const rival = stored && this.host.otherOwner(stored.goal.id);
    this.#runsElsewhere = Boolean(rival);
    const goal = stored && asOpened(stored.goal, rival ? `it was running in ${rival} when opened here` : reason);
    const totals = stored?.totals ?? NOTHING;
    this.#totals.reset(totals, this.host.now());
    this.#journal.adopt(goal, isLive(stored?.goal) ? undefined : totals);
    this.progress = this.#newTracker();
    this.context.measure();
    this.#lacksExchange = false;
    this.dispatch({ type: "restored", goal });
  }

  /** Looks again at what may have changed while the goal stood still: the model, and what its context holds. */
  reorient(): void {
    const stored = this.stored();
    this.context.measure();
    if (stored) this.dispatch({ type: "context-read", briefing: briefingIn(stored.entries) });
  }

  /** Catches up with a side thread that has opened or closed. It may have been deleted, or left for another branch. */
  holdChanged(): void {
    if (!this.host.coordinator.held) {
      const position = this.#totals.position();
      if (position === "elsewhere") return this.restore(TREE_MOVE);
      if (position === "deleted") {
        this.#totals.reset({ ...(this.stored()?.totals ?? NOTHING), ms: this.#totals.sum.ms }, this.host.now());
      }
      this.context.measure();
    }
    this.dispatch({ type: "hold-changed" });
  }

  stored(): Stored | undefined {
    return readGoal(this.host.transcript.getBranch(), this.defaultOptions());
  }

  /** Takes in a message of a run that is not apart from the goal. */
  async observe(message: AgentMessage): Promise<void> {
    const { progress } = this;
    if (!this.goal) return;
    this.context.observe(message);
    this.slips.observe(message);
    const counted = message.role === "assistant" && this.#state.run?.role === "serving";
    const warning = counted && blindBudgetWarning(this.goal.options.limits, message);
    if (warning && this.#warnings.size < this.#warnings.add(warning).size) this.host.warn(warning);
    const step = await this.host.scope.wait(progress.observe(message));
    if (step && progress === this.progress) this.dispatch({ type: "step", step: { ...step, slip: this.slips.slip } });
    if (!step?.calledTools || this.goal?.phase.kind !== "complete" || this.#state.run?.role !== "serving") return;
    const claim = await this.host.scope.wait(this.host.proof.review(this.goal));
    if (claim && progress === this.progress) this.dispatch({ type: "claim-reviewed", claim });
  }

  /** Enters the phase `checking`. Resolves with nothing if the run is aborted, or the goal changed, before its end. */
  async checkClaim(run: AbortSignal | undefined): Promise<Judgement | void> {
    const abort = (): void => this.host.scope.task(() => this.dispatch({ type: "claim-checked" }));
    if (run?.aborted) return undefined;
    this.dispatch({ type: "claim" });
    run?.addEventListener("abort", abort);
    return this.#work?.result.finally(() => run?.removeEventListener("abort", abort));
  }

  /** What goes along to the next session, if this handoff is the goal's. */
  leave(): HandoffPayload | undefined {
    this.#left = this.goal?.phase.kind === "switching";
    if (!this.#left) return undefined;
    const unread = unreadNotes(this.host.transcript.getBranch());
    return { from: this, streaks: this.#state.streaks, memory: this.progress.memory, unread, warnings: this.#warnings };
  }

  arrive(
    { from, streaks, memory, unread, warnings }: HandoffPayload,
    arrival: { stopped: boolean; sameModel: boolean },
  ): void {
    from.#successor = this;
    this.#warnings = warnings;
    this.progress = this.#newTracker(memory);
    this.reorient();
    for (const message of unread) this.host.coordinator.deliver(message);
    this.dispatch({ type: "arrived", streaks });
    if (arrival.stopped) this.dispatch(STOP);
    if (!arrival.sameModel)
      this.dispatch({ type: "pause", cause: "error", reason: "its model is no longer available" });
  }

  /** Renews the snapshot that views draw. Nothing else follows from it. */
  publish(): void {
    const { goal } = this.#state;
    const now = this.host.now();
    const totals = this.totals();
    this.status.set(
      goal && {
        ...headline(goal, this.#hold()),
        goal,
        totals,
        tickingSince: isLive(goal) && !this.host.coordinator.held ? now : undefined,
        context: this.context.use,
        sessionFile: this.host.transcript.getSessionFile(),
        ...standingOf(goal, totals),
      },
    );
  }

  #hold(): Hold | undefined {
    const { goal, run } = this.#state;
    const { coordinator } = this.host;
    const arriving = goal?.phase.kind === "paused" && goal.phase.cause === "interrupted";
    if (arriving && this.host.isBetweenSessions()) return "arrival";
    if (!isLive(goal)) return undefined;
    if (coordinator.held) return { reason: "a side thread is open" };
    if (this.#diskFailedAt !== undefined) return { reason: "the session file cannot be written" };
    if (run?.role === "apart") return { reason: `${coordinator.current?.label ?? "other work"} is running` };
    return run?.role === "bystander" ? { reason: "your own prompt is running" } : undefined;
  }

  /** Keeps this Pi the owner for as long as the goal is live. Returns the name of a Pi that owns it already. */
  #own({ goal, beforeAbort }: State): string | undefined {
    const goalId = isLive(goal) || beforeAbort ? goal?.id : undefined;
    if (goalId === this.#ownership?.goalId) return undefined;
    const release = goalId && this.host.own(goalId);
    if (goalId && typeof release === "string") return release;
    this.#ownership?.release();
    this.#ownership = goalId && typeof release === "function" ? { goalId, release } : undefined;
    return undefined;
  }

  #newTracker(memory?: Memory): ProgressTracker {
    const fingerprint = async (): Promise<string | undefined> => this.goal && this.host.proof.fingerprint(this.goal);
    return new ProgressTracker(this.host.cwd, fingerprint, memory);
  }

  #stepsFor(goal: Goal, objective: string): Plan {
    const items = this.plans(goal) ? listItems(objective) : [];
    if (items.length <= MOST_ITEMS) return stepsForItems(goal.plan, items);
    this.host.warn(
      `The objective lists ${items.length} items. A plan takes at most ${MOST_ITEMS}, so none becomes a step.`,
    );
    return stepsForItems(goal.plan, []);
  }

  #readExchange(): void {
    if (!this.#lacksExchange) return;
    this.#lacksExchange = false;
    const known = new Set(this.goal?.words.quotes.map(({ text }) => text));
    const quotes = lastExchange(this.host.transcript.getBranch()).filter(({ text }) => !known.has(text));
    if (quotes.length > 0) this.dispatch({ type: "exchange-read", quotes });
  }

  #perform(effect: Effect): void {
    const { host, goal } = this;
    switch (effect.type) {
      case "schedule":
        return this.#schedule(effect.due, effect.tickInMs);
      case "begin": {
        const cancel = new AbortController();
        const signal = AbortSignal.any([cancel.signal, host.scope.signal]);
        const result = goal ? doWork(effect.work, this, goal, signal) : Promise.resolve();
        this.#work = { cancel, result };
        return host.scope.task(() => result);
      }
      case "cancel":
        return this.#work?.cancel.abort();
      case "select-model":
        return void host.coordinator.occupy(() => this.#selectModel(effect));
      case "halt":
        return host.abortRun();
      case "revoke":
        return host.coordinator.deliver(revocation(effect.why));
      case "tell":
        return goal && host.coordinator.deliver(note(goal, effect, this.surroundings));
      case "steer":
        return goal && host.steer(note(goal, effect, this.surroundings));
      case "open":
        return goal && host.scope.task(() => this.#open(goal, effect));
    }
  }

  async #selectModel({ to, why }: Extract<Effect, { type: "select-model" }>): Promise<void> {
    this.selectsModel = true;
    const selected = await this.host.selectModel(to).finally(() => (this.selectsModel = false));
    const { model } = to;
    if (selected && why) this.host.warn(`The goal goes on with ${model}, because ${why}.`);
    if (!selected && !isLive(this.goal)) this.host.warn(`${model} could not be selected again. Choose it with /model.`);
    this.dispatch(
      selected
        ? { type: "model-selected" }
        : { type: "pause", cause: "error", reason: `${model} could not be selected` },
    );
  }

  #schedule(due: boolean, tickInMs: number | undefined): void {
    const { scope } = this.host;
    this.#cancelTick?.();
    this.#cancelTick =
      tickInMs === undefined ? undefined : scope.after(tickInMs, () => this.dispatch({ type: "tick" }));
    if (due === (this.#cancelDue !== undefined)) return;
    this.#cancelDue?.();
    this.#cancelDue = this.#diskFailedAt = undefined;
    if (due) this.#offerRun();
  }

  #offerRun(): void {
    this.#cancelDue = this.host.coordinator.offer("continuation", () => this.#serve());
  }

  /** A run that Pi cannot record fails at once, so the goal waits for a disk that is away. */
  #serve(): void {
    const { host } = this;
    const failedAt = host.canWrite() ? undefined : (this.#diskFailedAt ?? host.now());
    if (failedAt !== undefined && host.now() - failedAt < DISK_WAIT_MS) {
      this.#diskFailedAt = failedAt;
      this.#cancelDue = host.scope.after(DISK_POLL_MS, () => this.#offerRun());
      return this.publish();
    }
    this.#readExchange();
    this.#cancelDue = this.#diskFailedAt = undefined;
    const reason = `the session file could not be written for ${duration(DISK_WAIT_MS)}`;
    this.dispatch(failedAt === undefined ? { type: "due" } : { type: "pause", cause: "error", reason });
  }

  async #open(goal: Goal, message: Message): Promise<void> {
    const { host } = this;
    this.#traits = { label: "the goal", holdsGoal: false, routesSkills: true, objective: goal.objective };
    const { outcome, error } = await host.scope.wait(
      host.coordinator.run(this.#traits, opening(goal, message, this.surroundings)),
    );
    if (outcome !== "not-started") return;
    this.dispatch({ type: "pause", cause: "error", reason: `the run did not start. ${error}` });
  }
}
