// Connects the thread's state machine to Pi.
import type { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import { printResult, refuse, returnToEditor, say } from "../../../host/screen/output.ts";
import { onStop } from "../../../host/screen/stop.ts";
import type { Suite } from "../../../host/suite.ts";
import { duration } from "../../../base/text/format.ts";
import type { MainRequest } from "../btw/context.ts";
import { AnswerChoice } from "./choice.ts";
import { DeferredMessages } from "./deferred-messages.ts";
import { Deleter } from "../deletion/deleter.ts";
import { type AnswerHistory, remember } from "../history.ts";
import { exchangesFrom, findThread, sessionNameFor } from "./markers.ts";
import type { SidePolicy } from "../policy.ts";
import { runSideTurn, SIDE_RUN } from "./side-turn.ts";
import { classify } from "./thread-commands.ts";
import { createThreadScreen } from "./thread-screen.ts";
import {
  CLOSED,
  type ThreadEffect,
  eventForLine,
  type SideQuestion,
  type ThreadSurface,
  type ThreadEvent,
  threadOf,
  type ThreadState,
  transition,
} from "./thread.ts";

const QUEUE_LIMIT_MS = 2 * 60 * 60_000;

export class SideThread {
  readonly #suite: Suite;
  readonly #history: AnswerHistory;
  readonly #surface: ThreadSurface;
  readonly #deleter: Deleter;
  readonly #deferred: DeferredMessages;
  readonly #choice: AnswerChoice;
  readonly #updateScreen: (secondsLeft?: number) => void;
  #state: ThreadState = CLOSED;
  /** Ends what the current state listens to. */
  #exitState: (() => void) | undefined;
  /** Ends what lasts from a question until nothing is left to decide about its answer. */
  #exitQuestion: (() => void) | undefined;
  /** Ends what lasts as long as the thread. */
  #exitThread: (() => void) | undefined;
  /** Ends the wait for a disk that refused to drop the thread. */
  #stopRetrying: (() => void) | undefined;
  #turn: Promise<void> | undefined;

  constructor(suite: Suite, main: MainRequest, history: AnswerHistory) {
    const { session } = suite;
    const { mode } = session.ctx;
    this.#suite = suite;
    this.#history = history;
    this.#surface = mode === "tui" || mode === "print" ? mode : "client";
    this.#deleter = new Deleter(suite, main);
    this.#deferred = new DeferredMessages(suite);
    this.#choice = new AnswerChoice(suite);
    this.#updateScreen = createThreadScreen(session, () => this.#state);
    session.scope.onEnd(() => {
      this.#exitQuestion?.();
      if (this.#state.kind === "queued") returnToEditor(session.ctx, this.#state.question.typed);
      this.#nameSession();
    });
  }

  get state(): ThreadState {
    return this.#state;
  }

  /** Whether the run that is starting or under way is a side turn. */
  get isAnswering(): boolean {
    return this.#suite.session.coordinator.current === SIDE_RUN;
  }

  /** `/qq` and `/qqro`. */
  async ask(policy: SidePolicy, args: string): Promise<void> {
    const { ctx, coordinator } = this.#suite.session;
    const text = args.trim();
    if (!text) return refuse(ctx, `Add a question: /${policy} <question>`);
    const question = { policy, text, typed: `/${policy} ${text}` };
    this.#dispatch({ kind: "asked", question });
    const waits = this.#state.kind === "queued" && this.#state.question === question && !ctx.isIdle();
    if (waits)
      say(ctx, "Side question queued. It waits until this run has made all its tool calls. /btw answers at once.");
    if (ctx.hasUI) return;
    // Print and JSON modes exit when the command returns.
    await coordinator.atRest();
    await this.#turn;
    await this.#deleter.done;
  }

  /** Reopens the thread that the session ends in. A fork has taken it over as conversation. */
  resume(forked: boolean): void {
    const branch = this.#suite.session.ctx.sessionManager.getBranch();
    const found = findThread(branch);
    if (!found) return;
    for (const exchange of exchangesFrom(branch, found.thread.rootId)) remember(this.#history, exchange);
    if (forked) this.#perform({ kind: "mark", data: { closed: true } });
    else this.#dispatch({ kind: "found", ...found });
  }

  input(input: InputEvent): InputEventResult | undefined {
    const { text, images, source } = input;
    this.#stopRetrying?.();
    this.#deleter.resyncNow();
    if (source === "extension" && "question" in this.#state) {
      // The side question itself arrives this way, before its turn has begun.
      if (this.#state.kind === "queued" || !input.streamingBehavior) return undefined;
      this.#deferred.defer(input);
      return { action: "handled" };
    }
    if (!threadOf(this.#state)) return undefined;
    const piCommands = this.#suite.pi.getCommands().map(({ name }) => name);
    const fromEditor = source === "interactive" && this.#surface === "tui";
    const event = eventForLine(this.#state, { text, images, meaning: classify(text, piCommands), fromEditor });
    if (!event) return undefined;
    this.#dispatch(event);
    return { action: "handled" };
  }

  /** Any run but a side turn goes on from the thread's end, and so absorbs it. */
  runBegan(): void {
    if (!this.isAnswering) this.#dispatch({ kind: "left", absorbed: true });
  }

  treeMoved(): void {
    const thread = threadOf(this.#state);
    if (!thread || this.#deleter.navigating) return;
    const branch = this.#suite.session.ctx.sessionManager.getBranch();
    this.#dispatch({ kind: "left", absorbed: branch.some(({ id }) => id === thread.rootId) });
  }

  #dispatch(event: ThreadEvent): void {
    const { state, effects } = transition(this.#state, event, this.#surface);
    // After a drop that fails, the question still goes back to the editor.
    const reason = effects.map((effect) => this.#perform(effect)).find(Boolean);
    if (!reason) return this.#enter(state);
    const retries = state.kind === "closed" && this.#suite.session.entries.failing;
    this.#dispatch({ kind: "stuck", reason, retries });
    if (retries) this.#dropOnRecovery();
  }

  /** The thread holds a goal, and the user may be away. Whatever happens to the thread first calls this off. */
  #dropOnRecovery(): void {
    const rootId = threadOf(this.#state)?.rootId;
    if (!rootId) return;
    this.#stopRetrying = this.#suite.session.entries.onRecovery(() => {
      const failure = this.#perform({ kind: "delete", rootId });
      if (!failure) this.#enter(CLOSED);
    });
  }

  /** Returns why a drop failed. */
  #perform(effect: ThreadEffect): string | undefined {
    const { ctx, scope } = this.#suite.session;
    switch (effect.kind) {
      case "say":
        say(ctx, effect.text);
        return undefined;
      case "refuse":
        // A drop's redraw would wipe the notice.
        void this.#deleter.done.then(scope.guard(() => refuse(ctx, effect.reason, effect.typed)));
        return undefined;
      case "mark":
        this.#mark(effect.data);
        if ("closed" in effect.data) this.#nameSession();
        return undefined;
      case "delete":
      case "rewind": {
        const failure = this.#deleter.drop(effect.kind, effect.rootId);
        this.#deferred.returnBorrowed();
        return failure;
      }
    }
  }

  /** A marker that the disk refuses is written once it works again, unless the conversation has gone on by then. */
  #mark(data: object): void {
    const { ctx, entries } = this.#suite.session;
    if (entries.append("qq", data).ok) return;
    const state = findThread(ctx.sessionManager.getBranch());
    const forget = entries.onRecovery(() => {
      const now = findThread(ctx.sessionManager.getBranch());
      if (now?.thread.rootId !== state?.thread.rootId || entries.append("qq", data).ok) forget();
    });
  }

  /** Names a session that begins with the thread, once that thread is to outlast this moment. */
  #nameSession(): void {
    const { pi, session } = this.#suite;
    const rootId = threadOf(this.#state)?.rootId;
    if (!rootId || pi.getSessionName()) return;
    // An entry from a Pi that only had the session open would cut off what the other one has written.
    if (session.locks.otherPi() || session.locks.isBehindFile()) return;
    const first = session.ctx.sessionManager.getEntries().find(({ id, type }) => id === rootId || type === "message");
    const name = first && sessionNameFor(first);
    if (name) session.entries.name(name);
  }

  #enter(state: ThreadState): void {
    if (state === this.#state) return;
    this.#stopRetrying?.();
    const changedKind = state.kind !== this.#state.kind;
    this.#state = state;
    if (threadOf(state)) this.#exitThread ??= this.#watchThread();
    else {
      this.#exitThread?.();
      this.#exitThread = undefined;
    }
    if (changedKind) {
      if (state.kind !== "asking" && state.kind !== "choosing") {
        this.#exitQuestion?.();
        this.#exitQuestion = state.kind === "queued" ? this.#choice.watchUser() : undefined;
      }
      this.#exitState?.();
      this.#exitState = this.#listenIn(state);
    }
    this.#updateScreen(this.#choice.secondsLeft);
  }

  #listenIn(state: ThreadState): (() => void) | undefined {
    if (state.kind === "queued") return this.#queue(state.question);
    if (state.kind === "asking") return this.#ask(state.question, state.markerId);
    if (state.kind !== "choosing") return undefined;
    return this.#choice.offer({
      holdsWork: () => this.#suite.session.coordinator.holdsBackWork || this.#deferred.waiting,
      onCountdown: () => this.#updateScreen(this.#choice.secondsLeft),
      onChoice: (choice) => this.#dispatch({ kind: "chose", choice }),
    });
  }

  #watchThread(): () => void {
    const { pi, session } = this.#suite;
    const { coordinator, scope } = session;
    const endings = [
      // Before Pi 1.2, a run that a custom message starts has no before_agent_start.
      pi.on("agent_start", () => this.runBegan()),
      pi.on("session_compact", () => this.#dispatch({ kind: "left", absorbed: true })),
      () => this.#deferred.keepBorrowed(),
      () => {
        if (!this.#deferred.waiting) return;
        void coordinator.occupy(async () => {
          // The thread may end inside one of Pi's hooks, and Pi must have caught up with its deletion.
          await scope.wait(Promise.all([scope.sleep(0), this.#deleter.done]));
          this.#deferred.send();
        });
      },
      coordinator.hold(),
    ];
    return () => endings.forEach((end) => end());
  }

  #queue(question: SideQuestion): () => void {
    const { session } = this.#suite;
    const withdraw = (reason: string): true => {
      this.#dispatch({ kind: "withdrawn", reason });
      return true;
    };
    const endings = [
      session.scope.after(QUEUE_LIMIT_MS, () =>
        withdraw(`The side question was dropped after ${duration(QUEUE_LIMIT_MS)} in the queue.`),
      ),
      session.coordinator.offer("side", () => this.#serve(question)),
    ];
    // An RPC client's abort is for the main run, and lets the question go first.
    if (this.#surface === "tui")
      endings.push(onStop(session, () => withdraw("The side question was taken out of the queue.")));
    return () => endings.forEach((end) => end());
  }

  #serve(question: SideQuestion): void {
    const { ctx, coordinator, entries } = this.#suite.session;
    const release = coordinator.hold();
    const { ok } = entries.append(question.policy, { question: question.text });
    if (ok) this.#dispatch({ kind: "served", markerId: ctx.sessionManager.getLeafId() ?? "" });
    else this.#dispatch({ kind: "withdrawn", reason: "The side question could not be stored, so it was not asked." });
    release();
  }

  /** Leaving the state gives the question up, if its run has not begun. */
  #ask(question: SideQuestion, markerId: string): () => void {
    const leaving = new AbortController();
    const stopWatching = this.#choice.watchTyping();
    this.#turn = this.#suite.session.scope.guard(() => this.#answer(question, markerId, leaving.signal))();
    return () => {
      stopWatching();
      leaving.abort();
    };
  }

  async #answer(question: SideQuestion, markerId: string, cancel: AbortSignal): Promise<void> {
    const { ctx, scope } = this.#suite.session;
    const turn = runSideTurn(this.#suite, question, { cancel, defer: (wakeUp) => this.#deferred.defer(wakeUp) });
    const { answer, problem, borrowed } = await scope.wait(turn);
    if (cancel.aborted) return;
    this.#deferred.borrow(markerId, borrowed);
    if (!answer) {
      const reason = `The side question got no answer. ${problem ?? "The reply was empty."}`;
      return this.#dispatch({ kind: "failed", reason });
    }
    const exchange = { question: question.text, answer, reads: question.policy === "qqro" ? [] : undefined };
    remember(
      this.#history,
      problem ? { ...exchange, status: "failed", reason: problem } : { ...exchange, status: "answered" },
    );
    if (problem) refuse(ctx, `The side answer is incomplete. ${problem}`);
    if (this.#surface === "print") await scope.wait(printResult(answer));
    this.#dispatch({ kind: "answered" });
  }
}
