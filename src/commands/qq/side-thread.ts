// Connects the thread's state machine to Pi.
import type { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import type { Policy } from "../../engine/qq/policy.ts";
import { findThread, type MarkerData } from "../../engine/qq/stored.ts";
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
} from "../../engine/qq/thread.ts";
import { classify } from "../../engine/qq/typed.ts";
import { duration } from "../../text/format.ts";
import { errorText } from "../../text/plain.ts";
import { onEditorInput, onEscape } from "../keys.ts";
import { printResult, refuse, returnToEditor } from "../output.ts";
import { say, type Suite } from "../suite.ts";
import { renewMessages } from "./catch-up.ts";
import { choiceFor } from "./choice-keys.ts";
import { Dropper } from "./dropper.ts";
import { type CustomMessage, runSideTurn } from "./side-turn.ts";
import { createThreadScreen } from "./thread-screen.ts";

const QUEUE_LIMIT_MS = 2 * 60 * 60_000;

export function createSideThread(suite: Suite): SideThread {
  return new SideThread(suite);
}

class SideThread {
  readonly #suite: Suite;
  readonly #surface: Surface;
  readonly #dropper: Dropper;
  readonly #updateScreen: () => void;
  #state: ThreadState = CLOSED;
  /** Ends what the current state listens to. */
  #exitState: (() => void) | undefined;
  /** Ends what lasts as long as the thread. */
  #exitThread: (() => void) | undefined;
  #turn: Promise<void> = Promise.resolve();
  /** Prompts that other extensions sent during a side turn. */
  readonly #postponed: InputEvent[] = [];
  /** What a side turn took that was meant for the next main turn, by the question's marker. */
  readonly #borrowed = new Map<string, CustomMessage[]>();

  constructor(suite: Suite) {
    const { session } = suite;
    const { mode } = session.ctx;
    this.#suite = suite;
    this.#surface = mode === "tui" || mode === "print" ? mode : "client";
    this.#dropper = new Dropper(suite);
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
    await this.#dropper.done;
    if (this.#surface === "print" && !session.closed.aborted) renewMessages(this.#suite);
  }

  /** Reopens the thread that the session ends in. A fork has taken it over as conversation. */
  resume(forked: boolean): void {
    const { session } = this.#suite;
    const found = !session.closed.aborted && findThread(session.ctx.sessionManager.getBranch());
    if (found && forked) this.#mark("qq", { closed: true });
    else if (found) this.#dispatch({ kind: "found", ...found });
  }

  input(input: InputEvent): InputEventResult | undefined {
    const { text, images, source } = input;
    this.#dropper.catchUpNow();
    if (source === "extension" && "question" in this.#state) {
      // The side question itself arrives this way, before its turn has begun.
      if (this.#state.kind === "queued" || !input.streamingBehavior) return undefined;
      this.#postponed.push(input);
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
    if (this.#suite.session.coordinator.owner !== "side") this.#dispatch({ kind: "left", absorbed: true });
  }

  #dispatch(event: ThreadEvent): void {
    const { session } = this.#suite;
    if (session.closed.aborted) return;
    const before = this.#state;
    const { state, effects } = transition(before, event, this.#surface);
    const failure = effects.map((effect) => this.#perform(effect)).find(Boolean);
    if (!failure) return this.#enter(state);

    const thread = threadOf(before);
    if (thread)
      this.#enter(this.#surface === "tui" ? { kind: "open", thread } : { kind: "parked", thread, answered: true });
    refuse(session.ctx, `The side thread could not be dropped (${failure}), so it stays. /nvm tries again.`);
  }

  /** Returns why the effect failed. */
  #perform(effect: Effect): string | undefined {
    const { ctx, closed } = this.#suite.session;
    if (effect.kind === "say") say(ctx, effect.text);
    else if (effect.kind === "mark") this.#mark("qq", effect.data);
    else if (effect.kind === "refuse") {
      // A drop's redraw would wipe the notice.
      void this.#dropper.done.then(() => closed.aborted || refuse(ctx, effect.reason, effect.typed));
    } else {
      const failure = this.#dropper.drop(effect.kind, effect.rootId);
      this.#returnBorrowed();
      return failure;
    }
    return undefined;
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
      this.#exitState =
        state.kind === "queued" ? this.#queue(state.question) : state.kind === "choosing" ? this.#choose() : undefined;
    }
    this.#updateScreen();
  }

  #watchThread(): () => void {
    const { pi, session } = this.#suite;
    const endings = [
      // Older hosts start some runs without before_agent_start.
      pi.on("agent_start", () => this.runBegan()),
      pi.on("session_compact", () => this.#dispatch({ kind: "left", absorbed: true })),
      pi.on("session_tree", () => {
        if (this.#dropper.navigating) return;
        const rootId = threadOf(this.#state)?.rootId;
        this.#dispatch({
          kind: "left",
          absorbed: session.ctx.sessionManager.getBranch().some(({ id }) => id === rootId),
        });
      }),
      () => this.#borrowed.clear(),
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
      const decision = choiceFor(data);
      if (decision) this.#dispatch({ kind: "chose", choice: decision.choice });
      return decision ? !decision.types : false;
    });
  }

  #serve(question: Question): void {
    const { session } = this.#suite;
    const release = session.coordinator.hold();
    try {
      this.#mark(question.policy, { question: question.text });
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
    const { pi, session } = this.#suite;
    const { answer, problem, borrowed } = await runSideTurn(this.#suite, question);
    if (session.closed.aborted || this.#state.kind !== "asking" || this.#state.markerId !== markerId) return;
    this.#borrowed.set(markerId, borrowed);
    if (answer) {
      if (problem) refuse(session.ctx, `The side answer is incomplete: ${problem}.`);
      if (this.#surface === "print") await printResult(answer);
      this.#dispatch({ kind: "answered" });
    } else {
      this.#dispatch({
        kind: "failed",
        reason: `The side question got no answer: ${problem ?? "the reply was empty"}.`,
      });
    }
    await this.#dropper.done;
    if (session.closed.aborted) return;
    for (const { text, images = [] } of this.#postponed.splice(0)) {
      pi.sendUserMessage([{ type: "text", text }, ...images], { deliverAs: "followUp" });
    }
  }

  #returnBorrowed(): void {
    const { pi, session } = this.#suite;
    const branch = session.ctx.sessionManager.getBranch();
    for (const [markerId, messages] of this.#borrowed) {
      if (branch.some(({ id }) => id === markerId)) continue;
      this.#borrowed.delete(markerId);
      for (const message of messages) pi.sendMessage(message, { deliverAs: "nextTurn" });
    }
  }

  #mark(policy: Policy, data: MarkerData): void {
    this.#suite.pi.appendEntry(policy, data);
  }
}
