import { existsSync } from "node:fs";
import { calculateContextTokens } from "@earendil-works/pi-coding-agent";
import type { Auditor } from "../../engine/audit.ts";
import type { Proof } from "../../engine/goal/proof.ts";
import { fullness } from "../../engine/goal/context.ts";
import { STATE_ENTRY } from "../../engine/goal/entry.ts";
import { type Goal, isLive, NOTHING, type GoalOptions, type Totals } from "../../engine/goal/goal.ts";
import { Journal } from "../../engine/goal/journal.ts";
import { INITIAL, interruption, transition } from "../../engine/goal/machine.ts";
import { Meter } from "../../engine/goal/meter.ts";
import { ProgressTracker } from "../../engine/goal/progress.ts";
import { briefingIn, note, opening } from "../../engine/goal/prompts.ts";
import { readGoal, type Stored } from "../../engine/goal/restore.ts";
import { type GoalSettings, readGoalSettings } from "../../engine/goal/settings.ts";
import { type Effect, type Event, isSpending, type State } from "../../engine/goal/state.ts";
import { type Activity, type GoalStatus, headline, standingOf } from "../../engine/goal/status.ts";
import { createStore } from "../../engine/store.ts";
import type { Finding } from "../../engine/systems.ts";
import { settingsFiles } from "../../host/settings.ts";
import type { Suite } from "../../host/suite.ts";
import { ContextGauge } from "./gauge.ts";
import { createProof } from "./proof.ts";

export const TREE_MOVE = "you moved in the session tree";

type Errand = "verify" | "audit" | "audit-retry" | "arrival";

/** A handoff that is between its two sessions. A pause or a clear given meanwhile waits here for the goal to land. */
export interface Crossing {
  order?: Event;
}

/** Runs the goal's state machine in one Pi session: feeds it the facts, stores its state and performs its effects. */
export class Driver {
  readonly suite: Suite;
  readonly settings: GoalSettings;
  readonly findings: Finding[];
  readonly proof: Proof;
  readonly gauge: ContextGauge;
  /** Renewed after every event. */
  readonly status = createStore<GoalStatus | undefined>(undefined);
  tracker = new ProgressTracker();
  /** Set while a handoff replaces this session. Resolves with the driver that takes over, if one does. */
  successor: Promise<Driver | undefined> | undefined;
  /** Shared by the old driver and the new one. */
  crossing: Crossing | undefined;
  /** What the user has open. A panel takes the widget's place. A question, with its typed text, holds a handoff. */
  dialog: "question" | "panel" | undefined;
  readonly #meter: Meter;
  readonly #journal: Journal;
  #state = INITIAL;
  #errand: Errand | undefined;
  #ticking = false;

  constructor(suite: Suite, auditor: Auditor) {
    const { settings, findings } = readGoalSettings(suite.pi.getSettings(), settingsFiles(suite.session.ctx));
    this.suite = suite;
    this.settings = settings;
    this.findings = findings;
    this.proof = createProof(suite, settings, auditor);
    this.gauge = new ContextGauge(suite, settings.handoffPercent);
    this.#meter = new Meter(suite.session.ctx.sessionManager);
    this.#journal = new Journal((data) => suite.pi.appendEntry(STATE_ENTRY, data));
  }

  get state(): State {
    return this.#state;
  }

  get goal(): Goal | undefined {
    return this.#state.goal;
  }

  /** The totals up to this moment. */
  totals(): Totals {
    this.#meter.readClock(Date.now(), this.#ticking);
    // A side thread may yet be deleted and its cost entered again, so it is read when it has closed.
    if (!this.suite.session.coordinator.held) this.#meter.readEntries(isSpending(this.#state));
    return this.#meter.totals;
  }

  defaultOptions(turns = this.settings.maxTurns): GoalOptions {
    return { limits: { ...NOTHING, turns }, retry: false };
  }

