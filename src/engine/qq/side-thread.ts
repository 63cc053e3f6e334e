// Connects the thread's state machine to Pi.
import type { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import type { Policy } from "./policy.ts";
import { findThread } from "./markers.ts";
import {
  CLOSED,
  type Effect,
  eventForLine,
  type Question,
  type Surface,
  type ThreadEvent,
  threadOf,
  type ThreadState,
  transition,
} from "./thread.ts";
import { classify } from "./thread-commands.ts";
import { duration } from "../../text/format.ts";
import { errorText } from "../../text/plain.ts";
import { onEditorInput, onEscape } from "../../host/keys.ts";
import { printResult, refuse, returnToEditor, say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";
import { choiceFor, Typing } from "./choice-keys.ts";
import { Deleter } from "./deletion/deleter.ts";
import { DeferredMessages } from "./deferred-messages.ts";
import { runSideTurn } from "./side-turn.ts";
import { createThreadScreen } from "./thread-screen.ts";

const QUEUE_LIMIT_MS = 2 * 60 * 60_000;

export function createSideThread(suite: Suite): SideThread {
  return new SideThread(suite);
}

class SideThread {
  readonly #suite: Suite;
  readonly #surface: Surface;
  readonly #deleter: Deleter;
  readonly #deferred: DeferredMessages;
  readonly #updateScreen: () => void;
  readonly #typing = new Typing();
  #state: ThreadState = CLOSED;
  /** Ends what the current state listens to. */
  #exitState: (() => void) | undefined;
  /** Ends what lasts as long as the thread. */
  #exitThread: (() => void) | undefined;
  #turn: Promise<void> = Promise.resolve();
  /** Whether the question on its way to Pi has lost its turn, and gone back to the editor. */
  #overtaken = false;

  constructor(suite: Suite) {
    const { session } = suite;
    const { mode } = session.ctx;
    this.#suite = suite;
    this.#surface = mode === "tui" || mode === "print" ? mode : "client";
    this.#deleter = new Deleter(suite);
    this.#deferred = new DeferredMessages(suite);
    this.#updateScreen = createThreadScreen(session, () => this.#state);
    session.closed.addEventListener("abort", () => {
      this.#exitState?.();
      if (this.#state.kind === "queued") returnToEditor(session.ctx, this.#state.question.typed);
    });
  }

  get state(): ThreadState {
    return this.#state;
  }

  /** `/qq` and `/qqro`. */
  async ask(policy: Policy, args: string): Promise<void> {
    const { session } = this.#suite;
    if (session.closed.aborted) return;
    const { ctx, coordinator } = session;
    const text = args.trim();
    if (!text) return refuse(ctx, `Add a question: /${policy} <question>`);
    const question = { policy, text, typed: `/${policy} ${text}` };
    this.#dispatch({ kind: "asked", question });
    if (this.#state.kind === "queued" && this.#state.question === question && !ctx.isIdle()) {
      say(ctx, "Side question queued. It runs when Pi has finished; /btw answers at once.");
    }
    if (ctx.hasUI) return;
    // Print and JSON modes exit when the command returns.
    await coordinator.atRest();
    await this.#turn;
    await this.#deleter.done;
  }

  /** Reopens the thread that the session ends in. A fork has taken it over as conversation. */
  resume(forked: boolean): void {
    const { session } = this.#suite;
    const found = !session.closed.aborted && findThread(session.ctx.sessionManager.getBranch());
    if (found && forked) this.#perform({ kind: "mark", data: { closed: true } });
    else if (found) this.#dispatch({ kind: "found", ...found });
  }

  input(input: InputEvent): InputEventResult | undefined {
    const { text, images, source } = input;
    this.#deleter.resyncNow();
    if (source === "extension" && this.#overtaken && this.#suite.session.coordinator.owner === "side") {
      this.#overtaken = false;
      return { action: "handled" };
    }
    if (source === "extension" && "question" in this.#state) {
      // The side question itself arrives this way, before its turn has begun.
      if (this.#state.kind === "queued" || !input.streamingBehavior) return undefined;
      this.#deferred.postpone(input);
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
    if (this.#suite.session.coordinator.owner === "side") return;
    this.#overtaken ||= this.#state.kind === "asking";
    this.#dispatch({ kind: "left", absorbed: true });
  }

  treeMoved(): void {
    const thread = threadOf(this.#state);
    if (!thread || this.#deleter.navigating) return;
    const branch = this.#suite.session.ctx.sessionManager.getBranch();
    this.#dispatch({ kind: "left", absorbed: branch.some(({ id }) => id === thread.rootId) });
  }

  #dispatch(event: ThreadEvent): void {
    const { session } = this.#suite;
    if (session.closed.aborted) return;
    const { state, effects } = transition(this.#state, event, this.#surface);
    for (const effect of effects) {
      const reason = this.#perform(effect);
      if (reason) return this.#dispatch({ kind: "stuck", reason });
    }
    this.#enter(state);
  }

  /** Returns why a drop failed. */
  #perform(effect: Effect): string | undefined {
    const { pi, session } = this.#suite;
    const { ctx, closed } = session;
    switch (effect.kind) {
      case "say":
        say(ctx, effect.text);
        return undefined;
      case "refuse":
        // A drop's redraw would wipe the notice.
        void this.#deleter.done.then(() => closed.aborted || refuse(ctx, effect.reason, effect.typed));
        return undefined;
      case "mark":
        // This can run in a key listener, where an exception ends Pi.
        try {
          pi.appendEntry("qq", effect.data);
        } catch (error) {
          say(ctx, `The session file could not be written, so a restart may undo this: ${errorText(error)}`, "error");
        }
        return undefined;
      case "delete":
      case "rewind": {
        const failure = this.#deleter.drop(effect.kind, effect.rootId);
        this.#deferred.returnBorrowed();
        return failure;
      }
    }
  }

  #enter(state: ThreadState): void {
    if (state === this.#state) return;
    const changedKind = state.kind !== this.#state.kind;
    this.#state = state;
    if (threadOf(state)) this.#exitThread ??= this.#watchThread();
    else {
      this.#exitThread?.();
      this.#exitThread = undefined;
    }
    if (changedKind) {
      this.#exitState?.();
      this.#exitState = this.#listenIn(state);
    }
    this.#updateScreen();
  }

  #listenIn(state: ThreadState): (() => void) | undefined {
    if (state.kind === "queued") return this.#queue(state.question);
    if (state.kind === "choosing") return this.#choose();
    if (state.kind !== "asking") return undefined;
    return onEditorInput(this.#suite.session, (data) => {
      this.#typing.hear(data);
      return false;
    });
  }

  #watchThread(): () => void {
    const { pi, session } = this.#suite;
    const endings = [
      // Older hosts start some runs without before_agent_start.
      pi.on("agent_start", () => this.runBegan()),
      pi.on("session_compact", () => this.#dispatch({ kind: "left", absorbed: true })),
      () => this.#deferred.keepBorrowed(),
      session.coordinator.hold(),
    ];
    return () => endings.forEach((end) => end());
  }

  #queue(question: Question): () => void {
    const { session } = this.#suite;
    const withdraw = (reason: string): true => {
      this.#dispatch({ kind: "withdrawn", reason });
      return true;
    };
    const cap = setTimeout(
      () => withdraw(`The side question was dropped after ${duration(QUEUE_LIMIT_MS)} in the queue.`),
      QUEUE_LIMIT_MS,
    );
    const endings = [
      () => clearTimeout(cap),
      onEscape(session, () => withdraw("The side question was taken out of the queue.")),
      session.coordinator.offer("side", () => this.#serve(question)),
    ];
    return () => endings.forEach((end) => end());
  }

  #choose(): () => void {
    return onEditorInput(this.#suite.session, (data) => {
      const decision = this.#typing.continues(data) ? undefined : choiceFor(data);
      if (decision) this.#dispatch({ kind: "chose", choice: decision.choice });
      return decision ? !decision.types : false;
    });
  }

  #serve(question: Question): void {
    const { pi, session } = this.#suite;
    const release = session.coordinator.hold();
    this.#overtaken = false;
    try {
      pi.appendEntry(question.policy, { question: question.text });
      const markerId = session.ctx.sessionManager.getLeafId() ?? "";
      this.#dispatch({ kind: "served", markerId });
      this.#turn = this.#answer(question, markerId);
    } catch (error) {
      this.#dispatch({ kind: "withdrawn", reason: `The side question could not be stored: ${errorText(error)}` });
    } finally {
      release();
    }
  }

  async #answer(question: Question, markerId: string): Promise<void> {
    const { session } = this.#suite;
    const { answer, problem, borrowed } = await runSideTurn(this.#suite, question);
    if (session.closed.aborted || this.#state.kind !== "asking" || this.#state.markerId !== markerId) return;
    this.#deferred.borrow(markerId, borrowed);
    if (answer) {
      if (problem) refuse(session.ctx, `The side answer is incomplete: ${problem}.`);
      if (this.#surface === "print") await printResult(answer);
      this.#dispatch({ kind: "answered" });
    } else {
      const reason = `The side question got no answer: ${problem ?? "the reply was empty"}.`;
      this.#dispatch({ kind: "failed", reason });
    }
    await this.#deleter.done;
    if (!session.closed.aborted) this.#deferred.sendPostponed();
  }
}
