import type { ImageContent, ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../base/text/plain.ts";
import type { SessionBase } from "../session/base.ts";
import { unreadShellCommands } from "../tools/shell.ts";

/** How one system takes its state from a session to the next. */
export interface Carrier<State> {
  /** Called in the old session, just before it ends. Without a result, `arrive` is not called. */
  leave(): State | undefined;
  /** Called in the new session, on the old one's model. No run starts until every system's has returned. */
  arrive(state: State, arrival: Arrival): void | Promise<void>;
}

export interface Arrival {
  /** Whether the user pressed Escape, or a client sent `abort`, between the sessions. */
  stopped: boolean;
  /** False if the old session's model could not be selected again. */
  sameModel: boolean;
}

/** What the next session starts with. Pi writes its file only with its first prompt or response. */
export interface NextSession {
  entries: [customType: string, data: unknown][];
  name?: string;
}

export type TransferResult = { kind: "moved" } | { kind: "failed"; reason: string; stopped: boolean };

interface HeldInput {
  text: string;
  images?: ImageContent[];
  /** Whether Pi is to read commands and templates in it. */
  expand: boolean;
}

/** One replacement of a session. The two sessions share it. */
interface Transfer {
  held: HeldInput[];
  /** How many replacements have been asked for. The first is the transfer's own. */
  switches: number;
  /** The session that takes the input. Undefined until the transfer has ended. */
  receiver?: Handoff;
  next?: Handoff;
  ended: Promise<void>;
}

/** By the id of the session that is being opened. Pi keeps this module when it replaces a session. */
const expected = new Map<string, Transfer>();

/** What a session knows of handoffs: what its systems carry, what they ask it to wait for, and the transfer itself. */
export class Handoff {
  readonly #pi: ExtensionAPI;
  readonly #session: SessionBase;
  readonly #carriers = new Map<string, Carrier<unknown>>();
  readonly #delays = new Set<() => string | undefined>();
  readonly #replayed = new Set<string>();
  #transfer: Transfer | undefined;

  constructor(pi: ExtensionAPI, session: SessionBase) {
    this.#pi = pi;
    this.#session = session;
    pi.on("session_start", (_event, { sessionManager }) => {
      const transfer = (this.#transfer = expected.get(sessionManager.getSessionId()));
      if (!transfer) return;
      expected.delete(sessionManager.getSessionId());
      transfer.next = this;
      void session.coordinator.occupy(() => transfer.ended);
    });
    // Two replacements at once would each work on a session that the other has disposed.
    pi.on("session_before_switch", () =>
      this.underWay && this.#transfer && this.#transfer.switches++ > 0 ? { cancel: true } : undefined,
    );
    // A prompt that reaches a disposed session starts a run there, which nothing shows and nothing stops.
    pi.on("input", ({ text, images, source }) =>
      this.holdInput({ text, images, expand: source !== "extension" }) ? { action: "handled" } : undefined,
    );
  }

  /** True from the last moment of the old session until every system has arrived in the new one. */
  get underWay(): boolean {
    return this.#transfer !== undefined && !this.#transfer.receiver;
  }

  /** Registers what a system carries, at start-up, under a name of its own. */
  carry<State>(name: string, carrier: Carrier<State>): void {
    this.#carriers.set(name, carrier as Carrier<unknown>);
  }

  /** Makes a handoff wait whenever `waitsFor` names something, such as "your typed text". Returns the release. */
  delayWhile(waitsFor: () => string | undefined): () => void {
    this.#delays.add(waitsFor);
    return () => void this.#delays.delete(waitsFor);
  }

  /** Makes a handoff wait for work that a new session would destroy. `what` names it, as in "the oracle". */
  delay<T>(what: string, work: () => Promise<T>): Promise<T> {
    const release = this.delayWhile(() => what);
    return work().finally(release);
  }

  /** The first thing that a system has asked to wait for. */
  get awaited(): string | undefined {
    return [...this.#delays].map((waitsFor) => waitsFor()).find(Boolean);
  }

  /** Takes input that came between two sessions, or late to the old one, and gives it to the session that goes on. */
  holdInput(input: HeldInput): boolean {
    const transfer = this.#transfer;
    if (!transfer || transfer.receiver === this) return false;
    if (transfer.receiver) transfer.receiver.#submit(input);
    else transfer.held.push(input);
    return true;
  }

  /** Whether input that seems to come from an extension is the user's, held between two sessions. */
  isHeldInput(text: string): boolean {
    return this.#replayed.has(text);
  }

  /** Replaces the session now. Use `handOff`, which waits until that is safe. `release` passes on the held keys. */
  async transfer(next: NextSession, arrival: Arrival, release: () => void): Promise<TransferResult> {
    const { ctx } = this.#session;
    const { model } = ctx;
    const thinking = this.#pi.getThinkingLevel();
    const states = new Map([...this.#carriers].map(([name, carrier]) => [name, carrier.leave()]));
    const commands = unreadShellCommands(ctx.sessionManager.getBranch());
    const ending = Promise.withResolvers<void>();
    const transfer: Transfer = (this.#transfer = { held: [], switches: 0, ended: ending.promise });
    let reason = "another extension cancelled it";
    try {
      await ctx.newSession({
        parentSession: ctx.sessionManager.getSessionFile(),
        setup: async (manager) => {
          expected.set(manager.getSessionId(), transfer);
          for (const [customType, data] of next.entries) manager.appendCustomEntry(customType, data);
          if (next.name) manager.appendSessionInfo(next.name);
          for (const command of commands) manager.appendMessage(command);
        },
      });
      // Not in withSession, where an exception would end the TUI.
      if (transfer.next) await transfer.next.#arrive(model, thinking, states, arrival);
    } catch (error) {
      reason = errorText(error);
    }
    const receiver = (transfer.receiver = transfer.next ?? this);
    for (const input of transfer.held) receiver.#submit(input);
    release();
    // The held input gets one turn of the event loop in which to reach Pi, ahead of the suite's own work.
    await new Promise(setImmediate);
    ending.resolve();
    return transfer.next ? { kind: "moved" } : { kind: "failed", reason, stopped: arrival.stopped };
  }

  async #arrive(
    wanted: { provider: string; id: string } | undefined,
    thinking: ModelThinkingLevel,
    states: Map<string, unknown>,
    arrival: Arrival,
  ): Promise<void> {
    const { scope } = this.#session;
    // A new session starts on the default model.
    await scope.guard(async () => {
      const model = wanted && this.#session.ctx.modelRegistry.find(wanted.provider, wanted.id);
      arrival.sameModel = model !== undefined && (await this.#pi.setModel(model));
      this.#pi.setThinkingLevel(thinking);
    })();
    for (const [name, carrier] of this.#carriers) {
      if (states.get(name) !== undefined) await scope.guard(() => carrier.arrive(states.get(name), arrival))();
    }
  }

  #submit(input: HeldInput): void {
    if (this.holdInput(input)) return;
    if (input.expand) this.#replayed.add(input.text);
    const content = [{ type: "text" as const, text: input.text }, ...(input.images ?? [])];
    this.#session.scope.task(() =>
      this.#pi.sendUserMessage(content, { deliverAs: "steer", expandPromptTemplates: input.expand }),
    );
  }
}