  dispatch(event: Event): void {
    const context = fullness(this.gauge.use);
    const retryDelayMs = this.settings.retryDelaySeconds * 1000;
    const facts = { now: Date.now(), totals: this.totals(), context, retryDelayMs };
    const { state, effect } = transition(this.#state, event, facts);
    this.#state = state;
    this.#journal.record(state.goal, facts.totals);
    if (event.type === "settled") this.#journal.recordTotals(facts.totals);
    if (effect) this.#perform(effect);
    this.publish();
  }

  /** Hears once of each stop, wait and move to a later session. */
  onStop(listener: (status: GoalStatus) => void): void {
    let announced = this.goal?.phase;
    this.status.subscribe(() => {
      const status = this.status.get();
      const { run, beforeAbort } = this.#state;
      if (!status || announced === status.goal.phase) return;
      // An abort may yet turn out to be /compact, and the model's summary still adds to a completed goal's totals.
      if (beforeAbort || (run && status.goal.phase.kind === "complete")) return;
      announced = status.goal.phase;
      if (!isLive(status.goal) || announced.kind === "waiting") listener(status);
    });
  }

  /** Dispatches the user's pause or clear, now or once the handoff under way has ended. */
  order(event: Event): void {
    if (!this.crossing) this.dispatch(event);
    else if (this.crossing.order?.type !== "clear") this.crossing.order = event;
  }

  /** Puts a new goal in the place of any other, with its totals at zero. */
  begin(type: "start" | "create", goal: Goal): void {
    this.#meter.reset(NOTHING, Date.now());
    this.tracker = new ProgressTracker();
    this.gauge.history = [];
    this.gauge.measure();
    this.dispatch({ type, goal });
  }

  /** Reads the goal from the branch. One that was running there is interrupted, for the given reason. */
  restore(reason: string): void {
    const stored = this.stored();
    const goal = stored && stopped(stored.goal, reason);
    const messages = stored?.entries.flatMap((entry) => (entry.type === "message" ? [entry.message] : [])) ?? [];
    const totals = stored?.totals ?? NOTHING;
    this.#meter.reset(totals, Date.now());
    this.#ticking = false;
    this.#journal.adopt(goal, isLive(stored?.goal) ? undefined : totals);
    this.tracker = new ProgressTracker();
    for (const message of messages) this.tracker.observe(message);
    this.gauge.history = [];
    this.gauge.measure();
    const sizes = messages.map((message) => (message.role === "assistant" ? calculateContextTokens(message.usage) : 0));
    this.gauge.remember(sizes.filter(Boolean));
    this.dispatch({ type: "restored", goal });
  }

  /** Looks again at what may have changed while the goal stood still: the model, and what its context holds. */
  reorient(): void {
    const stored = this.stored();
    this.gauge.measure();
    if (stored) this.dispatch({ type: "context-read", briefing: briefingIn(stored.entries, stored.goal) });
  }

  /** Catches up with a side thread that has closed. It was merged or deleted, or the user left it for another branch. */
  afterSideThread(): void {
    const position = this.#meter.position();
    if (position === "elsewhere") return this.restore(TREE_MOVE);
    if (position === "deleted") {
      this.#meter.reset({ ...(this.stored()?.totals ?? NOTHING), ms: this.#meter.totals.ms }, Date.now());
    }
    this.gauge.measure();
    this.publish();
  }

  stored(): Stored | undefined {
    return readGoal(this.suite.session.ctx.sessionManager.getBranch(), this.defaultOptions());
  }

  /** Shows what the goal is busy with outside the state machine. */
  showErrand(errand: Errand | undefined): void {
    this.#errand = errand;
    this.publish();
  }

  /** Lets the widget and the scheduler know of a dialog for as long as it is open. */
  async withDialog<T>(kind: "question" | "panel", open: () => Promise<T>): Promise<T> {
    this.dialog = kind;
    this.publish();
    try {
      return await open();
    } finally {
      this.dialog = undefined;
      if (!this.suite.session.closed.aborted) this.publish();
    }
  }

  publish(): void {
    const { ctx, coordinator } = this.suite.session;
    const { goal } = this.#state;
    const totals = this.totals();
    this.#ticking = isLive(goal) && !coordinator.held;
    this.status.set(
      goal && {
        ...headline(goal, this.#activity()),
        goal,
        totals,
        tickingSince: this.#ticking ? Date.now() : undefined,
        context: this.gauge.use,
        sessionFile: ctx.sessionManager.getSessionFile(),
        ...standingOf(goal, totals),
      },
    );
  }

  #activity(): Activity | undefined {
    const { goal, run } = this.#state;
    if (this.#errand === "arrival") return "arrival";
    if (!isLive(goal)) return undefined;
    const switching = goal?.phase.kind === "switching";
    if (switching && this.dialog === "question") return "dialog";
    if (switching && this.suite.session.coordinator.leased) return "lease";
    if (this.suite.session.coordinator.held || run?.owner === "side") return "side-thread";
    if (run?.owner === "escalate") return "escalation";
    return run?.role === "bystander" ? "user-run" : this.#errand;
  }

  #perform(effect: Effect): void {
    const { ctx, coordinator, closed } = this.suite.session;
    const { goal } = this.#state;
    if (effect.type === "halt") return ctx.abort();
    if (!goal) return;
    if (effect.type === "tell") return coordinator.deliver(note(goal, effect.briefing, effect.ask));
    // Pi has already added the notes for this request, but still takes steering.
    if (effect.type === "steer") return this.suite.pi.sendMessage(note(goal, "lost"), { deliverAs: "steer" });
    void coordinator.run("goal", opening(goal, effect.briefing, effect.ask)).then(({ outcome, error }) => {
      if (outcome !== "not-started" || closed.aborted) return;
      this.dispatch({ type: "pause", cause: "error", reason: `the run did not start. ${error}` });
    });
  }
}

function stopped(goal: Goal, reason: string): Goal {
  const { phase } = goal;
  // Pi writes the next session's file only with its first message. Without that file the goal is still here.
  if (phase.kind === "moved" && phase.to && !existsSync(phase.to)) {
    return { ...goal, phase: interruption("the session that it was handed to does not exist") };
  }
  return isLive(goal) ? { ...goal, phase: interruption(reason) } : goal;
}
