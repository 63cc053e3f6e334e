import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { createStore } from "../../../base/store.ts";
import { spentDailyCap } from "../budget.ts";
import type { Judgement } from "../checks/proof.ts";
import { fullness } from "../context.ts";
import { type Goal, isLive, typedObjective } from "../goal.ts";
import { listItems, MOST_ITEMS } from "../input/list-items.ts";
import { INITIAL, transition } from "../machine/machine.ts";
import { type Effect, type Event, type Facts, isSpending, type State } from "../machine/state.ts";
import { type Plan, stepsForItems } from "../plan.ts";
import { lastExchange } from "../prompts/exchange.ts";
import { briefingIn } from "../prompts/prompts.ts";
import { recordedStatus } from "../report/recorded-status.ts";
import { type GoalStatus, headline, type Hold, standingOf } from "../report/status.ts";
import type { Totals } from "../schema.ts";
import { ContextTracker } from "./context-tracker.ts";
import { GoalStorage } from "./goal-storage.ts";
import { Messenger } from "./messenger.ts";
import { Ownership } from "./ownership.ts";
import type { GoalHost } from "./ports.ts";
import { Scheduler } from "./scheduler.ts";
import { TurnWatcher, type Watched } from "./turn-watcher.ts";
import { CurrentWork } from "./work.ts";

export const TREE_MOVE = "you moved in the session tree";

/** Runs the goal's state machine in one Pi session: feeds it the facts, and has its parts perform the effects. */
export class GoalRuntime {
  readonly host: GoalHost;
  /** For views. Renewed after every event. */
  readonly status = createStore<GoalStatus | undefined>(undefined);
  readonly context: ContextTracker;
  readonly storage: GoalStorage;
  readonly ownership: Ownership;
  readonly messenger: Messenger;
  readonly work: CurrentWork;
  readonly #scheduler: Scheduler;
  readonly #listeners = new Set<(event: Event) => void>();
  #state = INITIAL;
  #turns: TurnWatcher;
  /** Set once another Pi has been seen to run the goal. The store then knows more of it than this session. */
  #runsElsewhere = false;

  constructor(host: GoalHost) {
    const dispatch = (event: Event): void => this.dispatch(event);
    this.host = host;
    this.context = new ContextTracker(host.context, host.settings.handoffPercent);
    this.storage = new GoalStorage(host);
    this.ownership = new Ownership(host.store);
    this.messenger = new Messenger(host, () => this.totals(), dispatch);
    this.work = new CurrentWork(this);
    this.#scheduler = new Scheduler(host, dispatch);
    this.#turns = this.#newWatcher();
  }

  get state(): State {
    return this.#state;
  }

  get goal(): Goal | undefined {
    return this.#state.goal;
  }

  get turns(): TurnWatcher {
    return this.#turns;
  }

  totals(): Totals {
    return this.storage.totals(isSpending(this.#state));
  }

  /** Whether the goal's steps are kept up. */
  plans(goal: Goal): boolean {
    return !goal.options.noPlan && this.host.hasTool("goal_plan");
  }

  facts(): Facts {
    const { host } = this;
    const { maxDailyCost, retryDelaySeconds } = host.settings;
    return {
      now: host.now(),
      totals: this.totals(),
      dailyCap: maxDailyCost > 0 ? spentDailyCap(maxDailyCost, host.dailyCost()) : undefined,
      context: fullness(this.context.use),
      retryDelayMs: retryDelaySeconds * 1000,
      silentMs: this.#turns.silentMs,
      canAsk: host.canAsk,
      held: host.coordinator.held,
      model: host.model(),
      ownsGoal: !host.isBetweenSessions() && !this.#runsElsewhere,
    };
  }

  dispatch(event: Event): void {
    if (event.type === "due") this.#readExchange();
    const { state, effects } = transition(this.#state, event, this.facts());
    const owns = isLive(state.goal) || state.beforeAbort;
    const rival = this.ownership.keep(owns ? state.goal?.id : undefined);
    if (rival) return this.host.warn(`The goal is running in ${rival.label}.`);
    if (owns) this.#runsElsewhere = false;
    if (["resume", "user-spoke", "hand-off"].includes(event.type)) this.#turns.progress.renew();
    this.#state = state;
    this.storage.save(state.goal, event.type === "settled");
    for (const effect of effects) this.#perform(effect);
    this.publish();
    for (const listener of this.#listeners) listener(event);
  }

  /** Hears of every event, once its effects have been performed. */
  onEvent(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      const stop = this.onEvent(() => resolve(stop()));
    });
  }

  /** Puts a new goal in the place of any other, with its totals at zero. */
  begin(type: "start" | "create", given: Goal): Goal {
    const goal = { ...given, plan: [...given.plan, ...this.#stepsFor(given, given.objective)] };
    this.storage.startAtZero();
    this.#turns = this.#newWatcher();
    this.context.measure();
    for (const { name, block } of this.host.skillsIn(typedObjective(goal))) {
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
    const goal = this.storage.open(reason);
    this.#runsElsewhere = goal !== undefined && this.ownership.otherOwner(goal.id) !== undefined;
    this.#turns = this.#newWatcher();
    this.context.measure();
    this.dispatch({ type: "restored", goal });
  }

  /** Looks at what other Pis have done with the goal. */
  refresh(): void {
    const { goal } = this;
    if (goal && !isLive(goal)) {
      this.#runsElsewhere ||= this.ownership.otherOwner(goal.id) !== undefined;
      if (goal.phase.kind === "paused") this.storage.catchUp(goal);
    }
    this.publish();
  }

  /** Looks again at what may have changed while the goal stood still: the model, and what its context holds. */
  reorient(watched?: Watched): void {
    if (watched) this.#turns = this.#newWatcher(watched);
    const stored = this.storage.stored();
    this.context.measure();
    if (stored) this.dispatch({ type: "context-read", briefing: briefingIn(stored.entries) });
  }

  /** Catches up with a side thread that has opened or closed. */
  holdChanged(): void {
    if (!this.host.coordinator.held) {
      if (!this.storage.rejoinBranch()) return this.restore(TREE_MOVE);
      this.context.measure();
    }
    this.dispatch({ type: "hold-changed" });
  }

  /** Takes in a message of a run that is not apart from the goal. */
  async observe(message: AgentMessage): Promise<void> {
    const { scope, proof } = this.host;
    const turns = this.#turns;
    if (!this.goal) return;
    this.context.observe(message);
    const serving = (): boolean => this.#state.run?.role === "serving";
    const turn = await scope.wait(turns.observe(message, serving() ? this.goal.options.limits : undefined));
    if (turn && turns === this.#turns) this.dispatch({ type: "turn", turn });
    if (!turn?.calledTools || this.goal?.phase.kind !== "complete" || !serving()) return;
    const claim = await scope.wait(proof.review(this.goal));
    if (claim && turns === this.#turns) this.dispatch({ type: "claim-reviewed", claim });
  }

  /** Enters the phase `checking`. Resolves with nothing if the run is aborted, or the goal changed, before its end. */
  async checkClaim(evidence: string | undefined, run: AbortSignal | undefined): Promise<Judgement | void> {
    const abort = (): void => this.host.scope.task(() => this.dispatch({ type: "claim-checked" }));
    if (run?.aborted) return undefined;
    this.dispatch({ type: "claim", evidence });
    run?.addEventListener("abort", abort);
    return this.work.result.finally(() => run?.removeEventListener("abort", abort));
  }

  /** Renews the snapshot that views draw. Nothing else follows from it. */
  publish(): void {
    const { goal, host } = this;
    const totals = this.totals();
    if (!goal) return this.status.set(undefined);
    const elsewhere = this.#runsElsewhere && goal.phase.kind === "paused" && recordedStatus(host.store.folder(goal.id));
    if (elsewhere && "goal" in elsewhere) return this.status.set(elsewhere);
    this.status.set({
      ...headline(goal, this.#hold()),
      ...standingOf(goal, totals),
      goal,
      totals,
      tickingSince: isLive(goal) && !host.coordinator.held ? host.now() : undefined,
      context: this.context.use,
      sessionFile: host.sessionFile(),
    });
  }

  #hold(): Hold | undefined {
    const { goal, run } = this.#state;
    const { coordinator } = this.host;
    const arriving = goal?.phase.kind === "paused" && goal.phase.cause === "interrupted";
    if (arriving && this.host.isBetweenSessions()) return "arrival";
    if (!isLive(goal)) return undefined;
    if (coordinator.held) return { reason: "a side thread is open" };
    if (this.#scheduler.waitsForDisk) return { reason: "the session file cannot be written" };
    if (run?.role === "apart") return { reason: `${coordinator.current?.label ?? "other work"} is running` };
    return run?.role === "bystander" ? { reason: "your own prompt is running" } : undefined;
  }

  #newWatcher(earlier?: Watched): TurnWatcher {
    return new TurnWatcher(this.host, async () => this.goal && this.host.proof.fingerprint(this.goal), earlier);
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
    const { goal, lacksExchange } = this.#state;
    if (goal && lacksExchange)
      this.dispatch({ type: "exchange-read", quotes: lastExchange(this.host.transcript.getBranch(), goal.objective) });
  }

  #perform(effect: Effect): void {
    if (effect.type === "schedule") this.#scheduler.set(effect.due, effect.tickInMs);
    else if (effect.type === "begin") this.work.begin(effect.work);
    else if (effect.type === "cancel") this.work.cancel();
    else this.messenger.perform(effect, this.goal);
  }
}
